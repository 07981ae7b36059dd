"""Whether a clause asserts its relation, and for when."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from core.language.clauses import Clause
from core.language.dates import DateMention
from core.language.words import Claim, Word, word_at
from core.memory.records import Phase, When
from core.memory.schema import Predicate


def is_asserted(clause: Clause, relation_verbs: Container[str]) -> bool:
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
    """ "no longer works at", "isn't at Acme any more"."""
    any_more = any(one.norm == "any" and two.norm in ("more", "longer") for one, two in pairwise(clause.rest))
    return any_more or clause.has("no_longer")


def phase_of(clause: Clause, predicate: Predicate, stated: Phase) -> Phase:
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
    """The date of what the words tell in the past tense. In "moved it to Friday", Friday isn't that."""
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
    """In "signed up for the marathon in October", October may belong to the marathon."""
    if date.read("past").day > date.today:  # "hadn't spoken in two years"
        return True
    before = [word for word in clause.rest if word.span < date.span]
    has_another_owner = clause.link == "relative" or clause.reports or any(w.norm == "for" for w in before)
    return has_another_owner and date.is_yearly and date.read("nearest").day > date.today


def dated(claim: Claim, clause: Clause, among: Sequence[Clause]) -> Iterator[Claim]:
    """The claim with its date. "From 2015 to 2019" gives a beginning and an end."""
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
