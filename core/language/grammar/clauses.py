"""A shallow parse: each verb with its subject and what follows it, whether it is asserted, and for when."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Literal

from core.language.dates.phrases import DateMention, Leaning
from core.language.words.lexicon import WordClass
from core.language.words.tokens import is_han
from core.language.words.units import NOTHING, Claim, Name, Word, extent, word_at
from core.memory.records import Phase
from core.memory.schema import Predicate
from core.values import Span, When

# How a clause hangs on its parent: "wants to join", "left and joined", "Ana, who joined", "said she joined".
Link = Literal["", "infinitive", "shared", "relative", "reported"]
Tense = Literal["past", "present", "future", "command"]

BREAKS = frozenset(",;:-()")


@dataclass(eq=False, slots=True)
class Clause:
    """One verb with its helpers, its subject and the words that follow it."""

    verb: Word
    helpers: list[Word] = field(default_factory=list)  # auxiliaries, negations, adverbs and fronted dates
    subject: list[Word] = field(default_factory=list)
    rest: list[Word] = field(default_factory=list)
    doers: list[Name] = field(default_factory=list)  # whom the subject refers to, stated or not
    link: Link = ""
    parent: "Clause | None" = None
    tense: Tense = "present"
    passive: bool = False
    unsure: bool = False  # a rumour, a maybe or a what-if

    def helped_by(self, *classes: WordClass) -> bool:
        return any(word.has(*classes) for word in self.helpers)

    def has(self, *classes: WordClass) -> bool:
        return any(word.has(*classes) for word in self.words)

    @property
    def negated(self) -> bool:
        return self.helped_by("negation") or (self.verb.has("be") and word_at(self.rest, 0).has("negation"))

    @property
    def was_only_planned(self) -> bool:
        """Whether it tells of a past plan, and not of something that happened."""
        return self.tense == "past" and self.helped_by("planning")

    @property
    def reports(self) -> bool:
        """Whether its verb is one of saying, telling or promising."""
        return self.verb.has("report", "tell", "commit")

    @property
    def is_chinese(self) -> bool:
        return is_han(self.verb.norm)

    @property
    def words(self) -> list[Word]:
        """Its words in order, without a subject that it borrows from another clause."""
        own = self.subject if self.link in ("", "reported") else []
        return sorted([*own, *self.helpers, self.verb, *self.rest], key=lambda word: word.span)

    @property
    def span(self) -> Span:
        return extent(self.words)

    @property
    def when(self) -> When | None:
        """Its first date, read in the direction of its tense."""
        leaning: Leaning = self.tense if self.tense in ("past", "future") else "nearest"
        return next((word.date.read(leaning) for word in self.words if word.date), None)

    def phrases(self) -> Iterator[tuple[Word, list[Word]]]:
        """Cuts what follows the verb at each preposition, and yields each preposition with its words.

        For the direct object the preposition is NOTHING.
        """
        preposition, words = NOTHING, list[Word]()
        for word in self.rest:
            if word.has("preposition"):
                yield preposition, words
                preposition, words = word, []
            else:
                words.append(word)
        yield preposition, words

    def objects(self, *prepositions: str) -> list[Name]:
        """The names after prepositions of these classes or spellings; with none given, the direct objects."""
        found: list[Name] = []
        for preposition, words in self.phrases():
            wanted = preposition.norm in prepositions or not preposition.classes.isdisjoint(prepositions)
            if wanted or (preposition is NOTHING and not prepositions):
                found += heads(words)
        return found


def heads(words: Sequence[Word]) -> list[Name]:
    """Finds whom a noun phrase refers to: both in "Ana and my brother Tom", nobody in "Ana's team"."""
    pieces: list[list[Word]] = [[]]
    for word in words:
        if word.norm in BREAKS or word.has("and"):
            pieces.append([])
        elif word.has("preposition") and any(pieces):
            break
        elif word.tag not in ("date", "mark") and not word.has("adverb"):
            pieces[-1].append(word)
    pieces = [piece for piece in pieces if piece]
    is_list = any(word.has("and") or word.text == "、" for word in words)
    return [name for piece in (pieces if is_list else pieces[:1]) for name in _head(piece).refers]


def _head(piece: list[Word]) -> Word:
    first, second = piece[0], word_at(piece, 1)
    # In "sent Ana the deck" and "told her everything", the first of two objects is the one that refers.
    two_objects = second.tag == "number" or second.has("determiner", "possessive", "indefinite", "pronoun")
    if first.refers and (two_objects or (first.has("pronoun") and not first.has("possessive"))):
        return first
    before_last = word_at(piece, len(piece) - 2)
    # "a post praising Acme"
    is_participles_object = before_last.tag == "noun" and before_last.norm.endswith("ing")
    return NOTHING if is_participles_object or (len(piece) > 1 and piece[-1].has("possessive")) else piece[-1]


def is_asserted(clause: Clause, relation_verbs: Container[str]) -> bool:
    """Whether the clause states a fact, and is not a doubt, a denial, a wish or a command.

    A clause about the future counts only if it has a date.
    """
    if clause.unsure or clause.was_only_planned or (clause.negated and not is_over(clause)):
        return False
    if clause.link == "infinitive":
        # "left Acme to join Tessel" happened. "wants to join Tessel" didn't.
        parent = clause.parent
        if not parent or not (parent.verb.lemma in relation_verbs or parent.verb.has("copula", "aspectual")):
            return False
        return is_asserted(parent, relation_verbs) and (parent.tense == "past" or clause.is_chinese)
    if clause.tense == "future":  # only with a date is it more than a plan
        wishful = clause.helped_by("obligation") or any(word.norm == "would" for word in clause.helpers)
        return not wishful and clause.when is not None
    return clause.tense != "command"


def is_over(clause: Clause) -> bool:
    """Whether the clause says that a state has ended: "no longer works at", "isn't at Acme any more"."""
    any_more = any(one.norm == "any" and two.norm in ("more", "longer") for one, two in pairwise(clause.rest))
    return any_more or clause.has("no_longer")


def phase_of(clause: Clause, predicate: Predicate, stated: Phase) -> Phase:
    """Decides whether the clause says that a state begins, holds, ends or has ended.

    `stated` is what the verb alone says. A predicate that is no state always holds.
    """
    if not predicate.state:
        return "holds"
    if stated != "holds":
        return stated
    if is_over(clause) or (
        clause.parent and clause.parent.verb.lemma in ("stop", "quit") and clause.link == "infinitive"
    ):
        return "ends"
    starts = clause.parent is not None and clause.parent.verb.has("aspectual") and clause.link == "infinitive"
    starts = starts or clause.verb.has("takes_post")
    if starts or clause.tense == "future" or clause.verb.lemma == "become" or clause.has("newly"):
        return "begins"
    continues = clause.helped_by("have") and not clause.helped_by("past")  # "has worked there since May"
    is_past = clause.tense == "past" and not (continues or clause.is_chinese or clause.verb.has("describes"))
    return "ended" if is_past or clause.helped_by("habitual_past") else "holds"


def date_told(clauses: Sequence[Clause], words: Sequence[Word]) -> When | None:
    """Finds the date of what the words tell in the past tense, or None.

    In "moved it to Friday", Friday is not when it happened, so it doesn't count.
    """
    past = {word: clause for clause in clauses if clause.tense == "past" for word in clause.words}
    for i, word in enumerate(words):
        if not word.date or word_at(words, i - 1).has("points_ahead"):
            continue
        if word in past and not _may_lie_ahead(word.date, past[word]):
            return word.date.read("past")
        if not clauses and len(word.date.options) == 1:
            return word.date.when
    return None


def _may_lie_ahead(date: DateMention, clause: Clause) -> bool:
    """Whether a date in a past-tense clause may belong to something still to come.

    In "signed up for the marathon in October", October may belong to the marathon.
    """
    if date.read("past").day > date.today:  # "hadn't spoken in two years"
        return True
    before = [word for word in clause.rest if word.span < date.span]
    has_another_owner = clause.link == "relative" or clause.reports or any(w.norm == "for" for w in before)
    return has_another_owner and date.is_yearly and date.read("nearest").day > date.today


def dated(claim: Claim, clause: Clause, among: Sequence[Clause]) -> Iterator[Claim]:
    """Yields the claim with its clause's date. "From 2015 to 2019" gives a beginning and an end."""
    dates = [(word_at(clause.rest, i - 1), word.date) for i, word in enumerate(clause.rest) if word.date]
    until = next((date for before, date in dates if before.has("span_end")), None)
    if until and claim.phase == "ended":
        if dates[0][1] is not until:
            yield replace(claim, phase="begins", when=dates[0][1].read("past"), alongside=True)
        yield replace(claim, phase="ends", when=until.read("past"))
        return
    # In "left Acme and joined Tessel last week" the date is for both.
    joined = [one for one in among if clause.parent is one or one.parent is clause]
    shared = [one.when for one in joined if one.link != "reported" and claim.phase in ("begins", "ends")]
    yield replace(claim, when=None if until else clause.when or next(filter(None, shared), None))
