"""Twilio's webhooks and a call's WebSocket on a local port, for a tunnel to lead to."""

import asyncio
import threading
from collections.abc import Callable
from functools import partial

from starlette import requests, responses
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.routing import Route, WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from core.errors import NotFound
from core.memory.records import new_id
from handlers.http import MAX_BODY_BYTES, TOO_LARGE, Request, respond
from handlers.voice.webhook import RELAY, admit, hear, receive
from handlers.web.guards import body_within
from handlers.web.server import listen
from infra.wiring import Farley

SEND_SECONDS = 5


def answer_calls(farley: Farley, stop: threading.Event, opened: Callable[[], object] = bool) -> None:
    """Until `stop` is set. Calls `opened` once it has its port."""
    routes = [
        WebSocketRoute(RELAY, partial(_converse, farley)),
        Route("/{path:path}", partial(_webhook, farley), methods=["POST"]),
    ]
    listen(Starlette(routes=routes), farley.settings.phone_port, "FARLEY_PHONE_PORT", stop, opened)


async def _webhook(farley: Farley, request: requests.Request) -> responses.Response:
    answer, base, url = TOO_LARGE, farley.settings.public_url.rstrip("/"), request.url
    if (body := await body_within(request, MAX_BODY_BYTES)) is not None:
        ours = Request(base, url.path, url.query, dict(request.headers), body.decode(errors="replace"))
        answer = await run_in_threadpool(respond, receive, farley, ours)
    return responses.Response(answer.body, answer.status, {"Content-Type": answer.content_type})


async def _converse(farley: Farley, socket: WebSocket) -> None:
    connection, signature, loop = (
        new_id(),
        socket.headers.get("x-twilio-signature", ""),
        asyncio.get_running_loop(),
    )
    if not await run_in_threadpool(admit, farley, connection, socket.query_params, signature):
        return await socket.close()

    def send(frame: str) -> None:  # from the consumer's thread
        try:
            asyncio.run_coroutine_threadsafe(socket.send_text(frame), loop).result(SEND_SECONDS)
        except (WebSocketDisconnect, RuntimeError, OSError):
            raise NotFound("The caller has hung up.") from None

    await socket.accept()
    farley.sockets[connection] = send
    try:
        async for frame in socket.iter_text():
            await run_in_threadpool(hear, farley, connection, frame)
    finally:
        del farley.sockets[connection]
