"""Phrases such as "bins done", which tell of a deed with too little grammar to go by."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from core.capture.promises.remark import HINTED, NAMED, Remark, is_a_debt, only_prepares
from core.capture.promises.roles import Agreement
from core.facts.claims import context_of
from core.language.grammar.clauses import Clause
from core.language.grammar.parser import Sentence
from core.language.statements.jottings import phrases_of
from core.language.words.lexicon import says
from core.language.words.terms import Deed, keys_of, read_deed
from core.language.words.tokens import is_han
from core.memory.records import OWNER, Fact, Source
from core.memory.repository import Memory
from core.values import Span

REPORTED, SURELY_REPORTED = 0.35, 0.5  # chances that a phrase tells of something done


class Report(NamedTuple):
    """A promise that a phrase says is kept. Unless that is sure, the owner is asked."""

    promise: Fact
    fit: float
    is_sure: bool


class Reported(NamedTuple):
    """A phrase that may tell of something done, and the chance that it does."""

    words: str
    clauses: list[Clause]
    done: float


def reported_in(sentence: Sentence, source: Source) -> Iterator[Reported]:
    """The sentence's phrases that may tell of something done."""
    text, start = sentence.span.of(sentence.source), sentence.span.start
    for phrase in phrases_of(text):
        words, done = phrase.span.of(text), phrase.chances["done"]
        is_likely = not says(words, "future") if source.kind == "forward" else done >= REPORTED
        if is_likely and not says(words, "negation", "in_part"):
            span = Span(start + phrase.span.start, start + phrase.span.end)
            yield Reported(words, [one for one in sentence.clauses if span.overlaps(one.verb.span)], done)


def reports_in(
    memory: Memory,
    remark: Remark,
    reported: Sequence[Reported],
    promises: Sequence[Fact],
    source: Source,
) -> list[Report]:
    """The promises that the remark surely keeps, or else the one that it may."""
    found: dict[str, Report] = {}
    for words, clauses, done in reported:
        notes = memory.get_many(Source, {one.source for one in promises})
        fits = [(one, _fit(remark, words, one, notes.get(one.source))) for one in promises]
        fits = [(one, _lowered(remark, clauses, one, fit)) for one, fit in fits if fit]
        fits = [
            (one, fit) for one, fit in fits if fit > (0 if done >= REPORTED else _least_in_a_forward(one))
        ]
        fits.sort(key=lambda pair: -pair[1])
        for promise, fit in fits[:2]:
            own = _shared(remark, words, promise)
            rivals = (other for other, its_fit in fits if other is not promise and its_fit >= min(fit, NAMED))
            stands_out = all(own - _shared(remark, words, other) for other in rivals)
            is_plain = remark.verdict(promise, read_deed(promise.value, remark.names)) is Agreement.FULL
            if fit >= NAMED and done >= SURELY_REPORTED and stands_out and is_plain and source.kind == "note":
                found[promise.id] = Report(promise, fit, is_sure=True)
            elif promise is fits[0][0] and not promise.repeats:  # that stays open whatever the answer
                found.setdefault(promise.id, Report(promise, fit, is_sure=False))
    return [one for one in found.values() if one.is_sure] or list(found.values())[:1]


def _lowered(remark: Remark, clauses: Sequence[Clause], promise: Fact, fit: float) -> float:
    """Lowers a fit to nothing if the phrase tells of another deed, or to a hint if others did it."""
    deed = read_deed(promise.value, remark.names)
    prepares = bool(clauses) and all(only_prepares(one.verb, deed) for one in clauses)
    if prepares or remark.verdict(promise, deed) is Agreement.NONE:
        return 0
    agreement = remark.agreement(promise, deed, clauses)
    return {Agreement.FULL: fit, Agreement.DOUBTFUL: min(fit, HINTED), Agreement.NONE: 0}[agreement]


def _least_in_a_forward(promise: Fact) -> float:
    """Any message from somebody may keep their promise to reply. For another it must name something."""
    return 0 if says(promise.value, "follows_up") else HINTED / 2


def _shared(remark: Remark, words: str, promise: Fact) -> frozenset[str]:
    """The keys that the words have of what a promise is for, as against its verb and its people."""
    deed = read_deed(promise.value, remark.names)
    return remark.shared(deed, set(keys_of(words)) - ({deed.verb} - set(deed.thing)))


def _only_says_done(words: str, deed: Deed) -> bool:
    """Whether the words add nothing to the deed's own but that it is done: "bins done"."""
    return all(says(one, "done") or deed.keys.issuperset(keys_of(one)) for one in re.findall(r"\w+", words))


def _is_of_another_matter(remark: Remark, words: str, deed: Deed) -> bool:
    """Whether a thing of its own comes in or before the phrase: "Steve paid the deposit".

    Money that changes hands may still be the money that was promised.
    """
    end = remark.sentence.span.start + remark.text.find(words) + len(words)
    is_payment = is_a_debt(deed) and any(word.tag == "number" for word in remark.sentence.words)
    return not is_payment and remark.follows_another_thing(deed, end)


def _fit(remark: Remark, words: str, promise: Fact, note: Source | None) -> float:
    """How well a phrase points at a promise: NAMED or more for its thing, less for a hint, else 0."""
    parties, speaker = {promise.subject, promise.object} - {"", OWNER}, remark.sentence.speaker
    named = {id for name in remark.people for id in remark.ids[name]}
    is_theirs = bool(named & {*parties, *promise.about})
    if named and parties and not is_theirs:
        return 0
    if not speaker.is_owner and promise.subject not in remark.ids.get(speaker, ()):
        return 0  # somebody's message can only keep a promise of theirs
    deed = read_deed(promise.value, remark.names)
    shared, keys = _shared(remark, words, promise), keys_of(words)
    if promise.repeats and not (shared and (deed.verb in keys or _only_says_done(words, deed))):
        return 0  # it is always open, so any passing mention would fit: "ordered more pills"
    if is_han(words):
        names_it = is_theirs or len(deed.keys) <= 4
    else:
        names_it = bool(set(deed.thing[-1:]) & shared) or len(deed.keys) <= 3
    if len(shared) > 1 or (shared and names_it):
        return NAMED + len(shared) / len(deed.keys) + is_theirs
    if is_theirs and promise.subject == OWNER and says(promise.value, "follows_up") and not deed.thing:
        return NAMED  # "get back to Ana", and then anything done with Ana
    around = set(keys_of(context_of(promise, note))).intersection(keys) - remark.names
    is_near = bool(shared - {deed.verb}) or len(around) > (bool(parties) and not is_theirs)
    if not is_near and speaker.is_owner and _is_of_another_matter(remark, words, deed):
        return 0
    # That a message comes from them is no hint by itself, unless they promised to be in touch.
    is_enough = speaker.is_owner or deed.verb in keys or says(promise.value, "follows_up")
    if not (is_near or named.difference(() if is_enough else remark.ids.get(speaker, ())) & parties):
        return 0
    return HINTED * (is_near + (deed.verb in keys) / 2 + bool(named & parties) / 4) / 2
