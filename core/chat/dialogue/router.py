"""From a message to its reply, through the one table of intents: `_ROUTES`."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import partial
from typing import get_args

from core.answer.answer import Answer, as_reply
from core.answer.routes import after_a_failure, ask
from core.brain import Brain
from core.capture.steps import ALL_STEPS
from core.chat.dialogue import bot_requests
from core.chat.dialogue.consent import answer_to_offer, answer_to_which
from core.chat.dialogue.correction_requests import correct
from core.chat.dialogue.echoes import LINES_SAID, note_reply
from core.chat.dialogue.forget_requests import forget
from core.chat.dialogue.heard import MAX_MESSAGE, Heard, hear, interpreted, mended
from core.chat.dialogue.identities import alias_tags, answer_to_same, merge_pages, rename_page, split_pages
from core.chat.dialogue.lookup_requests import look_up
from core.chat.dialogue.notice_answers import answer_to_question
from core.chat.dialogue.overviews import show_name, show_notes, show_pages, show_self
from core.chat.dialogue.privacy_requests import make_private, make_public, with_the_same_withheld
from core.chat.dialogue.receipts import note, with_its_news_kept
from core.chat.dialogue.short_questions import completed, keep, previous_question
from core.chat.dialogue.task_requests import answer_to_reminder, ask_which, edit_list, keep_the_one_shown
from core.chat.dialogue.turn import Turn, in_order, load_thread, save_thread, thread_name
from core.chat.dialogue.undo_requests import undo
from core.language.grammar.lexer import MESSAGE, Tokenised
from core.language.requests.instructions import ticks_off
from core.language.requests.intents import Kind, Repairing
from core.language.requests.segments import COMMAND, Phrasing, segments
from core.language.words.dictionary import given_names
from core.memory.heartbeats import heartbeat_name
from core.memory.records import Fact, Page, Receipt, State, Step, derived_id
from core.repair.expiry import EXPIRED, expire_due
from core.repair.hiding import LAST_QUESTIONS
from core.repair.undo import finish_undoing
from core.replies import Reply
from core.signals import Message


def handle(
    brain: Brain,
    heard: Heard,
    steps: Collection[Step] = ALL_STEPS,
    closing: Sequence[Callable[[], None]] = (),
) -> Reply:
    """Acts on a message and gives the reply. Running it twice for one message is safe.

    Steps that aren't among `steps` are left pending. `closing` is a caller's bookkeeping, to go with its own.
    """
    message, voice = heard.message, heard.voice
    if len(message.text) > MAX_MESSAGE:
        return Reply(intent="chat", text=voice("too_long", count=len(message.text), limit=MAX_MESSAGE))
    expire_due(brain, message.at)
    if heard.intent.kind in (*get_args(Repairing), "hide_note", "show_note"):
        finish_undoing(brain)  # or the request would miss the words that are still on their way back
    if heard.had_echo and not message.text:
        return Reply(intent="chat", text=voice("echo"))
    thread = load_thread(brain, message)
    brain.memory.expect(Page, thread.about)
    is_private = message.private or thread.keeps_private(message)
    message = message.but(at=in_order(message.at, thread), private=is_private)
    turn = Turn(brain, message, heard.intent, voice, thread, steps, may_answer=heard.role == "message")
    turn.closing += closing
    turn.trace.add(_described(heard))
    was_to_erase = thread.offer is not None and thread.offer.kind == "erase"
    if reply := _answer_to_offer(turn) or _answer_to_notice(turn) or _answer_to_question(turn):
        turn.trace.add("Taken as the answer to what the bot had just asked")
    reply = reply or interpreted(turn) or _routed(turn)
    if was_to_erase and not (thread.answered or thread.offer):
        reply = reply.led_by(f"{voice('not_erased')}\n")
    if is_private or heard.intent.private:
        thread.marked_private = message.at
    thread.spoke = message.at
    brain.memory.together(
        *turn.closing, partial(save_thread, brain, message, thread), partial(note_reply, brain, reply)
    )
    reply = reply.but(explanation=list(turn.trace.lines()))
    return reply.led_by(f"{voice('echo_left_out')}\n") if heard.had_echo else reply


def _described(heard: Heard) -> str:
    """The intent in words, for `--explain`."""
    intent = heard.intent
    remarks = {
        "or else as a note": intent.tentative,
        "with news beside it": intent.also_tells,
        "marked as private": intent.private,
        "for good": intent.for_good,
    }
    return ", ".join([f"Read as “{intent.kind}”", *(remark for remark, holds in remarks.items() if holds)])


def _routed(turn: Turn) -> Reply:
    return _ROUTES[turn.intent.kind](turn) or note(turn)


def _answer_to_offer(turn: Turn) -> Reply | None:
    thread, message = turn.thread, turn.message
    pending, thread.offer, thread.answered = thread.offer_for(message), None, None
    reply = answer_to_offer(turn, pending) if pending and turn.may_answer else None
    thread.answered = (message.id, pending) if reply and pending else None
    return reply


def _answer_to_notice(turn: Turn) -> Reply | None:
    thread = turn.thread
    asked, reminded, thread.asked, thread.reminded = thread.asked, thread.reminded, "", ""
    if not turn.may_answer:
        return None
    return (
        answer_to_question(turn, asked) if asked else answer_to_reminder(turn, reminded) if reminded else None
    )


def _answer_to_question(turn: Turn) -> Reply | None:
    """Takes the message as the answer to the bot's "which one?" or "same person?", if it is one.

    The question stays open for one message, not counting other questions and small talk.
    """
    thread = turn.thread
    which, same, thread.asked_which, thread.asked_same = thread.asked_which, thread.asked_same, "", []
    if not turn.may_answer:
        return None
    # Asking something else first doesn't withdraw it.
    if turn.intent.kind in ("ask", "thanks", "chat", "okay"):
        thread.asked_which, thread.asked_same = which, same
    may_choose = turn.intent.kind in ("remember", "correct") or turn.intent.tentative
    chosen = answer_to_which(turn, which) if which and may_choose else None
    return chosen or (answer_to_same(turn, same) if same else None)


def _ask(turn: Turn) -> Reply:
    if turn.intent.also_tells:  # "Saw Ana today. What does she owe me?"
        turn.thread.about = _brought_up(turn)
    searches = [one[:200] for one in turn.opinion.said.searches[:3]] if turn.opinion else []
    inquiry = replace(completed(turn), previous=previous_question(turn), searches=searches)
    turn.trace.add("Asked", inquiry.question.text)
    for name, pages in inquiry.named.items():
        turn.trace.add("Names", name.text, f"is {' or '.join(page.slug for page in pages) or 'not known'}")
    answer = after_a_failure(inquiry, turn.model_failure) if turn.model_failure else ask(inquiry)
    reply = with_its_news_kept(turn, inquiry, as_reply(answer))
    if reply.intent != "remember":
        turn.closing.append(partial(keep, turn, inquiry, answer.found))
        turn.thread.about = _still_talked_of(turn, answer)
        turn.thread.listed = list(answer.listed) or turn.thread.listed
        turn.thread.shown = [fact.id for fact in answer.facts if fact.id][:20]
    return reply


def _brought_up(turn: Turn) -> list[str]:
    """The pages that a pronoun may mean in a question that follows news. None, after news of a stranger."""
    news = turn.inquiry(turn.message.text)
    pageless = (
        word for word in news.question.words if word.tag != "function" and not (word.name and word.name.pages)
    )
    has_a_stranger = any(name.seems("person") for name in news.unknown) or any(
        word.text.istitle() and word.norm in given_names() for word in pageless
    )
    named = [
        page.id for name, pages in news.named.items() if name.text in turn.message.text for page in pages
    ]
    return named if has_a_stranger else [page.id for page in news.pages] or turn.thread.about


def _still_talked_of(turn: Turn, answer: Answer) -> list[str]:
    """Chooses the pages that "she" or "it" can mean after an answer.

    They are its first three and its last, which was asked about. Only people outlast a new subject.
    """
    if about := list(dict.fromkeys(answer.about)):
        return about[:3] + about[3:][-1:]
    if not answer.found or turn.inquiry().question.leans_back:
        return turn.thread.about
    return [id for id, page in turn.brain.memory.pages(turn.thread.about).items() if page.type == "person"]


def _look_up(turn: Turn) -> Reply | None:
    """Tries a web look-up, and otherwise routes the message by its next likeliest intent.

    "Look up the gate code" asks the brain, and "research grants are due" tells it.
    """
    if reply := look_up(turn):
        return reply
    if not turn.intent.otherwise:
        return None
    turn.intent = turn.intent.otherwise
    turn.trace.add(f"It names nobody to look up, so it is read as “{turn.intent.kind}”")
    return _ROUTES[turn.intent.kind](turn)


def _remember(turn: Turn) -> Reply:
    if not turn.body.strip():
        return turn.reply("chat", "remember_what")
    save = partial(note, start=turn.intent.body.start)
    is_a_short_secret = turn.intent.private and len(turn.body) <= COMMAND
    reply = with_the_same_withheld(turn, save) if is_a_short_secret else save(turn)
    said = Phrasing(turn.message.text)
    parts = [said, *(Phrasing(one.span.of(said.text)) for one in segments(said.text, said.language))]
    if (
        turn.message.forward
        or not any(map(ticks_off, parts if len(said.text) <= COMMAND else [said]))
        or _keeps_a_promise(turn, reply)
    ):
        return reply
    turn.thread.reminded = ""
    if not turn.brain.memory.open_promises(limit=1):
        return reply.followed_by(turn.voice("nothing_to_tick"))
    return ask_which(turn, f"{turn.voice('saved')} {turn.voice('which_is_done')}").but(intent="remember")


def _keeps_a_promise(turn: Turn, reply: Reply) -> bool:
    """Whether the receipt tells of a promise that is settled, or of one that repeats and so stays open."""
    promises = turn.brain.memory.get_many(Fact, [one.id for one in reply.commitments]).values()
    return any(one.settled or (one.repeats and one.updated) for one in promises)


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
    "show_name": show_name,
    "show_self": show_self,
    "edit_list": edit_list,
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


def ready_for(brain: Brain, message: Message) -> Brain:
    """The brain for handling one message, with what nearly every message needs read in one wait."""
    brain = brain.reading_once()
    memory = brain.memory
    memory.expect(State, [thread_name(message), LINES_SAID, LAST_QUESTIONS, heartbeat_name("night")])
    memory.expect(Receipt, [derived_id(brain.id, message.id)])
    names = Tokenised(mended(message.text[:MESSAGE])).possible_handles()
    memory.read_ahead(partial(memory.expect_named, names), partial(memory.expired, message.at, EXPIRED))
    return brain


def say(brain: Brain, message: Message) -> Reply:
    """Handles one message in plain words, and finishes its work, but for the rest of a large undo."""
    brain = ready_for(brain, message)
    return handle(brain, hear(brain, message))
