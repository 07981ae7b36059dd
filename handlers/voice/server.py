"""Twilio's webhooks on a local port, for a tunnel to lead to."""

import threading
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from core.errors import BadInput
from handlers.http import MAX_BODY_BYTES, TOO_LARGE, Request, Response, respond
from handlers.voice.webhook import receive
from infra.wiring import Farley


def answer_calls(farley: Farley, stop: threading.Event, opened: Callable[[], object] = bool) -> None:
    """Until `stop` is set. Calls `opened` once it has its port."""

    class Webhooks(BaseHTTPRequestHandler):
        timeout = 15

        def do_POST(self) -> None:
            response = self._response()
            body = response.body.encode()
            self.send_response(response.status)
            self.send_header("Content-Type", response.content_type)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def _response(self) -> Response:
            headers = {name.lower(): value for name, value in self.headers.items()}
            length = headers.get("content-length", "0")
            if not length.isdecimal() or int(length) > MAX_BODY_BYTES:
                return TOO_LARGE
            path, _, query = self.path.partition("?")
            body = self.rfile.read(int(length)).decode(errors="replace")
            return respond(
                receive, farley, Request(farley.settings.public_url.rstrip("/"), path, query, headers, body)
            )

        def log_message(self, format: str, *args: object) -> None:
            pass

    port = farley.settings.phone_port
    try:
        server = ThreadingHTTPServer(("127.0.0.1", port), Webhooks)
    except OSError as error:
        raise BadInput(
            f"Port {port} can't be opened: {error.strerror}. Set FARLEY_PHONE_PORT to another."
        ) from None
    with server:
        opened()
        server.timeout = 0.2
        while not stop.is_set():
            server.handle_request()
