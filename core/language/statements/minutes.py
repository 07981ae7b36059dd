"""Lists of people and tasks under headings: a meeting's attendees and action items, and a company's staff."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from core.language.grammar.affiliations import Affiliation
from core.language.grammar.parser import Sentence
from core.language.grammar.roles import may_employ
from core.language.statements.to_dos import task
from core.language.words.dictionary import lemmas
from core.language.words.lexicon import WordClasses
from core.language.words.units import NOTHING, Claim, Name, Word, word_at
from core.values import Span

ATTENDED = "attended"

LONGEST_ITEM = 500  # characters

_ITEM = re.compile(r"\s*(?:[-*+•]|\d+[.)])\s")
_BOX = re.compile(r"\[[ /]?\] |[☐□]")
_TICKS = "✅☑☒✔✓"
_OPENS_STRUCK = re.compile(r"\W*(?:\d+[.)] )?\[[xX✓✔-]\]|\W*~~")
_ENDS_STRUCK = re.compile(r"[(\[–—-] ?(?:done|cancell?ed)[)\]]?\W*$", re.IGNORECASE)
_COLUMNS: tuple[WordClasses, ...] = (("actions", "action_column"), ("owner_column",))


@dataclass(frozen=True, slots=True)
class Minutes:
    """A meeting's title, and its attendees and action items by the sentence that lists them."""

    title: str
    attendees: dict[Sentence, list[Name]]
    actions: dict[Sentence, list[Claim]]


def read_minutes(sentences: Sequence[Sentence], owner: Name) -> Minutes:
    """Reads the lists of attendees and action items under headings, wherever they are in a text.

    The text counts as minutes, and gets a title, only if it lists who attended.
    """
    attendees: dict[Sentence, list[Name]] = {}
    actions: dict[Sentence, list[Claim]] = {}
    section, columns = "", None
    for sentence in sentences:
        heading, body = _heading(sentence)
        section, cells = section if heading is None else heading, _cells(sentence.words)
        section = "" if heading is None and _follows_a_list(sentence) else section
        if is_struck(sentence):
            actions[sentence] = []
        elif cells and columns:
            present = [name for people in attendees.values() for name in people]
            actions[sentence] = _row(sentence, cells, columns, owner, present)
        elif cells:
            columns = _columns(sentence, cells)
        elif section == "attendees" and (people := _people(body)):
            attendees[sentence] = people
        elif body and (section == "actions" or _is_an_action(sentence, bool(attendees))):
            actions[sentence] = [claim for item in _items(body) for claim in _action(sentence, item, owner)]
        columns = columns if cells else None
        if section == "attendees" and body and (heading or not attendees.get(sentence)):
            section = ""
    return Minutes(
        _title(sentences[0]) if attendees and sentences[0] not in attendees else "", attendees, actions
    )


def _follows_a_list(sentence: Sentence) -> bool:
    """Whether it opens a paragraph of prose below the last item of a list."""
    before = sentence.source[max(0, sentence.span.start - LONGEST_ITEM) : sentence.span.start]
    above = before.rstrip()
    is_a_paragraph = before.endswith("\n") and before[len(above) :].count("\n") > 1
    return is_a_paragraph and bool(_ITEM.match(above.rpartition("\n")[2]))


def is_struck(sentence: Sentence) -> bool:
    """Whether its line is ticked off, cancelled or struck out."""
    text, (start, end) = sentence.source, sentence.span
    line = Span(text.rfind("\n", 0, start) + 1, end + len(text[end : end + 200].partition("\n")[0]))
    # A whole book may be one line, so no pattern goes through all of it for each sentence.
    ending = max(line.start, start - len("- cancelled")), line.end
    is_ticked = any(text.find(tick, *line) >= 0 for tick in _TICKS)
    return is_ticked or bool(_OPENS_STRUCK.match(text, *line) or _ENDS_STRUCK.search(text, *ending))


def _is_an_action(sentence: Sentence, in_minutes: bool) -> bool:
    """Whether it has an empty check-box, or is a line of minutes such as "Ana to price the roof"."""
    who, link, verb = (word_at(sentence.words, i) for i in range(3))
    assigns = bool(who.name) and link.has("infinitive") and lemmas(verb.norm).get("VERB") == verb.norm
    return bool(_BOX.match(sentence.source, sentence.span.start)) or (in_minutes and assigns)


def _cells(words: list[Word]) -> list[list[Word]]:
    """The words of each cell, if these are a table's row."""
    borders = [i for i, word in enumerate(words) if word.norm == "|"] if words[0].norm == "|" else []
    return [words[start + 1 : end] for start, end in pairwise(borders)]


def _columns(sentence: Sentence, cells: Sequence[Sequence[Word]]) -> tuple[int, int] | None:
    """Which columns say what is to be done and by whom, if this heads a table of action items."""
    what, who = (
        next((n for n, cell in enumerate(cells) if sentence.language.at(cell, 0, *classes)), None)
        for classes in _COLUMNS
    )
    return None if what is None or who is None else (what, who)


def _row(
    sentence: Sentence,
    cells: Sequence[list[Word]],
    columns: tuple[int, int],
    owner: Name,
    present: Sequence[Name],
) -> list[Claim]:
    what, who = (cells[n] if n < len(cells) else [] for n in columns)
    others = [word for cell in cells if cell is not what for word in cell]
    if not what or any(word.has("done", "cancel") for word in others):
        return []
    due = next((word.date.read("future") for word in others if word.date), None)
    debtors = (name for word in who for name in _meant(word, present) if name.may_be("person", "company"))
    claims = (task(sentence, what, one, None if one is owner else owner) for one in debtors)
    return [replace(one, when=one.when or due) for one in claims]


def _meant(word: Word, present: Sequence[Name]) -> Sequence[Name]:
    """Whom a word names. "JH" is the one person present with those initials."""
    fitting = {one for one in present if word.text == "".join(part[0] for part in one.text.split())}
    return list(fitting) if len(fitting) == 1 and len(word.text) > 1 else word.refers


def _heading(sentence: Sentence) -> tuple[str | None, list[Word]]:
    """Gives the section that a line opens, and the rest of the line.

    The section is "" for a heading of any other kind, and None for a line that is no heading.
    """
    words, language = sentence.words, sentence.language
    for section in ("attendees", "absent", "actions"):
        length = language.at(words, 0, section)
        if length and (length == len(words) or word_at(words, length).norm in (":", "-")):
            return section, words[length + 1 :]
    lead = sentence.lead
    alone = not lead.strip("#* ") and lead.strip() != "*"
    bare = len(words) < 4 and not any(word.refers or word.tag == "verb" for word in words)
    labelled = bool(sentence.label) and not any(word.refers or word.has("anyone") for word in sentence.label)
    return ("", words) if alone and (bare or labelled or lead.startswith("#")) else (None, words)


def _people(words: Sequence[Word]) -> list[Name]:
    people, bracketed = [], False
    for i, word in enumerate(words):
        bracketed = word.norm == "(" or (bracketed and word.norm != ")")
        belongs = bracketed or word_at(words, i - 1).has("preposition")
        for name in word.refers if not belongs else ():
            if name.may_be("person") and name.guess != "company":
                name.kind = "person"
                people.append(name)
    return people


def _items(words: list[Word]) -> Iterator[list[Word]]:
    """Splits a line that has several action items: "Ana to send the deck; Tom to book a room".

    A comma parts them before another name, or before another verb with its object: "pay Tom, book the room".
    """
    start = 0
    for i, word in enumerate(words):
        assigns = word_at(words, i + 1).refers and (
            word_at(words, i + 2).has("infinitive", "future") or word_at(words, i + 2).norm == ":"
        )
        verb, thing = word_at(words, i + 1), word_at(words, i + 2)
        is_a_deed = lemmas(verb.norm).get("VERB") == verb.norm and verb.tag == "verb" and thing.tag != "mark"
        is_own = not words[0].refers and is_a_deed and thing is not NOTHING  # else each would need its owner
        if word.norm == ";" or (word.norm == "," and (assigns or is_own)):
            yield words[start:i]
            start = i + 1
    yield words[start:]


def _action(sentence: Sentence, words: list[Word], owner: Name) -> Iterator[Claim]:
    words = words[next((i for i, word in enumerate(words) if word.norm[0].isalnum()), len(words)) :]
    end = next(
        (i for i, word in enumerate(words) if not (word.refers or word.has("and") or word.norm in "/,")),
        len(words),
    )
    link = word_at(words, end)
    debtors = [name for word in words[:end] for name in word.refers if name.may_be("person", "company")]
    is_a_verb = (
        end == 1 and link.tag != "mark" and not link.has("infinitive", "future", "obligation", "genitive")
    )
    debtors = [one for one in debtors if not (is_a_verb and one.weak and not one.pages)]  # "Ping IT about it"
    if debtors and not link.has("genitive"):
        words = words[end + (link.tag == "mark" or link.has("infinitive", "future", "obligation")) :]
    else:
        debtors, words = _owner_at_end(words)
    for debtor in debtors or [sentence.speaker]:
        if sum(word.tag != "mark" for word in words) > 1:
            yield task(sentence, words, debtor, None if debtor is owner else owner)


def _owner_at_end(words: list[Word]) -> tuple[list[Name], list[Word]]:
    """Finds who is to do a task when they are named after it, and gives them and the task's words.

    For example: "Book the room (Tom)", "Book the room - Tom, by Friday".
    """
    for i, word in enumerate(words):
        if (
            word.refers
            and word_at(words, i - 1).norm in ("(", "-", "@", ":", "[")
            and word.refers[0].may_be("person")
        ):
            dated = any(later.date for later in words[i:])
            return word.refers, words if dated else words[: i - 1]
    return [], words


def _title(first: Sentence) -> str:
    words, language = first.words, first.language
    if (lead := language.at(words, 0, "minutes")) and (
        word_at(words, lead).tag == "mark" or word_at(words, lead).has("preposition")
    ):
        words = words[lead + 1 :]
    words = words[word_at(words, 0).has("article") :]
    while words and (
        words[-1].tag in ("mark", "date")
        or (len(words) > 1 and words[-1].norm in ("notes", "minutes", "recap"))
    ):
        words = words[:-1]
    return first.wording(words)


def take_rosters(sentences: Sequence[Sentence]) -> None:
    """Ties each listed person, and each role that names no employer, to the heading's company."""
    company = None
    for sentence in sentences:
        words, first = sentence.words, sentence.words[0]
        _take_inline(sentence)
        if words[-1].norm == ":":
            named = [word for word in words if word.name and may_employ(word.name)]
            company = named[-1] if named and sentence.says("roster") else None
        elif not sentence.lead.strip():  # no bullet, so the list is over
            company = None
        elif company and first.name and first.name.may_be("person") and word_at(words, 1).tag == "mark":
            unowned = [phrase for phrase in sentence.roles if not phrase.owners]
            for phrase in unowned:
                phrase.owners = [company]
            if not sentence.roles and not sentence.affiliations:
                sentence.affiliations = [Affiliation(first.name, company.refers[0], first.span)]


def _take_inline(sentence: Sentence) -> None:
    """Ties people listed after a colon to the company before it.

    An example is "Met the Torvane team: Ana, Tom (CTO) and Ines".
    """
    words = sentence.words
    colon = next((i for i, word in enumerate(words) if word.norm == ":"), 0)
    company = word_at(words, colon - 2)
    if not (word_at(words, colon - 1).has("roster") and company.name and company.name.seems("company")):
        return
    if sentence.affiliations or any(word.tag == "verb" or word.has("be") for word in words[colon:]):
        return
    for phrase in (phrase for phrase in sentence.roles if not phrase.owners):
        phrase.owners = [company]
    placed = {name for phrase in sentence.roles for name in phrase.holders}
    for word in words[colon:]:
        if word.name and word.name.seems("person") and word.name not in placed:
            sentence.affiliations.append(Affiliation(word.name, company.name, word.span))
