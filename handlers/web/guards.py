"""What every request passes through, whichever route it is for."""

from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from core.errors import report

LOOPBACK = ("127.0.0.1", "localhost", "[::1]")

_UNKNOWN_HOST = "Farley doesn't answer to that host name. If it is yours, set FARLEY_WEB_URL to it."
_FAULT = "That ran into a fault in Farley, which the log describes."


class KnownHosts:
    """A page elsewhere can point its own name at 127.0.0.1, and the browser would then let it read ours."""

    def __init__(self, app: ASGIApp, site_url: str) -> None:
        self._app, self._names = app, {*LOOPBACK, _name(urlsplit(site_url).netloc)} - {""}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        known = scope["type"] != "http" or _name(Headers(scope=scope).get("host", "")) in self._names
        await (self._app if known else PlainTextResponse(_UNKNOWN_HOST, 400))(scope, receive, send)


class QuietFaults:
    """Servers log whatever an application raises, and an exception's message may quote a note."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started = False

        async def watched(message: Message) -> None:
            nonlocal started
            started = True
            await send(message)

        try:
            await self._app(scope, receive, watched)
        except ClientDisconnect:
            pass
        except Exception as error:
            report(error)
            if not started:
                await PlainTextResponse(_FAULT, 500)(scope, receive, send)


async def body_within(request: Request, limit: int) -> bytes | None:
    """None for a longer one, of which no more is read. Starlette's own refusal doesn't name the limit."""
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit:
            return None
    return bytes(body)


def _name(host: str) -> str:
    """Without its port."""
    name, _, port = host.lower().rpartition(":")
    return name if name and port.isdecimal() else host.lower()
