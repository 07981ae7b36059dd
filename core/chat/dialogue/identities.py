"""Merging, splitting and renaming pages, and aliasing tags, as asked for in a message.

The usual wordings are "same person", "different people" and "now called".
"""

from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches
from itertools import takewhile

from core.answer.citations import entity
from core.answer.gaps import ambiguity
from core.answer.inquiry import Inquiry
from core.chat.dialogue.receipts import note, set_aside
from core.chat.dialogue.turn import Turn
from core.facts.name_context import Surroundings, narrowed
from core.facts.tags import alias_tag
from core.facts.visibility import public
from core.language.questions.question import Question
from core.language.requests.contrasts import MISSPELT
from core.language.text.labels import hashtags, tag
from core.language.words.lexicon import WordClasses
from core.language.words.terms import terms
from core.language.words.units import Word, extent, phrases
from core.memory.records import Page, Repair
from core.repair.merges import keep_apart, merge, put_back, rename, split
from core.replies import Reply

LONGEST_NAME = 6  # words

_PAGE_TALK: WordClasses = (
    "page_talk",
    "same",
    "alias",
    "merge",
    "different",
    "split",
    "rename",
    "renamed",
    "filler",
)


def answer_to_same(turn: Turn, offered: Sequence[str]) -> Reply | None:
    """Merges two pages or keeps them apart, in answer to "Is Teo the same person as Teo Marchetti?".

    Returns None if the message is no answer to that.
    """
    pages, kind = list(turn.brain.memory.pages(offered).values()), turn.intent.kind
    if len(pages) == 2 and (
        kind in ("yes", "no") or (kind in ("merge", "split") and not _names_anybody(turn))
    ):
        return _merged(turn, *pages) if kind in ("yes", "merge") else _kept_apart(turn, *pages)
    return None


def _names_anybody(turn: Turn) -> bool:
    return any(word.name for word in turn.inquiry().question.words)


def merge_pages(turn: Turn) -> Reply | None:
    """Merges the two pages that the message names, or adds an alias. None if it is only a note."""
    inquiry = turn.inquiry()
    is_of_people = inquiry.question.says("same")  # "the same person" can mean nothing else
    if _other_words(inquiry) and not is_of_people:  # "merge the Acme and Beta accounts on Friday"
        return None
    reply = _merged_as_named(turn, inquiry)
    return reply and _with_the_rest_kept(turn, inquiry, reply)


def _other_words(inquiry: Inquiry, words: Sequence[Word] | None = None) -> list[Word]:
    """Returns the words that are neither names nor about pages, which suggest a chore or a note."""
    question = inquiry.question
    said = [*question.topic(*_PAGE_TALK), *(word for word in question.words if word.date)]
    return [word for word in said if not word.name and (words is None or word in words)]


def _with_the_rest_kept(turn: Turn, inquiry: Inquiry, reply: Reply) -> Reply:
    """Saves the message too if it says more than the request. "Undo" still means the change of pages."""
    done = list(turn.thread.done)
    reply = set_aside(turn, reply) if _other_words(inquiry) else reply
    turn.thread.done = done
    return reply


def _merged_as_named(turn: Turn, inquiry: Inquiry) -> Reply | None:
    pages, strangers = _pages_named(turn, inquiry), [name.text for name in inquiry.unknown]
    if len(pages) == 2 and pages[0].type == pages[1].type:
        return _merged(turn, *pages)
    if len(pages) != 1:
        return None
    if strangers:  # the other name has no page, so it becomes a name of this one
        page = _renamed(turn, pages[0], pages[0].title, strangers[0])
        return turn.reply("merge", "merged", other=strangers[0], name=page.title)
    named_twice = sum(bool(word.name) for word in inquiry.question.words) > 1
    return turn.reply("merge", "already_one", name=pages[0].title) if named_twice else None


def _pages_named(turn: Turn, inquiry: Inquiry) -> list[Page]:
    """Returns the pages that the message names, or only the people if there are any.

    Each name is looked up alone, since "Teo" after "Teo Marchetti" would be read as the same one.
    """
    found: dict[str, Page] = {}
    for word in (word for word in inquiry.question.words if word.name):
        alone = turn.inquiry(word.text.title() if word.text.islower() else word.text)
        for name in alone.named:
            exact = [page for page in name.pages if page.handles[0] == name.handle]
            found |= {
                page.id: page
                for page in exact or narrowed(turn.brain, name, Surroundings(inquiry.question.sentences))
            }
    return [page for page in found.values() if page.type == "person"] or list(found.values())


def _merged(turn: Turn, one: Page, other: Page) -> Reply:
    repair = turn.repair("merge")
    kept = merge(turn.brain, repair, one, other)
    turn.did("repair", repair.id)
    turn.thread.about = [kept.id]
    text = turn.voice("merged", other=(other if kept.id == one.id else one).title, name=kept.title)
    return Reply(intent="merge", text=text, entities=[entity(kept)])


def _kept_apart(turn: Turn, one: Page, other: Page) -> Reply:
    keep_apart(turn.brain, one, other)
    return turn.reply("split", "kept_apart", one=one.title, other=other.title)


def split_pages(turn: Turn) -> Reply | None:
    """Keeps two pages apart, undoes their merge, or splits one in two. None if it is only a note."""
    inquiry = turn.inquiry()
    if _other_words(inquiry) and not inquiry.question.says("different"):  # "split the bill with Tom"
        return None
    reply = _split_as_named(turn, inquiry)
    return reply and _with_the_rest_kept(turn, inquiry, reply)


def _split_as_named(turn: Turn, inquiry: Inquiry) -> Reply | None:
    brain = turn.brain
    pages = _pages_named(turn, inquiry) or inquiry.people
    if len(pages) != 1:
        return _kept_apart(turn, *pages) if len(pages) == 2 else None
    repairs = brain.memory.get_many(
        Repair, [id for kind, id in reversed(turn.thread.done) if kind == "repair"]
    )
    for repair in repairs.values():
        if repair.kind == "merge" and repair.state == "done" and repair.before[0].id == pages[0].id:
            put_back(brain, repair)
            return _kept_apart(turn, *repair.before)
    if not (moved := _notes_of_the_other(turn, inquiry.question, pages[0])):
        return None
    repair = turn.repair("split")
    split(brain, repair, pages[0], moved)
    turn.did("repair", repair.id)
    return turn.reply("split", "split", name=pages[0].title)


def _notes_of_the_other(turn: Turn, said: Question, page: Page) -> list[str]:
    """Picks the notes to move to a namesake's new page.

    They are those that fit one of two descriptions better than the other, or else the latest note.
    """
    notes: dict[str, set[str]] = {}
    for fact in turn.brain.memory.timeline(page, 200):
        notes.setdefault(fact.source, set()).update(terms(fact.quote))
    cut = next(phrases(said.language, said.words, "and", "different"), range(0)).start
    first, second = (
        _terms_of(part) - set(terms(page.title)) for part in (said.words[:cut], said.words[cut:])
    )
    options = [
        [id for id, words in notes.items() if len(words & second) > len(words & first)],
        [id for id, words in notes.items() if len(words & first) > len(words & second)],
        [last.id] if (last := turn.last_note) and last.id in notes else [],
    ]
    return next((moved for moved in options if 0 < len(moved) < len(notes)), [])


def _terms_of(words: Sequence[Word]) -> set[str]:
    return {term for word in words for term in terms(word.text)}


def rename_page(turn: Turn) -> Reply | None:
    """Renames the page that the message names, keeping the old name as an alias. None for a note."""
    inquiry = turn.inquiry()
    said = inquiry.question
    told = next(phrases(said.language, said.words, "renamed"), None)
    if not (
        link := told
        or next((one for one in phrases(said.language, said.words, "to_name") if one.start > 1), None)
    ):
        return None
    options = [inquiry.named.get(name, []) for word in said.words[: link.start] for name in word.refers]
    old = next((pages[0] for pages in options if len(pages) == 1 and pages[0].handles), None)
    if any(_is_secret(turn, page) for pages in inquiry.named.values() for page in pages):
        turn.intent = replace(turn.intent, private=True)  # for any note that is made of the message
    rest = [word for word in said.words[link.stop :] if word.norm not in "\"'"]
    new = (
        rest[:1] if told and rest and rest[0].name else list(takewhile(lambda word: word.tag != "mark", rest))
    )
    # "Rename the Volta repo to Ampere on Friday" is a chore.
    has_a_tail = any(word.date or word.has("subordinator", "deadline", "place_before", "at") for word in new)
    is_a_chore = _other_words(inquiry, said.words[: link.start]) or (
        not told and (has_a_tail or _other_words(inquiry, rest[len(new) :]))
    )
    if is_a_chore or not 0 < len(new) <= LONGEST_NAME:
        return None
    if not old:
        namesakes = next((pages for pages in options if pages[1:] and not told), None)
        gap = namesakes and ambiguity(turn.brain.memory, turn.voice, namesakes)
        return Reply(intent="rename", text=gap.text, gaps=[gap]) if gap else None
    title = extent(new).of(turn.body)
    title, parts = title.title() if title.islower() else title, old.title.split()
    if told and said.says("spelling") and len(parts) > len(title.split()) == 1:  # only that part changes
        if not (wrong := get_close_matches(title, parts, 1, MISSPELT)):
            return None
        title = " ".join(title if one in wrong else one for one in parts)
    page = _renamed(turn, old, title, old.title)
    if told:  # it is news too, and "undo" should still mean the renaming
        note(turn)
        turn.did("repair", turn.repair("rename").id)
    return Reply(
        intent="rename", text=turn.voice("renamed", old=old.title, name=page.title), entities=[entity(page)]
    )


def _is_secret(turn: Turn, page: Page) -> bool:
    seen = public(turn.brain).memory.page(page.id)
    return seen is None or page.title not in (seen.title, *seen.aliases)


def _renamed(turn: Turn, page: Page, title: str, alias: str) -> Page:
    repair = turn.repair("rename")
    turn.did("repair", repair.id)
    return rename(turn.brain, repair, page, title, alias)


def alias_tags(turn: Turn) -> Reply | None:
    """Makes one tag an alias of another, as in "#ml is the same as #machine-learning"."""
    written = list(dict.fromkeys(map(tag, hashtags(turn.body))))
    if len(written) != 2:
        return None
    alias_tag(turn.brain, *written)
    return turn.reply("merge", "aliased", alias=written[0], tag=written[1])
