"""Which open promises a sentence is compared with, and which of them it keeps, drops or moves."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from core.capture.promises.remark import HINTED, NAMED, PageOf, Remark, is_a_debt, only_prepares
from core.capture.promises.roles import Agreement
from core.capture.promises.terse_reports import reported_in, reports_in
from core.facts.pages import MAX_ABOUT
from core.language.grammar.clauses import Clause
from core.language.grammar.parser import Sentence
from core.language.requests.instructions import ticks_off
from core.language.requests.segments import Phrasing
from core.language.statements.promises import gives_time
from core.language.text.sentences import sentences
from core.language.words.lexicon import says
from core.language.words.terms import Deed, keys_of, read_deed, terms
from core.language.words.units import word_at
from core.memory.records import OWNER, PROMISE, Fact, Outcome, Page, Source
from core.memory.repository import Memory
from core.values import When

PARTIES = 6  # the people in a note whose promises it is compared with
COMPARED = 30  # open promises: the newest, and the newest with each of those people
LIKEST = 15  # and for each sentence, the likest in wording
RAMBLING = 40  # words; in a longer sentence, as dictation gives, a verb and a thing may meet by chance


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
    wordings = [_telling(span.of(source.text)) for span in sentences(source.visible)[:COMPARED]]
    alike = memory.each(partial(memory.open_like, limit=LIKEST), wordings if len(newest) == COMPARED else ())
    promises = {one.id: one for one in [*updated, *theirs, *newest, *alike]}.values()
    return [
        one for one in promises if one.source != source.id and one.said <= source.said and not one.hidden_by
    ]


def _telling(sentence: str) -> str:
    """The sentence less its stop words, which tie it to no promise."""
    return " ".join(filter(terms, sentence.split()))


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
    reported = list(reported_in(sentence, source))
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
    reports = reports_in(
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
        or any(gives_time(clause) or _has_happened(sentence, clause) for clause in sentence.clauses)
    )


def _has_happened(sentence: Sentence, clause: Clause) -> bool:
    """Whether a clause tells for sure of a deed that is done, or of the state that it leaves."""
    verb, is_unreal = clause.verb, clause.negated or clause.unsure or clause.link == "infinitive"
    if is_unreal or clause.tense in ("future", "command") or _is_not_yet(sentence, clause):
        return False
    if verb.has("be") or clause.passive:  # "the contract is signed"
        states = [w for i, w in enumerate(clause.rest[:2]) if word_at(clause.rest, i + 1).tag != "noun"]
        return any(word.has("done") for word in states) or (clause.passive and verb.has("deliver", "done"))
    return clause.tense == "past" and not verb.has("postpone", "report", "commit", "request", "remind")


def _is_not_yet(sentence: Sentence, clause: Clause) -> bool:
    """Whether it is only "half written" or "some of it", or something waits "until it is signed"."""
    words, first = sentence.words, min(clause.words, key=lambda word: word.span)
    at = words.index(first) if first in words else 0
    is_awaited = clause.tense != "past" and any(
        word.has("awaits") for word in (first, word_at(words, at - 1))
    )
    is_a_share = sentence.language.at(clause.rest, bool(word_at(clause.rest, 0).refers), "in_part") > 0
    return (
        is_awaited
        or is_a_share
        or any(word.has("in_part") for word in [word_at(words, at - 1), *clause.words])
    )


class _Matcher(Remark):
    """Compares a sentence with promises by its grammar."""

    def __init__(self, sentence: Sentence, page_of: PageOf, made: Sequence[Fact], ticks: bool) -> None:
        super().__init__(sentence, page_of)
        self.made, self.ticks = made, ticks
        self.gives_time = any(map(gives_time, sentence.clauses))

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
            due = self.day_given_by(again)
            return Update(promise, deed, "moved" if due else "open", strength, due, again)
        due = self.new_date() if self.sentence.says("postpone") or self.gives_time else None
        if self.sentence.says("cancel") and (strength >= NAMED or len(self.people) == 1):
            if not self.is_only_for_now():
                return Update(promise, deed, "dropped", strength)
            return (
                Update(promise, deed, "moved", strength, due)
                if due and due.day > self.sentence.today
                else None
            )
        is_kept = any(self.fulfils(clause, promise, deed, strength) for clause in self.sentence.clauses)
        if is_kept and (verdict := self.verdict(promise, deed)) > Agreement.NONE:
            is_unsure = len(self.sentence.words) > RAMBLING or verdict < Agreement.FULL
            return Update(promise, deed, "maybe" if is_unsure else "done", strength)
        return Update(promise, deed, "moved", strength, due) if due else None

    def day_given_by(self, again: Fact) -> When | None:
        """The day for which a promise is made again. "Haven't sent it today" gives none."""
        is_ahead = again.when is not None and again.when.day > self.sentence.today
        return again.when if is_ahead or not says(again.value, "negation") else None

    def is_only_for_now(self) -> bool:
        """Whether it calls a deed off for one day, or gives it another: "can't do the fan today"."""
        clauses = self.sentence.clauses
        cant = (one for one in clauses if one.negated and any(word.norm == "can" for word in one.helpers))
        moves = (one for one in clauses if one.verb.has("reschedule"))
        return any(one.when for one in (*cant, *moves))

    def overlap(self, deed: Deed) -> float:
        shared = self.shared(deed, self.keys)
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
        points_back = (
            self.points_back(deed)
            or self.sentence.says("more_time")
            or (is_a_debt(deed) and self.sentence.says("repay"))
        )
        return HINTED if self.people and (beyond_verb or points_back or self.gives_time) else 0

    def restates(self, new: Fact, promise: Fact, deed: Deed, strength: float) -> bool:
        other_creditor = new.object and promise.object and new.object != promise.object
        now, before = set(new.about) - {OWNER}, set(promise.about) - {OWNER}
        is_of_others = now and before and now.isdisjoint(before)
        if new.predicate != PROMISE or new.subject != promise.subject or other_creditor or is_of_others:
            return False
        if deed.verb in keys_of(new.value) and says(new.value, "negation"):  # "I haven't sent the deck yet"
            return strength >= NAMED
        old_thing, new_thing = set(deed.thing), set(read_deed(new.value, self.names).thing)
        if not new_thing and old_thing:  # "I'll send it on Monday"
            return new.when is not None and (strength >= NAMED or self.points_back(deed))
        is_the_same = new_thing <= old_thing or old_thing <= new_thing
        return strength >= NAMED and is_the_same and not self.means_another_by_it(promise, deed)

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
            # Buying bins isn't this week's putting them out.
            is_an_errand = verb.has("deliver") and (not promise.repeats or verb.has("hand_over"))
            completes = (is_an_errand or verb.has("done", "arrive", "finish")) and not only_prepares(
                verb, deed
            )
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
