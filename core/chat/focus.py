"""What a reply was about, so that an answer to it, or a press of its buttons, refers to that."""

from collections.abc import Iterable
from datetime import timedelta
from typing import Literal

from core.answer.kinds.promise_lists import LISTED
from core.brain import Brain
from core.chat.dialogue.turn import load_thread, offer_id, save_thread
from core.chat.lines import line
from core.language.voice import voice, voice_for
from core.memory.directory import Directory, Entry
from core.memory.records import derived_id
from core.replies import Button, Reply
from core.signals import Address, Message
from core.upkeep.notices.notice import Notice
from core.upkeep.open_questions import open_question

MAX_CHOICES = 5
IN_CONVERSATION = timedelta(minutes=2)
WORDS = ("undo", "yes", "no", "done")  # buttons that say their own value, as does a choice's number

Step = tuple[Literal["note", "repair"], str]


class Focus(Entry):
    brain: str
    shared: bool = False
    workspace: str = ""
    step: Step | None = None
    about: tuple[str, ...] = ()
    shown: tuple[str, ...] = ()
    asked_which: str = ""
    asked_same: tuple[str, ...] = ()
    asked: str = ""
    reminded: str = ""
    listed: tuple[str, ...] = ()  # the promises that it numbered
    offer: str = ""  # the id of the repair that it offered
    files: str = ""
    options: int = 0  # how many that offer had
    language: str = "en"


def last_step(brain: Brain, message: Message) -> Step | None:
    """Returns the latest note or repair in the speaker's conversation."""
    return next(reversed(load_thread(brain, message).done), None)


def focus_after(brain: Brain, message: Message, reply: Reply, step: Step | None) -> Focus:
    """Builds the focus of a reply from the conversation as it now stands.

    `step` is what the message did, or else what it was an answer to.
    """
    thread, asks = load_thread(brain, message), any(gap.kind == "ambiguous" for gap in reply.gaps)
    offer = thread.offer if thread.offer and thread.offer.id == offer_id(message) else None
    return Focus(
        brain=brain.id,
        shared=message.shared,
        workspace=message.workspace,
        step=step,
        about=tuple(thread.about),
        shown=tuple(thread.shown),
        asked_which=thread.asked_which if asks else "",
        asked_same=tuple(thread.asked_same) if asks else (),
        asked=thread.asked if reply.intent == "digest" else "",
        reminded=thread.reminded,
        listed=tuple(thread.listed)
        if thread.listed == [one.id for one in reply.commitments][:LISTED]
        else (),
        offer=offer.id if offer else "",
        files=thread.files,
        options=len(offer.options) if offer else 0,
        language=voice_for(message.text).code,
    )


def focus_of(brain: Brain, notice: Notice) -> Focus:
    return Focus(
        brain=brain.id,
        about=notice.about,
        shown=notice.shown,
        asked=notice.asked,
        reminded=notice.reminded,
        language=voice_for(notice.reply.text).code,
    )


def steer(brain: Brain, notice: Message, focus: Focus) -> None:
    """Makes the next message count as an answer to a notice, unless that interrupted a conversation."""
    thread = load_thread(brain, notice)
    if not (thread.spoke and abs(notice.at - thread.spoke) < IN_CONVERSATION):
        refocus(brain, notice, focus)


def refocus(brain: Brain, message: Message, focus: Focus) -> None:
    """Winds the speaker's conversation back to just after that reply."""
    thread = load_thread(brain, message)
    if focus.step:
        thread.done = [*(step for step in thread.done if step != focus.step), focus.step]
    thread.about, thread.shown = list(focus.about), list(focus.shown)
    thread.asked_which, thread.asked_same = focus.asked_which, list(focus.asked_same)
    thread.asked, thread.reminded = focus.asked, focus.reminded
    thread.listed = list(focus.listed) or thread.listed
    thread.files, thread.repeated = focus.files, ""
    # A yes counts only for what its own reply showed. A stale button is refused, and changes nothing.
    if thread.offer and thread.offer.id != focus.offer and not (message.action == "press" and focus.offer):
        thread.offer = None
    save_thread(brain, message, thread)


def file_focus(directory: Directory, focus: Focus, room: Address, ids: Iterable[str]) -> None:
    """Stores a focus under each of these message ids or tokens in a room."""
    directory.put(focus, *((room.channel, room.room, id) for id in ids if id))


def focus_at(directory: Directory, room: Address, id: str) -> Focus | None:
    return directory.get(Focus, (room.channel, room.room, id)) if id else None


def token_for(message: Message) -> str:
    """Returns a name for a reply's focus before the reply has an id. Some replies never get one."""
    return derived_id(message.id, "focus")


def buttons_for(brain: Brain, focus: Focus, token: str, *, undoable: bool) -> list[Button]:
    is_yes_or_no = focus.asked_same or focus.options == 1
    labels = {word: line(word) for word in ("yes", "no")} if is_yes_or_no else _namesakes(brain, focus)
    labels |= {str(n): str(n) for n in range(1, focus.options + 1) if focus.options > 1}
    labels |= _choices(brain, focus)
    labels |= {"done": voice(focus.language)("mark_done")} if focus.reminded else {}
    numbers = range(1, len(focus.listed[:MAX_CHOICES]) + 1)
    labels |= {f"done-{n}": voice(focus.language)("done_number", number=n) for n in numbers}
    labels |= {"undo": line("undo")} if undoable else {}
    return [Button(label=label, value=f"{token}:{choice}") for choice, label in labels.items()]


def words_of(brain: Brain, focus: Focus, press: Message) -> str | None:
    """Translates a button press into the words that it stands for. None if it is stale or unknown.

    Its value comes from the client, so it may be anything.
    """
    choice = press.text
    thread = load_thread(brain, press)
    pending = thread.offer_for(press)
    if focus.offer and choice != "undo" and not (pending and pending.id == focus.offer):
        return None
    if choice in [f"done-{n}" for n in range(1, len(focus.listed) + 1)]:
        return voice(focus.language)("done_number", number=choice.removeprefix("done-"))
    is_a_number = (focus.asked or focus.offer) and choice in list("123456")
    return choice if choice in WORDS or is_a_number else _namesakes(brain, focus).get(choice)


def _choices(brain: Brain, focus: Focus) -> dict[str, str]:
    question = open_question(brain, focus.asked, voice(focus.language)) if focus.asked else None
    return {str(number): one.label for number, one in enumerate(question.choices if question else (), 1)}


def _namesakes(brain: Brain, focus: Focus) -> dict[str, str]:
    facts = brain.memory.facts_of(focus.asked_which) if focus.asked_which else []
    pages = brain.memory.pages(next((fact.candidates for fact in facts if fact.candidates), ()))
    titles = {id: page.title for id, page in list(pages.items())[-MAX_CHOICES:]}
    return titles if len(set(titles.values())) == len(titles) else {}
