"""From a message to its reply: finds its intent, and hands it to the code for that intent."""

from collections.abc import Callable, Collection
from datetime import datetime
from functools import partial
from itertools import islice

from pydantic import BaseModel

from core.agents.operations.definition import operation
from core.answer.citations import Answer, Citations
from core.answer.routes import ask
from core.brain import Brain
from core.capture.steps import ALL_STEPS
from core.chat.dialogue import bot_requests, self_questions
from core.chat.dialogue.consent import answer_to_offer, answer_to_which
from core.chat.dialogue.correction_requests import correct
from core.chat.dialogue.echoes import note_reply, without_own_words
from core.chat.dialogue.forget_requests import forget
from core.chat.dialogue.identities import alias_tags, answer_to_same, merge_pages, rename_page, split_pages
from core.chat.dialogue.lookup_requests import look_up
from core.chat.dialogue.notice_answers import answer_to_question, answer_to_reminder, keep_the_one_shown
from core.chat.dialogue.privacy_requests import make_private, make_public, with_the_same_withheld
from core.chat.dialogue.receipts import note, with_its_news_kept
from core.chat.dialogue.short_questions import completed, keep
from core.chat.dialogue.turn import Turn, in_order, load_thread, save_thread
from core.chat.dialogue.undo_requests import undo
from core.language.requests.intents import Intent, Kind, classify
from core.language.requests.segments import COMMAND
from core.language.voice import voice_for
from core.memory.records import OWNER_SLUG, Fact, Source, Step
from core.repair.expiry import expire_due
from core.replies import Entity, Reply
from core.signals import Message
from core.values import Span

MAX_MESSAGE = 200_000  # characters

NAMES, NOTES = 30, 8
READ = 200  # the newest facts


def handle(brain: Brain, message: Message, steps: Collection[Step] = ALL_STEPS) -> Reply:
    """Safe to run twice for one message. Steps that aren't among `steps` are left pending."""
    text, voice = message.text, voice_for(message.text)
    if len(text) > MAX_MESSAGE:
        return Reply(intent="chat", text=voice("too_long", count=len(text), limit=MAX_MESSAGE))
    expire_due(brain, message.at)
    thread = load_thread(brain, message)
    words = without_own_words(brain, text := _storable(text))
    if text.strip() and not words:
        return Reply(intent="chat", text=voice("echo"))
    is_private = message.private or thread.keeps_private(message)
    message = message.but(at=in_order(message.at, thread), text=words, private=is_private)
    # Somebody else's words are content, whatever they say.
    content = (message.forward or message.links) and words.strip()
    intent = Intent("remember", Span(0, len(words))) if content else classify(words)
    turn = Turn(brain, message, intent, voice, thread, steps)
    was_to_erase = thread.offer is not None and thread.offer.kind == "erase"
    reply = _answer_to_offer(turn) or _answer_to_notice(turn) or _answer_to_question(turn) or _routed(turn)
    if was_to_erase and not (thread.answered or thread.offer):
        reply = reply.led_by(f"{voice('not_erased')}\n")
    if is_private or intent.private:
        thread.marked_private = message.at
    thread.spoke = message.at
    save_thread(brain, message, thread)
    note_reply(brain, reply)
    return reply if words == text else reply.led_by(f"{voice('echo_left_out')}\n")


def _routed(turn: Turn) -> Reply:
    return _ROUTES[turn.intent.kind](turn) or note(turn)


def _storable(text: str) -> str:
    return text.encode("utf-8", "replace").decode().replace("\0", " ").replace("\r\n", " \n")


def _answer_to_offer(turn: Turn) -> Reply | None:
    thread, message = turn.thread, turn.message
    pending, thread.offer, thread.answered = thread.offer_for(message), None, None
    reply = answer_to_offer(turn, pending) if pending and not message.forward else None
    thread.answered = (message.id, pending) if reply and pending else None
    return reply


def _answer_to_notice(turn: Turn) -> Reply | None:
    thread = turn.thread
    asked, reminded, thread.asked, thread.reminded = thread.asked, thread.reminded, "", ""
    if turn.message.forward:
        return None
    return (
        answer_to_question(turn, asked) if asked else answer_to_reminder(turn, reminded) if reminded else None
    )


def _answer_to_question(turn: Turn) -> Reply | None:
    """The bot's own question stays open for one message."""
    thread = turn.thread
    which, same, thread.asked_which, thread.asked_same = thread.asked_which, thread.asked_same, "", []
    if turn.message.forward:
        return None
    # Asking something else first doesn't withdraw it.
    if turn.intent.kind in ("ask", "thanks", "chat", "okay"):
        thread.asked_which, thread.asked_same = which, same
    may_answer = turn.intent.kind in ("remember", "correct") or turn.intent.tentative
    chosen = answer_to_which(turn, which) if which and may_answer else None
    return chosen or (answer_to_same(turn, same) if same else None)


def _ask(turn: Turn) -> Reply:
    if turn.intent.also_tells:  # "Saw Ana today. What does she owe me?"
        turn.thread.about = [page.id for page in turn.inquiry(turn.message.text).pages] or turn.thread.about
    inquiry = completed(turn)
    answer = ask(inquiry)
    reply = with_its_news_kept(turn, inquiry, answer.reply)
    if reply.intent != "remember":
        keep(turn, inquiry, answer.reply.found)
        turn.thread.about = _still_talked_of(turn, answer)
        turn.thread.shown = [fact.id for fact in answer.facts if fact.id][:20]
    return reply


def _still_talked_of(turn: Turn, answer: Answer) -> list[str]:
    """An answer's first pages, and the last, which was asked about. Only people outlast a new subject."""
    if about := list(dict.fromkeys(answer.about)):
        return about[:3] + about[3:][-1:]
    if not answer.reply.found or turn.inquiry().question.leans_back:
        return turn.thread.about
    return [id for id, page in turn.brain.memory.pages(turn.thread.about).items() if page.type == "person"]


def _look_up(turn: Turn) -> Reply | None:
    """ "Look up the gate code" asks the brain, and "research grants are due" tells it."""
    if reply := look_up(turn):
        return reply
    turn.intent = classify(turn.message.text, besides_look_up=True)
    return _ROUTES[turn.intent.kind](turn)


def _remember(turn: Turn) -> Reply:
    if not turn.body.strip():
        return turn.reply("chat", "remember_what")
    save = partial(note, start=turn.intent.body.start)
    is_a_short_secret = turn.intent.private and len(turn.body) <= COMMAND
    return with_the_same_withheld(turn, save) if is_a_short_secret else save(turn)


def _chat(line: str) -> Callable[[Turn], Reply]:
    return lambda turn: turn.reply("chat", line)


def show_notes(turn: Turn) -> Reply:
    """How each of the newest begins."""
    memory, voice = turn.brain.memory, turn.voice
    facts = [
        fact
        for fact in islice(memory.newest(Fact), READ)
        if not fact.hidden_by and fact.said <= turn.message.at
    ]
    live = {id for id, one in memory.get_many(Source, {fact.source for fact in facts}).items() if one.live}
    openings: dict[str, Fact] = {}
    for fact in sorted(facts, key=lambda fact: (fact.said, -fact.span.start)):
        openings[fact.source] = fact
    newest = [fact for fact in reversed(openings.values()) if fact.source in live][:NOTES]
    citations = Citations(memory, voice)
    lines = [f"• {voice.date(fact.said.date())}: {citations.quoted(fact, 120)}" for fact in newest]
    turn.thread.shown = [fact.id for fact in newest]
    return citations.answer("ask", lines or [voice("none_yet")]).reply


# A route gives None when the message turns out to be a note after all.
_ROUTES: dict[Kind, Callable[[Turn], Reply | None]] = {
    "remember": _remember,
    "ask": _ask,
    "look_up": _look_up,
    "forget": forget,
    "correct": correct,
    "undo": undo,
    "restore": undo,
    "merge": merge_pages,
    "split": split_pages,
    "rename": rename_page,
    "alias": alias_tags,
    "switch": bot_requests.switch,
    "digest_time": bot_requests.set_digest_time,
    "zone": bot_requests.set_zone,
    "home": lambda turn: turn.reply("setting", "home_needs_chat"),
    "hide_note": make_private,
    "show_note": make_public,
    "status": bot_requests.show_status,
    "show_digest": bot_requests.show_digest,
    "show_weekly": bot_requests.show_weekly,
    "show_questions": bot_requests.show_questions,
    "show_people": lambda turn: show_pages(turn, "person"),
    "show_companies": lambda turn: show_pages(turn, "company"),
    "show_notes": show_notes,
    "show_name": self_questions.show_name,
    "show_self": self_questions.show_self,
    "did_it": keep_the_one_shown,
    "site": _chat("how_to_open_site"),
    "export": _chat("how_to_export"),
    "help": _chat("help"),
    "thanks": _chat("welcome"),
    "chat": _chat("hello"),
    "okay": _chat("okay"),
    "yes": _chat("nothing_to_confirm"),
    "no": _chat("okay"),
}


class Said(BaseModel):
    message: Message


@operation(Said, writes=True)
def say(brain: Brain, request: Said, now: datetime) -> Reply:
    """Handles one message in plain words, and finishes all the work that it brings."""
    return handle(brain, request.message)


def show_pages(turn: Turn, type: str) -> Reply:
    listed = (one for one in turn.brain.memory.listing(type) if one["slug"] != OWNER_SLUG)
    pages = [Entity(slug=one["slug"], title=one["title"]) for one in islice(listed, NAMES + 1)]
    if not pages:
        return turn.reply("ask", "none_yet")
    lines = [f"• {title}" for title in sorted(page.title for page in pages[:NAMES])]
    lines += [turn.voice("more_on_site")] if pages[NAMES:] else []
    return Reply(intent="ask", text="\n".join(lines), found=True, entities=pages[:NAMES])
