import itertools
import logging
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import UTC, datetime

import pytest
from telegram import Update

from core.errors import BadInput, FarleyError, Unavailable
from core.replies import Reply
from core.signals import Address, Forward, Message, Speaker
from handlers.telegram import polling
from handlers.telegram.updates import to_message
from infra.channels.telegram import TelegramChannel
from tests.support.loopback import Response
from tests.support.telegram import PATIENCE, USER, Telegram, refusal

MARCH = datetime(2026, 3, 10, tzinfo=UTC)
CHAT = Address(channel="telegram", room=str(USER), message="1")
NEWS = {"id": -100, "type": "channel", "title": "Harbour News"}


@pytest.fixture
def telegram(monkeypatch, caplog):
    monkeypatch.setattr(polling, "FIRST_PAUSE_SECONDS", 0.001)
    caplog.set_level(logging.DEBUG)
    with Telegram() as server:
        yield server
    logged = " ".join(record.getMessage() for record in caplog.get_records("call"))
    assert server.token not in logged
    assert "marzipan" not in logged


def translated(update):
    return to_message(Update.de_json(update))


@contextmanager
def polled(telegram, accept):
    stop = threading.Event()
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(polling.poll, telegram.token, telegram.url, accept, stop)
        try:
            yield
        finally:
            stop.set()
            running.result(PATIENCE)


def send(telegram, text, to=CHAT):
    TelegramChannel(telegram.token, telegram.url).send(to, Reply(intent="chat", text=text))


def test_a_text_keeps_its_hidden_link(telegram):
    links = {"details": "https://news.example/a", "Osei": "tg://user?id=7"}
    assert translated(telegram.push_text("🚀 details from Osei", at=MARCH, links=links)) == Message(
        id=f"telegram:{USER}:1:1773100800",
        text="🚀 details from Osei",
        at=MARCH,
        speaker=Speaker(id=str(USER), name="Mira"),
        origin=CHAT,
        links=("https://news.example/a",),
    )


def test_a_caption_is_read_like_a_text(telegram):
    link = {"type": "text_link", "offset": 3, "length": 4, "url": "https://news.example/a"}
    message = translated(telegram.push_text(None, caption="🚀 this", caption_entities=[link]))
    assert (message.text, message.links) == ("🚀 this", (link["url"],))


@pytest.mark.parametrize(
    ("origin", "author"),
    [
        (
            {
                "type": "user",
                "sender_user": {"id": 7, "is_bot": False, "first_name": "Sam", "last_name": "Osei"},
            },
            "Sam Osei",
        ),
        ({"type": "hidden_user", "sender_user_name": "Osei"}, "Osei"),
        ({"type": "chat", "sender_chat": NEWS}, "Harbour News"),
        ({"type": "channel", "chat": NEWS, "message_id": 5, "author_signature": "Nora Quist"}, "Nora Quist"),
        ({"type": "not_invented_yet"}, ""),
    ],
)
def test_a_forward_keeps_its_author_and_date(telegram, origin, author):
    message = translated(
        telegram.push_text("Signed.", forward_origin=origin | {"date": int(MARCH.timestamp())})
    )
    assert (message.forward, message.speaker.name) == (Forward(author=author, at=MARCH), "Mira")


def test_a_group_is_shared_and_keeps_its_topic(telegram):
    update = telegram.push_text(
        "/help@FarleyBot", chat=-(10**12), is_topic_message=True, message_thread_id=33
    )
    message = TelegramChannel(telegram.token, telegram.url).complete(translated(update))
    assert (message.text, message.shared, message.origin.thread) == ("/help", True, "33")


def test_bots_and_wordless_messages_are_passed_over(telegram):
    bot = {"from": {"id": 7, "is_bot": True, "first_name": "Other"}}
    for update in (telegram.push_text("Hello", **bot), telegram.push_text(None)):
        assert translated(update) is None


def test_polling_outlasts_failures_and_loses_nothing(telegram):
    outcomes, seen = [None, Unavailable("Busy."), None, BadInput("Too large."), None], []

    def accept(message):
        seen.append(message.text)
        if error := outcomes.pop(0):
            raise error

    telegram.failures = [
        None,
        Response(b"Bad gateway", 502),
        refusal(409, "Conflict: other getUpdates request"),
    ]
    telegram.push({"message": {"text": "marzipan, and nothing that a message must have"}})
    for text in ("marzipan", "two", "three", "four"):
        telegram.push_text(text)
    with polled(telegram, accept):
        telegram.wait_until(lambda: not outcomes)
    assert seen == ["marzipan", "two", "two", "three", "four"]
    assert telegram.pending == []


def test_a_crash_leaves_the_message_with_telegram(telegram):
    update = telegram.push_text("Keep me")
    with pytest.raises(ZeroDivisionError):
        polling.poll(telegram.token, telegram.url, lambda _: 1 / 0, threading.Event())
    assert telegram.pending == [update]


def test_update_ids_may_start_again_lower(telegram):
    seen = []
    telegram.push_text("before")
    with polled(telegram, seen.append):
        telegram.wait_until(lambda: len(telegram.requests) >= 3)
        telegram.update_ids = itertools.count(5)
        telegram.push_text("after an idle week")
        telegram.wait_until(lambda: len(seen) == 2)
    assert [message.text for message in seen] == ["before", "after an idle week"]


@pytest.mark.parametrize("token", ["999:wrong-token", "999:pasted-token\n"])
def test_a_bad_token_is_explained_and_not_shown(telegram, token):
    with pytest.raises(FarleyError, match="BotFather") as caught:
        polling.poll(token, telegram.url, print, threading.Event())
    assert "999:" not in "".join(traceback.format_exception(caught.value))


def test_a_webhook_is_reported_and_left_in_place(telegram):
    telegram.webhook = "https://bot.example/hook"
    with pytest.raises(FarleyError, match="webhook"):
        polling.poll(telegram.token, telegram.url, print, threading.Event())
    assert [request.path.rpartition("/")[2] for request in telegram.requests] == ["getUpdates"]


def test_a_reply_stays_text(telegram):
    text = "🚀 <b>*marzipan_</b> @osei_sam a@mail.example https://news.example/@post"
    send(telegram, text, CHAT.but(thread="33"))
    [sent] = telegram.sent
    assert "parse_mode" not in sent
    assert (sent["text"], sent["message_thread_id"]) == (text, 33)
    assert sent["entities"] == [{"type": "code", "offset": 21, "length": 9}]
    assert sent["link_preview_options"] == {"is_disabled": True}


@pytest.mark.parametrize(
    ("text", "joint"),
    [("\n".join(f"{n}. 🚀 A line of it." for n in range(600)), "\n"), ("a" + "🚀" * 5000, "")],
    ids=["lines", "unbroken"],
)
def test_a_long_reply_splits_cleanly(telegram, text, joint):
    send(telegram, text)
    assert joint.join(telegram.wait_for_replies(3)) == text
    assert sum("reply_parameters" in sent for sent in telegram.sent) == 1


def test_a_short_rate_limit_is_waited_out(telegram):
    telegram.failures = [refusal(429, "Too Many Requests", retry_after=1)]
    send(telegram, "Saved.")
    assert telegram.wait_for_replies() == ["Saved."]


@pytest.mark.parametrize(
    ("failure", "kind"),
    [
        (refusal(403, "Forbidden: bot was blocked by the user"), BadInput),
        (refusal(429, "Too Many Requests", retry_after=600), Unavailable),
        (Response(b"Bad gateway", 502), Unavailable),
        (None, Unavailable),
    ],
)
def test_a_failed_reply_says_whether_to_try_again(telegram, failure, kind):
    telegram.failures = [failure]
    with pytest.raises(kind) as caught:
        send(telegram, "Saved.")
    assert telegram.token not in "".join(traceback.format_exception(caught.value))
