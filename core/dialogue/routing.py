"""From a message to its reply."""

from collections.abc import Callable, Collection
from functools import partial

from core.brain import Brain
from core.capture.expiring import expire_due
from core.dialogue import browsing, instructing, oneself
from core.dialogue.choosing import answer_to_which
from core.dialogue.consent import answer_to_offer
from core.dialogue.correcting import correct
from core.dialogue.discretion import make_private, make_public, with_the_same_withheld
from core.dialogue.doubts import with_its_news_kept
from core.dialogue.following_up import completed, keep
from core.dialogue.forgetting import forget
from core.dialogue.identities import alias_tags, answer_to_same, merge_pages, rename_page, split_pages
from core.dialogue.looking_up import look_up
from core.dialogue.noting import note
from core.dialogue.own_words import note_reply, without_own_words
from core.dialogue.settling import answer_to_question, answer_to_reminder, keep_the_one_shown
from core.dialogue.turn import Turn, in_order, load_thread, save_thread
from core.dialogue.undoing import undo
from core.language.intents import Intent, Kind, classify
from core.language.phrasing import COMMAND
from core.language.voice import voice_for
from core.memory.records import Span, Step
from core.recall.asking import ask
from core.recall.citing import Answer
from core.replies import Reply
from core.signals import Message
from core.upkeep.tasks import ALL_STEPS

MAX_MESSAGE = 200_000  # characters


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
    "switch": instructing.switch,
    "digest_time": instructing.set_digest_time,
    "zone": instructing.set_zone,
    "home": lambda turn: turn.reply("setting", "home_needs_chat"),
    "hide_note": make_private,
    "show_note": make_public,
    "status": instructing.show_status,
    "show_digest": instructing.show_digest,
    "show_weekly": instructing.show_weekly,
    "show_questions": instructing.show_questions,
    "show_people": lambda turn: browsing.show_pages(turn, "person"),
    "show_companies": lambda turn: browsing.show_pages(turn, "company"),
    "show_notes": browsing.show_notes,
    "show_name": oneself.show_name,
    "show_self": oneself.show_self,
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
