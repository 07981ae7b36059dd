"""Relationship questions, up to two steps from a named page.

A question's words are cues for predicates, in any order. Types and word order decide each step's direction.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations

from core.answer.graph.described_pages import meeting_described
from core.answer.graph.edges import Cue, Edges, cues_in, is_somebodys_company
from core.answer.inquiry import Inquiry
from core.facts.truth import Reached
from core.language.grammar.roles import WORKS_AT
from core.language.questions.question import forms
from core.language.statements.minutes import ATTENDED
from core.language.words.lexicon import WordClasses
from core.language.words.terms import terms
from core.language.words.units import Word, word_at
from core.language.words.vocabulary import vocabulary
from core.memory.records import Page

FAN_OUT = 10  # pages that a first step may lead on from
_NOT_A_CONDITION: WordClasses = (
    "any_person",
    "any_company",
    "any_place",
    "earlier",
    "ever",
    "colleagues",
    "graph_talk",
    "meeting_talk",
)


@dataclass(frozen=True, slots=True)
class Walk:
    """How a question was read, and where it led."""

    anchor: Page
    at: Word  # where the question names it
    cues: tuple[Cue, ...]
    reached: list[Reached]

    @property
    def merit(self) -> tuple[bool, int, int]:
        """A sort key: first whether it reached a page, then more strong cues, then fewer steps."""
        return bool(self.reached), sum(not cue.weak for cue in self.cues), -len(self.cues)


def walk(inquiry: Inquiry) -> Walk | None:
    """Follows the reading of the question that accounts for most of its words. It may reach nothing."""
    return max(_Walker(inquiry).walks(), key=lambda one: one.merit, default=None)


def ended_along(inquiry: Inquiry, found: Walk) -> list[Reached]:
    """Takes the walk's steps again, with the last one following only relations that have ended."""
    before = _Walker(inquiry, bygone=True).along(found.anchor, found.at, found.cues)
    return [one for one in before.reached if one.path[-1].end] if before else []


class _Walker:
    def __init__(self, inquiry: Inquiry, bygone: bool = False) -> None:
        self.inquiry, self.question, self.schema = inquiry, inquiry.question, inquiry.brain.schema
        self.edges = Edges(inquiry, bygone)

    @cached_property
    def cues(self) -> list[Cue]:
        return cues_in(self.question, vocabulary(self.schema))

    def walks(self) -> Iterator[Walk]:
        for anchor, at in self.anchors():
            pairs = [(near, far) for near, far in permutations(self.cues, 2) if near.word is not far.word]
            pairs.sort(key=lambda pair: abs(pair[0].word.span.start - at.span.start))
            pairs += [(cue, cue) for cue in self.cues if cue.asks_for_fellows(self.question)]
            for cues in [*((cue,) for cue in self.cues), *pairs]:
                if found := self.along(anchor, at, cues):
                    yield found

    def anchors(self) -> list[tuple[Page, Word]]:
        """Gives the pages to start from: those named, or else the one just talked of, or the asker's own."""
        words, inquiry = self.question.words, self.inquiry
        if meeting := self.meeting_asked_about():
            return [(meeting, words[-1])]
        options = ((inquiry.named.get(name, []), word) for word in words for name in word.refers)
        if named := [(pages[0], word) for pages, word in options if len(pages) == 1]:
            return named[:2]
        if last := self.last_talked_of():
            return [last]
        mine = [word for word in words if word.has("speaker") and word.has("possessive")]
        mine += [word for word in words if word.name and word.name is self.question.speaker]
        mine += [word for word in words if word.has("speaker") and self.is_doer_of_a_cue(word)]
        me = inquiry.brain.memory.page(inquiry.asker) if mine else None
        return [(me, mine[0])] if me else []

    def last_talked_of(self) -> tuple[Page, Word] | None:
        """Finds the thing last talked of, as the start for "who backs it?" and "who else invested?"."""
        inquiry = self.inquiry
        word = next((word for word in self.question.words if word.has("neuter", "besides")), None)
        if not word or inquiry.named or not inquiry.shown:
            return None
        things = [
            page for page in inquiry.brain.memory.pages(inquiry.about).values() if page.type != "person"
        ]
        return (things[-1], word if word.has("neuter") else self.question.words[-1]) if things else None

    def is_doer_of_a_cue(self, word: Word) -> bool:
        """Whether a strong cue follows the word: the "I" of "what have I backed?", not "who do I know?"."""
        words = self.question.words
        following = word_at(words, words.index(word) + 1)
        return any(cue.word is following and not cue.weak for cue in self.cues)

    def meeting_asked_about(self) -> Page | None:
        question, pages = self.question, self.inquiry.pages
        if question.wants not in ("person", "") or any(page.type == "meeting" for page in pages):
            return None
        if not (cued := {cue.word for cue in self.cues if cue.predicate == ATTENDED}):
            return None
        topic = [word for word in question.topic("meeting_talk") if word not in cued]
        # With nothing but a company's name, "who is at Acme?" asks for its staff.
        return meeting_described(self.inquiry, topic) if topic or question.says("meeting_talk") else None

    def along(self, anchor: Page, at: Word, cues: tuple[Cue, ...]) -> Walk | None:
        """Follows the cues in turn from the anchor. Gives None if that reading doesn't fit the question."""
        left = self.unexplained(cues)
        if any(cue.word in left and not (cue.weak or cue.is_role or cue in cues) for cue in self.cues):
            return None
        if left and not self.question.wants and all(cue.weak for cue in cues):
            return None  # "what is happening with pricing at Acme?" needn't read all its staff
        kinds, reached = {anchor.type}, [Reached(anchor, ())]
        for number, cue in enumerate(cues, 1):
            is_there_and_back = cues == (cue, cue)
            if (outward := self.direction(cue, kinds, at, number == 1, is_there_and_back)) is None:
                return None
            predicate = self.schema.predicates[cue.predicate]
            kinds = set(predicate.object if outward else predicate.subject)
            reached = [
                Reached(further.page, one.path + further.path)
                for one in reached[:FAN_OUT]
                for further in self.edges.follow(one.page, cue, outward, is_last=number == len(cues))
            ]
        if not (wanted := self.wanted_types() & kinds):
            return None
        reached = [one for one in reached if one.page.type in wanted and self.is_news(one, anchor)]
        fitting = [one for one in reached if self.meets(one, left, anchor)]
        is_singled_out = any(cue.word in left for cue in cues)
        return Walk(anchor, at, cues, fitting) if fitting or not left or is_singled_out else None

    def is_news(self, one: Reached, anchor: Page) -> bool:
        """Whether a page that was reached is worth giving: not the start, and not always the asker.

        The asker is among a company's investors, but is nobody whom they "know at" it.
        """
        if one.page.id == self.inquiry.asker:
            return not self.question.is_about_asker and anchor.id != one.page.id
        return one.page.id != anchor.id

    def direction(
        self, cue: Cue, kinds: set[str], anchor: Word, is_first: bool, returns: bool
    ) -> bool | None:
        """Decides which way a step goes: True from subject to object, False back, None if it can't fit."""
        predicate, words = self.schema.predicates[cue.predicate], self.question.words
        fits = {True: bool(kinds & set(predicate.subject)), False: bool(kinds & set(predicate.object))}
        outward = fits[True]
        if returns:
            outward = is_first
        elif cue.is_role:
            outward = cue.inverted
        elif all(fits.values()):  # "who backs Acme" or "whom does Acme back": only the order can tell
            at = words.index(cue.word)
            is_subject = anchor.span < cue.word.span and not word_at(words, at - 1).has("wh")
            passive = any(word.has("agent") for word in words[at:])
            outward = cue.word.has("holdings") or (is_subject != passive) != cue.inverted
        return outward if fits[outward] else None

    def unexplained(self, cues: Sequence[Cue]) -> list[Word]:
        """Gives the question's topic words that these cues don't account for."""
        used, words = {cue.predicate for cue in cues}, self.question.words
        frames = (frame for group in vocabulary(self.schema).frames.values() for frame in group)
        needed = {frame.needs for frame in frames if frame.predicate in used}
        explained = {
            cue.word for cue in self.cues if cue in cues or (cue.predicate in used and not cue.picks_out)
        }
        # Not every investor led a round, so the note has to say so, and which one.
        if special := {cue.word for cue in cues if cue.word.has("singles_out") and cue.predicate != WORKS_AT}:
            explained, needed = explained - special, {"round"}
        topic = self.question.topic(*_NOT_A_CONDITION)
        steps = [word for i, word in enumerate(words) if is_somebodys_company(words, i)]
        skipped = [word for word in steps if all(word is not cue.word for cue in cues)]
        return skipped + [word for word in topic if word not in explained and not forms(word) & needed]

    def wanted_types(self) -> set[str]:
        """Gives the types of page that could answer, or none if something other than a page is asked for."""
        question = self.question
        if question.wants in ("time", "number", "count", "money", "reason") or question.is_yes_or_no:
            return set()
        if word_at(question.words, 0).norm == "how":  # "how is he related to me?"
            return set()
        if question.wants == "place":  # "where does she work?"
            return {"place", "company"}
        if question.wants in ("person", "") and question.says("only_people"):
            return {"person"}
        if question.wants == "person":  # "who invested?"
            return {"person", "company"}
        return {question.wants} if question.wants in self.schema.types else set(self.schema.types)

    def meets(self, reached: Reached, conditions: Sequence[Word], anchor: Page) -> bool:
        """Whether the facts on the way deal with the question's other words and names."""
        facts = [fact for tenure in reached.path for fact in tenure.facts]
        said = set(terms(" ".join([anchor.title, *(f"{fact.quote} {fact.value}" for fact in facts)])))
        about = {anchor.id, *(id for fact in facts for id in fact.about)}
        others = (
            []
            if self.question.says("earlier")
            else [p for p in self.inquiry.pages if about.isdisjoint(p.ids)]
        )
        wanted = [word.text for word in conditions] + [name.text for name in self.inquiry.unknown]
        return all(set(terms(text)) <= said for text in [*wanted, *(page.title for page in others)])
