"""`farley serve` with Slack in Socket Mode and Twilio on a local port."""

import asyncio
import logging
import socket
import threading
from base64 import b64decode
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import httpx
import pytest
from aiohttp import web

from core.errors import BadInput
from handlers.serve import serve
from tests.support import gateway
from tests.support.bot import spare_port
from tests.support.slack import APP_TOKEN, shown
from tests.support.telegram import PATIENCE
from tests.support.twilio import CALLER


@contextmanager
def slack_socket(slack, *payloads):
    """Sends each payload once the one before is acknowledged. Gives the list of acknowledgements."""
    acknowledged, loop = [], asyncio.new_event_loop()

    async def converse(request):
        await (connection := web.WebSocketResponse()).prepare(request)
        for number, (kind, payload) in enumerate(payloads):
            await connection.send_json({"envelope_id": str(number), "type": kind, "payload": payload})
            acknowledged.append((await connection.receive_json())["envelope_id"])
        await connection.receive()
        return connection

    runner = web.ServerRunner(web.Server(converse, loop=loop), shutdown_timeout=0.1)
    loop.run_until_complete(runner.setup())
    loop.run_until_complete(web.TCPSite(runner, "127.0.0.1", 0).start())
    slack.socket_url = f"ws://127.0.0.1:{runner.addresses[0][1]}/link?ticket=1"
    threading.Thread(target=loop.run_forever, daemon=True).start()
    try:
        yield acknowledged
    finally:
        asyncio.run_coroutine_threadsafe(runner.cleanup(), loop).result(PATIENCE)
        loop.call_soon_threadsafe(loop.stop)


@contextmanager
def serving(world, **settings):
    world.start(phone_port=(port := spare_port()), **settings)
    stop = threading.Event()
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(serve, world.farley, stop)
        try:
            yield f"http://127.0.0.1:{port}"
        finally:
            stop.set()
            running.result(PATIENCE)


def post(base, event):
    headers = {name: value for name, value in event["headers"].items() if name != "host"}
    with suppress(httpx.ConnectError):
        return httpx.post(
            base + event["rawPath"], content=b64decode(event["body"]), headers=headers, timeout=PATIENCE
        )


def test_all_three_channels_reach_one_brain(world):
    slack, until = world.slack, world.telegram.wait_until
    payloads = [
        ("events_api", slack.say("The gate code is 8830")),
        ("slash_commands", slack.command("What is the gate code?")),
    ]
    sms = {"MessageSid": "SM1", "From": CALLER, "Body": "The offsite is in Porto"}

    with slack_socket(slack, *payloads) as acknowledged, serving(world, slack_app_token=APP_TOKEN) as base:
        until(lambda: post(base, gateway.from_twilio("sms", sms)))
        forged = post(base, gateway.from_twilio("sms", sms, token="a-guess"))
        until(lambda: len(slack.sent) == len(acknowledged) == 2 and world.twilio.texts)
        world.telegram.push_text("Where is the offsite?")
        [answer] = world.telegram.wait_for_replies()

    assert forged.status_code == 401
    assert "8830" in shown(slack.sent[1])
    assert "Porto" in answer


@pytest.mark.parametrize(
    ("settings", "fix"),
    [
        ({}, "FARLEY_SLACK_APP_TOKEN"),
        ({"slack_app_token": "xapp-wrong", "twilio_token": None}, "connections:write"),
        ({"slack_token": None, "public_url": ""}, "FARLEY_PUBLIC_URL"),
    ],
)
def test_what_keeps_it_from_serving_is_named(world, settings, fix):
    world.start(**settings)
    with pytest.raises(BadInput, match=fix):
        serve(world.farley, threading.Event())


def test_with_no_chat_it_serves_the_site_and_says_how_to_add_one(world, caplog):
    world.start(slack_token=None, twilio_token=None, telegram_token=None)
    (stop := threading.Event()).set()
    serve(world.farley, stop)
    assert "`farley setup` adds one" in caplog.text


@pytest.mark.parametrize("setting", ["web_port", "phone_port"])
def test_it_does_not_say_that_it_listens_when_a_port_is_taken(world, caplog, setting):
    caplog.set_level(logging.INFO, "handlers.serve")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        ports = {"web_port": spare_port(), "phone_port": spare_port(), setting: taken.getsockname()[1]}
        world.start(slack_token=None, telegram_token=None, **ports)
        with pytest.raises(BadInput, match=f"FARLEY_{setting.upper()}"):
            serve(world.farley, threading.Event())

    assert "Listening" not in caplog.text


def test_it_says_that_it_listens_once_its_ports_are_open(world, caplog):
    caplog.set_level(logging.INFO, "handlers.serve")
    with serving(world, slack_token=None) as base:
        world.telegram.wait_until(lambda: "Listening: telegram, phone" in caplog.text)

        assert post(base, gateway.from_twilio("sms", {}, token="a-guess")).status_code == 401
