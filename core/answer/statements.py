"""A sentence taken apart into what it is about and the values that it gives, so that two can be compared."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import dropwhile, pairwise

from core.answer.inquiry import Inquiry
from core.facts.name_context import setting_for
from core.language.grammar.lexer import Tokenised
from core.language.grammar.parser import Sentence, parse
from core.language.words.terms import terms
from core.language.words.tokens import is_han
from core.language.words.units import phrases, word_at
from core.memory.records import PROMISE, Fact

ALIKE = 0.6  # the share of their words that two sentences on one matter have in common


@dataclass(frozen=True, slots=True)
class Statement:
    """A sentence split into its frame, the terms that say what it is about, and its values."""

    fact: Fact
    frame: frozenset[str]
    values: Mapping[str, set[str]]  # by kind: number, label, time, name
    announces_change: bool
    happens_once: bool  # a founding or a birth, of which two dates can't both be right
    unsure: bool
    negated: bool

    def clashes_with(self, other: "Statement", asked: frozenset[str] = frozenset()) -> bool:
        """Whether the two give different values for one thing. `asked` holds a question's terms."""
        mine, theirs = self.fact, other.fact
        dated = (mine.when and theirs.when) or (
            mine.predicate == theirs.predicate == "met" and mine.day != theirs.day
        )
        two_events = dated and not (self.happens_once and other.happens_once)
        if mine.source == theirs.source or self.unsure or other.unsure or two_events:
            return False
        # The schema says when two relations clash, and a promise has a history of its own.
        if PROMISE in (mine.predicate, theirs.predicate) or mine.predicate == theirs.predicate not in (
            "",
            "met",
        ):
            return False
        shared = self.frame & other.frame
        answers_both = bool(asked) and asked <= shared
        alike = bool(shared) and len(shared) >= ALIKE * max(len(self.frame), len(other.frame))
        differing = [
            kind for kind, own in self.values.items() if _neither_holds(own, other.values.get(kind, set()))
        ]
        if differing == ["time"] and "met" in (mine.predicate, theirs.predicate):
            return False  # one meeting held, and another planned
        if "label" in differing and not asked:
            return False
        if differing == ["name"] and (not asked or "met" in (mine.predicate, theirs.predicate)):
            return False
        if not differing:
            return self.frame == other.frame and self.negated != other.negated
        # A lawyer for the house, and a lawyer for work.
        is_of_two_sorts = not alike and _neither_holds(set(self.frame), set(other.frame))
        if (
            differing == ["name"]
            and is_of_two_sorts
            and not (self.announces_change or other.announces_change)
        ):
            return False
        # January's 2% and February's 3% differ in two ways, and so don't clash.
        return (alike or answers_both) and len(differing) == 1

    def updates(self, earlier: "Statement") -> bool:
        """Whether it announces a new figure for the earlier sentence's subject, and adds no new subject.

        "Gym went up to £45" updates "gym membership is £40".
        """
        mine, theirs = (
            {*one.values.get("number", ()), *one.values.get("label", ())} for one in (self, earlier)
        )
        is_news = self.announces_change and not self.unsure and self.fact.said > earlier.fact.said
        return is_news and bool(self.frame) and self.frame <= earlier.frame and _neither_holds(mine, theirs)

    def supersedes(self, earlier: "Statement") -> bool:
        """Whether it gives a new value for the same thing, or announces one for any thing that they share."""
        changed = any(
            _neither_holds(own, earlier.values.get(kind, set())) for kind, own in self.values.items()
        )
        announced = self.announces_change and changed and not self.frame.isdisjoint(earlier.frame)
        return self.clashes_with(earlier) or (announced and not self.unsure)


def _neither_holds(one: set[str], other: set[str]) -> bool:
    return bool(one - other and other - one)


def statements_of(inquiry: Inquiry, facts: Sequence[Fact]) -> list[Statement]:
    """Parses the facts' sentences, with one look-up for all their names."""
    inquiry.brain.memory.expect_named(
        {name for one in facts for name in Tokenised(one.quote).possible_handles()}
    )
    return inquiry.brain.memory.together(*(partial(statement, inquiry, fact) for fact in facts))


def statement(inquiry: Inquiry, fact: Fact) -> Statement:
    """Parses a fact's sentence into a Statement."""
    sentences = parse(fact.quote, setting_for(inquiry.brain, fact.said.date()))
    frame: set[str] = set()
    values: dict[str, set[str]] = defaultdict(set)
    for sentence in sentences:
        _take_apart(inquiry, sentence, frame, values)
    clauses = [clause for sentence in sentences for clause in sentence.clauses if not clause.reports]
    return Statement(
        fact,
        frozenset(frame),
        dict(values),
        announces_change=any(sentence.says("change") or _reschedules(sentence) for sentence in sentences),
        happens_once=any(sentence.says("once") for sentence in sentences),
        unsure=bool(clauses) and all(clause.unsure for clause in clauses),
        negated=any(clause.negated for clause in clauses[:1]),
    )


def _reschedules(sentence: Sentence) -> bool:
    """Whether a sentence moves something to a new time: "move the call to Friday", "push lunch to 2pm"."""
    onwards = list(dropwhile(lambda word: not word.has("reschedule"), sentence.words))
    return any(
        link.has("span_end", "recipient") and (new.date or new.tag == "number" or new.has("named_time"))
        for link, new in pairwise(onwards)
    )


def _take_apart(inquiry: Inquiry, sentence: Sentence, frame: set[str], values: dict[str, set[str]]) -> None:
    """Adds each word of a sentence to `frame` or to `values`.

    Who said it, and whom the question is about, go in neither.
    """
    tellers = {name for clause in sentence.clauses if clause.reports for name in clause.doers}
    asked = {name.handle for name in inquiry.named}
    changes = {i for found in phrases(sentence.language, sentence.words, "change") for i in found}
    for i, word in enumerate(sentence.words):
        if word.date:
            values["time"].add(str(word.date.read("nearest").day))
        elif word.has("time_word") and word.norm.endswith("days"):
            values["time"].add(word.norm)
        elif word.norm.isdecimal() and word_at(sentence.words, i - 1).tag == "noun":
            values["label"].add(word.norm)  # "draft 3" is another thing than "draft 4"
        elif word.tag == "number" or (word.has("number") and not word.has("determiner", "indefinite")):
            values["number"].add(word.norm)
        elif word.name and not word.name.weak:
            attributed = word.name in tellers or word_at(sentence.words, i - 1).has("attribution")
            is_subject = word.name.handle in asked or any(page in inquiry.pages for page in word.name.pages)
            if not (attributed or is_subject):
                values["name"].add(word.name.handle)
        elif i not in changes and not word.has(
            "report", "tell", "change", "reschedule", "attribution", "negation", "genitive"
        ):
            frame.update(term for term in terms(word.text) if len(term) > 1 or not is_han(term))
