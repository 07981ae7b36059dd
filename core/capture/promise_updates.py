"""Noticing that a sentence, a terse report or a mail keeps, drops or moves an open promise."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from core.brain import Brain
from core.capture.promise_roles import Agreement, Roles
from core.facts.claims import context_of, sentence_fact
from core.facts.pages import MAX_ABOUT
from core.language.grammar.clauses import Clause
from core.language.grammar.parser import Sentence
from core.language.requests.instructions import ticks_off
from core.language.requests.segments import Phrasing
from core.language.statements.jottings import phrases_of
from core.language.text.sentences import sentences
from core.language.words.lexicon import says
from core.language.words.terms import Deed, keys_of, read_deed
from core.language.words.tokens import is_han
from core.language.words.units import Name, Word, word_at
from core.memory.records import OWNER, PROMISE, Fact, Outcome, Page, Source
from core.memory.repository import Memory
from core.values import Span, When

PARTIES = 6  # the people in a note whose promises it is compared with
COMPARED = 30  # open promises: the newest, the newest with each of those people, and the likest in wording
RAMBLING = 40  # words; in a longer sentence, as dictation gives, a verb and a thing may meet by chance
_MONEY = frozenset(keys_of("money pay repay dollars euros pounds quid bucks 块钱"))

PageOf = Callable[[Name], Page | None]

NAMED, HINTED = 1.0, 0.5  # words name the thing promised, or only point toward it
REPORTED, SURELY_REPORTED = 0.35, 0.5  # chances that a phrase tells of something done
_SUM = re.compile(r"[$£€¥](\d+(?:,\d{3})*)(?![\dkK])")
_NUMBERED = re.compile(r"(?<![^\W\d_])([^\W\d_]{2,}) ?#?(\d+)\b")


@dataclass(frozen=True, slots=True)
class Update:
    """What a sentence does to one promise, and how strongly it refers to that promise."""

    promise: Fact
    deed: Deed
    outcome: Outcome
    strength: float
    due: When | None = None
    restated_by: Fact | None = None  # the same promise made again, which is not a second one

    def as_fact(self, sentence: Fact) -> Fact:
        """Returns the sentence's fact, made into a record of this update."""
        parties = () if self.outcome == "maybe" else self.promise.about  # a guess files it under nobody
        about = tuple(dict.fromkeys([*sentence.about, *parties]))[:MAX_ABOUT]
        return sentence.but(target=self.promise.id, value=self.outcome, when=self.due, about=about)

    def outdoes(self, other: "Update") -> bool:
        """Whether this update rules out another for the same thing, by fitting better or by a tie.

        One "sent the quote" keeps one of two promised quotes; and neither, if it could be either.
        """
        same_thing = self is not other and self.deed.thing[-1:] == other.deed.thing[-1:]
        toss_up = self.strength == other.strength and self.promise.object != other.promise.object
        return same_thing and (self.strength > other.strength or toss_up)


def refresh_promise(memory: Memory, id: str) -> None:
    """Marks a promise as open or settled, according to its updates."""
    updates = memory.updates_of(id)
    memory.update(Fact, id, lambda promise: promise.after(updates))


def promises_before(
    memory: Memory, source: Source, source_facts: Sequence[Fact], named: Sequence[Page]
) -> list[Fact]:
    """Returns the promises that a source can update: earlier open ones, and those it updated before."""
    updated = memory.get_many(Fact, [fact.target for fact in source_facts]).values()
    *lists, newest = memory.together(
        *(partial(memory.open_promises, page, COMPARED) for page in [*named[:PARTIES], None])
    )
    theirs = (one for own in lists for one in own)
    wordings = [span.of(source.text) for span in sentences(source.visible)[:COMPARED]]
    alike = memory.each(
        partial(memory.open_like, limit=COMPARED), wordings if len(newest) == COMPARED else ()
    )
    promises = {one.id: one for one in [*updated, *theirs, *newest, *alike]}.values()
    return [
        one for one in promises if one.source != source.id and one.said <= source.said and not one.hidden_by
    ]


def promise_updates(
    memory: Memory,
    sentence: Sentence,
    earlier: Callable[[], Sequence[Fact]],
    page_of: PageOf,
    made: Sequence[Fact],
    source: Source,
) -> list[Update]:
    """Finds the promises that a sentence keeps, drops or moves. `made` holds the facts that it gave.

    Most sentences can do none of that, and for those the `earlier` promises aren't read.
    """
    text = sentence.span.of(sentence.source)
    # What a forward, a file or an agent says is never a command.
    ticks = source.kind == "note" and not source.provenance and ticks_off(Phrasing(text))
    if sentence.is_question and not ticks:
        return []
    reported = list(_reported_in(sentence, source))
    if not (ticks or reported or _may_update(sentence, made)) or not (promises := earlier()):
        return []
    matcher = _Matcher(sentence, page_of, made, ticks)
    possible = [promise for promise in promises if matcher.may_concern(promise)]
    pages = memory.pages(id for promise in possible for id in (promise.subject, promise.object))
    found = [update for promise in possible if (update := matcher.update(promise, pages))]
    # "Sent the deck and the quote" keeps two promises. "Sent it", with two open, keeps neither.
    named = [update for update in found if update.strength >= NAMED]
    if not named and (len(found) != 1 or source.kind == "file"):  # in a document, a hint is mostly chance
        found = []
    elif named:
        found = [update for update in named if not any(other.outdoes(update) for other in named)]
    settled = {update.promise.id for update in found}
    reports = _reports_in(
        memory, matcher, reported, [one for one in promises if one.id not in settled], source
    )
    return found + [
        Update(one.promise, read_deed(one.promise.value), "done" if one.is_sure else "maybe", one.fit)
        for one in reports
        if one.is_sure
        or not (found or (source.kind == "file" and (one.fit < NAMED or source.form == "mail")))
    ]


def _may_update(sentence: Sentence, made: Sequence[Fact]) -> bool:
    """Whether its grammar could bear on any promise at all: see `_Matcher.update`."""
    return (
        any(fact.predicate == PROMISE for fact in made)
        or sentence.says("cancel", "postpone")
        or any(_has_happened(sentence, clause) for clause in sentence.clauses)
    )


def _has_happened(sentence: Sentence, clause: Clause) -> bool:
    """Whether a clause tells for sure of a deed that is done, or of the state that it leaves."""
    verb, is_unreal = clause.verb, clause.negated or clause.unsure or clause.link == "infinitive"
    if is_unreal or clause.tense in ("future", "command") or _is_not_yet(sentence.words, clause):
        return False
    if verb.has("be") or clause.passive:  # "the contract is signed"
        states = [w for i, w in enumerate(clause.rest[:2]) if word_at(clause.rest, i + 1).tag != "noun"]
        return any(word.has("done") for word in states) or (clause.passive and verb.has("deliver", "done"))
    return clause.tense == "past" and not verb.has("postpone", "report", "commit", "request", "remind")


def _is_not_yet(words: list[Word], clause: Clause) -> bool:
    """Whether it is only "half written", or something waits "until it is signed"."""
    first = min(clause.words, key=lambda word: word.span)
    at = words.index(first) if first in words else 0
    is_awaited = clause.tense != "past" and any(
        word.has("awaits") for word in (first, word_at(words, at - 1))
    )
    return is_awaited or any(word.has("in_part") for word in [word_at(words, at - 1), *clause.words])


class Remark:
    """A sentence that may bear on a promise, with the people that it names."""

    def __init__(self, sentence: Sentence, page_of: PageOf) -> None:
        self.sentence, self.text = sentence, sentence.span.of(sentence.source)
        self.ids = {
            name: set(page.ids) for name in [*sentence.names, sentence.speaker] if (page := page_of(name))
        }
        self.people = [name for name in self.ids if not name.is_owner and name.seems("person")]
        self.names = frozenset(key for name in self.ids for key in keys_of(name.text))
        self.numbered = {keys_of(noun) for noun, _ in _NUMBERED.findall(self.text.casefold())} - {()}
        self.numbers = re.findall(r"\d+", self.text)

    def agreement(self, promise: Fact, deed: Deed, clauses: Sequence[Clause]) -> Agreement:
        """How well the people of these clauses play the parts that the promise gives them."""
        return Roles(promise, deed, self.ids).agreement(clauses)

    def only_chases(self, promise: Fact) -> bool:
        """Whether it tells of a reminder about the thing, which keeps only a promise to remind."""
        return self.sentence.says("chases") and not says(promise.value, "chases", "follows_up")

    def differs_in_sum(self, promise: Fact) -> bool:
        """Whether both give sums of money and share none. A deposit of £150 is not the one of £500."""
        due, paid = (
            {one.replace(",", "") for one in _SUM.findall(text)} for text in (promise.value, self.text)
        )
        return bool(due and paid) and due.isdisjoint(paid)

    def differs_in_number(self, promise: Fact) -> bool:
        """Whether they give one noun different numbers, as with invoice 2041 and invoice 2042.

        A number after "by" or "for" is a day or a quantity, and is ignored.
        """
        promised = _NUMBERED.findall(promise.value.casefold()) if self.numbered else ()
        return any(keys_of(noun) in self.numbered and number not in self.numbers for noun, number in promised)


class _Matcher(Remark):
    """Compares a sentence with promises by its grammar."""

    def __init__(self, sentence: Sentence, page_of: PageOf, made: Sequence[Fact], ticks: bool) -> None:
        super().__init__(sentence, page_of)
        self.made, self.ticks, self.keys = made, ticks, set(keys_of(self.text))

    def may_concern(self, promise: Fact) -> bool:
        if self.differs_in_number(promise):
            return False
        if not self.people:
            return not self.keys.isdisjoint(keys_of(promise.value))
        return any(self.ids[name] & {promise.subject, promise.object, *promise.about} for name in self.people)

    def update(self, promise: Fact, pages: Mapping[str, Page]) -> Update | None:
        parties = [pages[id] for id in (promise.subject, promise.object) if id in pages]
        deed = read_deed(promise.value, self.names.union(*(keys_of(page.title) for page in parties)))
        if not (strength := self.overlap(deed)):
            return None
        if self.ticks and strength >= NAMED:
            return Update(promise, deed, "done", strength)
        if again := next((new for new in self.made if self.restates(new, promise, deed, strength)), None):
            return Update(promise, deed, "moved", strength, again.when or promise.when, again)
        if self.sentence.says("cancel") and (strength >= NAMED or len(self.people) == 1):
            return Update(promise, deed, "dropped", strength)
        is_kept = any(self.fulfils(clause, promise, deed, strength) for clause in self.sentence.clauses)
        if is_kept and not (self.differs_in_sum(promise) or self.only_chases(promise)):
            return Update(promise, deed, "maybe" if len(self.sentence.words) > RAMBLING else "done", strength)
        due = self.new_date() if self.sentence.says("postpone") else None
        return Update(promise, deed, "moved", strength, due) if due else None

    def overlap(self, deed: Deed) -> float:
        shared = deed.keys & self.keys
        beyond_verb = shared - ({deed.verb} - set(deed.thing))
        names_thing = bool(
            set(deed.thing[-1:]) & shared or (beyond_verb and 2 * len(shared) > len(deed.keys))
        )
        nouns = (
            word
            for word in self.sentence.words
            if word.tag == "noun" and word.has("deed_noun") and self.people
        )
        # "made the intro"
        names_thing = names_thing or any(keys_of(word.text) == (deed.verb,) for word in nouns)
        if names_thing or (shared and not deed.thing and self.people):  # the last: "call Ana", "called Ana"
            return NAMED + len(shared) / len(deed.keys) + bool(self.people)
        language = self.sentence.language
        is_debt = any(
            key[0].isdigit() or key in _MONEY or "money_unit" in language.classes(key[-1])
            for key in deed.keys
        )
        points_back = self.sentence.says("leans_back", "more_time") or (
            is_debt and self.sentence.says("repay")
        )
        return HINTED if self.people and (beyond_verb or points_back) else 0

    def restates(self, new: Fact, promise: Fact, deed: Deed, strength: float) -> bool:
        other_creditor = new.object and promise.object and new.object != promise.object
        now, before = set(new.about) - {OWNER}, set(promise.about) - {OWNER}
        is_of_others = now and before and now.isdisjoint(before)
        if new.predicate != PROMISE or new.subject != promise.subject or other_creditor or is_of_others:
            return False
        old_thing, new_thing = set(deed.thing), set(read_deed(new.value, self.names).thing)
        if not new_thing and old_thing:  # "I'll send it on Monday"
            return new.when is not None
        return strength >= NAMED and (new_thing <= old_thing or old_thing <= new_thing)

    def fulfils(self, clause: Clause, promise: Fact, deed: Deed, strength: float) -> bool:
        verb = clause.verb
        if (
            not _has_happened(self.sentence, clause)
            or self.agreement(promise, deed, [clause]) < Agreement.FULL
        ):
            return False
        if verb.has("be") or clause.passive:
            return strength >= NAMED
        doers = {id for name in clause.doers for id in self.ids.get(name, ())}
        if promise.subject in doers:
            only_prepares = verb.has("prepare") and deed.hands_over  # drafting a contract isn't sending it
            # Buying bins isn't this week's putting them out.
            is_an_errand = verb.has("deliver") and (not promise.repeats or verb.has("hand_over"))
            completes = (is_an_errand or verb.has("done", "arrive", "finish")) and not only_prepares
            return completes or keys_of(verb.text)[:1] == (deed.verb,)
        if promise.object in doers:
            return verb.has("receive")
        happens = verb.has("arrive", "done", "hand_over", "receive") or keys_of(verb.text)[:1] == (deed.verb,)
        is_clear = strength >= NAMED or self.sentence.says("repay")
        return not doers and is_clear and happens  # "the contract came", "passport renewed"

    def new_date(self) -> When | None:
        words = self.sentence.words
        dates = (
            w.date for i, w in enumerate(words) if not word_at(words, i - 1).has("from", "of", "negation")
        )
        return max((date.read("future") for date in dates if date), default=None)


class Report(NamedTuple):
    """A promise that a phrase says is kept. Unless that is sure, the owner is asked."""

    promise: Fact
    fit: float
    is_sure: bool


class _Reported(NamedTuple):
    """A phrase that may tell of something done, and the chance that it does."""

    words: str
    clauses: list[Clause]
    done: float


def _reported_in(sentence: Sentence, source: Source) -> Iterator[_Reported]:
    text, start = sentence.span.of(sentence.source), sentence.span.start
    for phrase in phrases_of(text):
        words, done = phrase.span.of(text), phrase.chances["done"]
        is_likely = not says(words, "future") if source.kind == "forward" else done >= REPORTED
        if is_likely and not says(words, "negation", "in_part"):
            span = Span(start + phrase.span.start, start + phrase.span.end)
            yield _Reported(words, [one for one in sentence.clauses if span.overlaps(one.verb.span)], done)


def _reports_in(
    memory: Memory,
    remark: Remark,
    reported: Sequence[_Reported],
    promises: Sequence[Fact],
    source: Source,
) -> list[Report]:
    """The promises that the remark surely keeps, or else the one that it may."""
    found: dict[str, Report] = {}
    for words, clauses, done in reported:
        notes = memory.get_many(Source, {one.source for one in promises})
        fits = [(one, _fit(remark, words, one, notes.get(one.source))) for one in promises]
        fits = [(one, _by_roles(remark, clauses, one, fit)) for one, fit in fits if fit]
        fits = [
            (one, fit) for one, fit in fits if fit > (0 if done >= REPORTED else _least_in_a_forward(one))
        ]
        fits.sort(key=lambda pair: -pair[1])
        for promise, fit in fits[:2]:
            own = _shared(remark, words, promise)
            rivals = (other for other, its_fit in fits if other is not promise and its_fit >= min(fit, NAMED))
            stands_out = all(own - _shared(remark, words, other) for other in rivals)
            if fit >= NAMED and done >= SURELY_REPORTED and stands_out and source.kind == "note":
                found[promise.id] = Report(promise, fit, is_sure=True)
            elif promise is fits[0][0] and not promise.repeats:  # that stays open whatever the answer
                found.setdefault(promise.id, Report(promise, fit, is_sure=False))
    return [one for one in found.values() if one.is_sure] or list(found.values())[:1]


def _by_roles(remark: Remark, clauses: Sequence[Clause], promise: Fact, fit: float) -> float:
    """Lowers the fit of a phrase whose people play other parts: to a hint, or to nothing."""
    agreement = remark.agreement(promise, read_deed(promise.value, remark.names), clauses)
    return {Agreement.FULL: fit, Agreement.DOUBTFUL: min(fit, HINTED), Agreement.NONE: 0}[agreement]


def _least_in_a_forward(promise: Fact) -> float:
    """Any message from somebody may keep their promise to reply. For another it must name something."""
    return 0 if says(promise.value, "follows_up") else HINTED / 2


def _shared(remark: Remark, words: str, promise: Fact) -> frozenset[str]:
    """The keys that the words have of what a promise is for, as against its verb and its people."""
    deed = read_deed(promise.value, remark.names)
    return (deed.keys - ({deed.verb} - set(deed.thing))) & set(keys_of(words))


def _only_says_done(words: str, deed: Deed) -> bool:
    """Whether the words add nothing to the deed's own but that it is done: "bins done"."""
    return all(says(one, "done") or deed.keys.issuperset(keys_of(one)) for one in re.findall(r"\w+", words))


def _fit(remark: Remark, words: str, promise: Fact, note: Source | None) -> float:
    """How well a phrase points at a promise: NAMED or more for its thing, less for a hint, else 0."""
    parties, speaker = {promise.subject, promise.object} - {"", OWNER}, remark.sentence.speaker
    named = {id for name in remark.people for id in remark.ids[name]}
    is_theirs = bool(named & {*parties, *promise.about})
    differs = remark.differs_in_number(promise) or remark.differs_in_sum(promise)
    if differs or remark.only_chases(promise) or (named and parties and not is_theirs):
        return 0
    if not speaker.is_owner and promise.subject not in remark.ids.get(speaker, ()):
        return 0  # somebody's message can only keep a promise of theirs
    deed, shared, keys = (
        read_deed(promise.value, remark.names),
        _shared(remark, words, promise),
        keys_of(words),
    )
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
    is_near = bool(shared or set(keys_of(context_of(promise, note))) & set(keys))
    # That a message comes from them is no hint by itself, unless they promised to be in touch.
    is_enough = speaker.is_owner or deed.verb in keys or says(promise.value, "follows_up")
    if not (is_near or named.difference(() if is_enough else remark.ids.get(speaker, ())) & parties):
        return 0
    return HINTED * (is_near + (deed.verb in keys) / 2 + bool(named & parties) / 4) / 2


def closed_loops(
    brain: Brain, mail: Source, sender: Page, told: Sequence[Fact], promises: Sequence[Fact]
) -> Iterator[Fact]:
    """Updates for the requests that a mail replies to, and the promises that it keeps or acknowledges.

    `told` are the facts of its own sentences.
    """
    origins = brain.memory.get_many(Source, {one.source for one in promises})
    for promise in (one for one in promises if told and one.source in origins):
        in_thread, is_theirs = origins[promise.source].page == mail.page, promise.subject in sender.ids
        if (
            in_thread
            and is_theirs
            and origins[promise.source].author != mail.author
            and says(promise.quote, "asks_a_favour")
        ):
            sentence: Fact | None = told[0]
        elif is_theirs or promise.object in sender.ids:
            concerns = in_thread or {promise.subject, promise.object} <= {*mail.meant.values(), OWNER}
            sentence = next(
                (one for one in told if concerns and _hands_over(one.quote, promise, is_theirs)), None
            )
        else:
            continue
        if sentence:
            about = tuple(dict.fromkeys([*sentence.about, *promise.about]))[:MAX_ABOUT]
            yield sentence_fact(mail, sentence.span).but(target=promise.id, value="done", about=about)


def _hands_over(sentence: str, promise: Fact, by_the_debtor: bool) -> bool:
    """Whether a sentence says that the promised thing is enclosed, or has come."""
    deed = read_deed(promise.value)
    shared = (deed.keys - {deed.verb}) & set(keys_of(sentence))
    names_it = bool(set(deed.thing[-1:]) & shared) or len(shared) > 1
    return (
        names_it
        and says(sentence, "encloses" if by_the_debtor else "acknowledges")
        and not says(sentence, "future", "negation")
    )
