"""MCP at /mcp, as stateless streamable HTTP, and the addresses of its OAuth."""

from functools import cached_property

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import BaseRoute, Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from handlers.mcp.paths import MCP, OAUTH
from handlers.web.bearer import MAX_BODY_BYTES, granted, too_large
from handlers.web.guards import body_within
from infra.wiring import Farley


def routes(farley: Farley) -> list[BaseRoute]:
    authority = _Authority(farley)
    return [Route(MCP, _Endpoint(farley), methods=["POST"]), *(Route(path, authority) for path in OAUTH)]


class _Authority:
    def __init__(self, farley: Farley) -> None:
        self._farley = farley

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._app(scope, receive, send)

    @cached_property
    def _app(self) -> ASGIApp:
        from handlers.mcp.oauth import router

        try:
            return router(self._farley)
        except ValueError:
            return PlainTextResponse("OAuth needs TLS. Set FARLEY_WEB_URL to an https address.", 501)


class _Endpoint:
    def __init__(self, farley: Farley) -> None:
        self._farley = farley

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        grant = await granted(self._farley, Request(scope), is_for_mcp=True)
        if isinstance(grant, Response):
            return await grant(scope, receive, send)
        if (body := await body_within(Request(scope, receive), MAX_BODY_BYTES)) is None:
            return await too_large()(scope, receive, send)
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        # The SDK is slow to import, and most cold starts are for a page.
        from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

        from handlers.mcp.server import server_for

        # One for each request: Lambda has no lifespan to keep one in, and no caller can meet another's.
        manager = StreamableHTTPSessionManager(
            server_for(self._farley, grant), json_response=True, stateless=True
        )
        async with manager.run():
            return await manager.handle_request(scope, replay, send)
