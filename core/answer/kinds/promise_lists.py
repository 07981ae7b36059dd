"""Promises as they stand now, and questions about them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from functools import partial
from itertools import pairwise
from typing import Literal

from core.answer.answer import Answer
from core.answer.citations import Citations
from core.answer.inquiry import Inquiry
from core.facts.claims import context_of
from core.facts.promise_wording import worded_for
from core.language.questions.question import Question
from core.language.voice import Voice, clipped
from core.language.words.dictionary import is_a_noun
from core.language.words.lexicon import says
from core.language.words.terms import telling_terms, terms
from core.language.words.units import phrases
from core.memory.records import OWNER, PROMISE, Fact, Page, Source
from core.memory.repository import Memory
from core.replies import Commitment
from core.values import LAST_DAY, Repeat

Status = Literal["open", "done", "dropped"]

LISTED, CONTEXT = 20, 60  # promises, and the characters of a note that say what one is about
PLAINLY = 0.7  # the chance that a question asks for to-dos, above which its odd words are passed over


@dataclass(frozen=True, slots=True)
class Promise:
    """A promise with its later updates applied: who owes whom, by when, and whether it is still open."""

    fact: Fact
    debtor: Page
    creditor: Page | None
    due: date | None
    status: Status
    moved_by: Fact | None
    maybe_done: bool  # a later note may have kept it
    memory: Memory = field(compare=False, repr=False)  # its source is read only if it is worded

    @property
    def commitment(self) -> Commitment:
        return Commitment(
            id=self.fact.id,
            debtor=self.debtor.slug,
            creditor=self.creditor.slug if self.creditor else None,
            text=self.fact.value,
            due=self.due,
            status=self.status,
        )

    @property
    def facts(self) -> list[Fact]:
        return [self.fact, *([self.moved_by] if self.moved_by else [])]

    def wording(self, me: str = OWNER) -> str:
        """Words what was promised for the reader whose page id is `me`: their "me" becomes "you"."""
        return worded_for(self.memory, self.fact, self.debtor, self.creditor, me)

    def line(self, voice: Voice, today: date, me: str, context: str = "") -> str:
        """Words the promise for the reader whose page id is `me`, with its due date."""
        what, other = clipped(self.wording(me), 140), self.creditor
        if me in self.debtor.ids:
            said = voice("i_owe", name=other.title, what=what) if other else voice("to_do", what=what)
        else:
            kind = "will_do" if not other else "owes_me" if me in other.ids else "owes"
            said = voice(kind, name=self.debtor.title, other=other and other.title, what=what)
        said += voice("in_context", words=context) if context else ""
        if self.fact.repeats:
            said += _how_often(self.fact.repeats, voice)
        elif self.due:
            said += voice("overdue" if self.due < today else "due", date=voice.date(self.due))
        return said + (voice("maybe_done") if self.maybe_done else "")


def _how_often(repeats: Repeat, voice: Voice) -> str:
    if not repeats.weekdays:
        return voice("every_month_end" if repeats.day == LAST_DAY else "every_month", day=repeats.day)
    names = [voice("weekday_names").split()[one] for one in repeats.weekdays]
    return voice("every_day") if len(names) == 7 else voice("every_weekday", days=voice.listed(names))


def as_they_stand(memory: Memory, facts: Sequence[Fact]) -> list[Promise]:
    """Gives the promises among the facts with their updates applied, the soonest due first."""
    facts = [fact for fact in facts if fact.predicate == PROMISE and not fact.hidden_by]
    pages = memory.pages(id for fact in facts for id in (fact.subject, fact.object))
    memory.expect(Source, (fact.source for fact in facts[:LISTED]))
    memory.read_ahead(*(partial(memory.updates_of, fact.id) for fact in facts if fact.updated))
    promises = [_standing(memory, fact, pages) for fact in facts if fact.subject in pages]
    return sorted(
        promises, key=lambda promise: (promise.due or date.max, promise.fact.said, promise.fact.span)
    )


def _standing(memory: Memory, fact: Fact, pages: dict[str, Page]) -> Promise:
    updates = memory.updates_of(fact.id) if fact.updated else []
    updates.sort(key=lambda one: (one.said, one.value != "maybe"))
    moved = next((one for one in reversed(updates) if one.value == "moved" and one.when), None)
    when = (moved or fact).when
    outcomes = [one.value for one in updates]
    status: Status = "open" if not fact.settled else "dropped" if "dropped" in outcomes[-1:] else "done"
    maybe_done = status == "open" and outcomes[-1:] == ["maybe"]
    return Promise(
        fact,
        pages[fact.subject],
        pages.get(fact.object),
        when.last if when else None,
        status,
        moved,
        maybe_done,
        memory,
    )


def open_with(memory: Memory, pages: Sequence[Page]) -> list[Promise]:
    """Gives the open promises that involve any of the pages, or all of them if no page is given."""
    lists = [memory.open_promises(page) for page in pages] or [memory.open_promises()]
    return as_they_stand(memory, list({fact.id: fact for facts in lists for fact in facts}.values()))


def due_by(memory: Memory, day: date) -> list[Promise]:
    """Gives the open promises that are due on that day or before it, the soonest due first."""
    return [one for one in as_they_stand(memory, memory.open_by(day)) if one.due and one.due <= day]


def promise_lines(
    inquiry: Inquiry,
    citations: Citations,
    promises: Sequence[Promise],
    limit: int = LISTED,
    numbered: bool = False,
) -> list[str]:
    voice, shown, lines = inquiry.voice, promises[:limit], []
    sources = inquiry.brain.memory.get_many(Source, {one.fact.source for one in shown})
    for number, one in enumerate(shown, 1):
        context = clipped(context_of(one.fact, sources.get(one.fact.source)), CONTEXT)
        context = "" if says(context, "promising") else context  # that is another promise
        line = one.line(voice, inquiry.today, inquiry.asker, context)
        lines.append(f"{f'{number}.' if numbered else '•'} {line} {citations.mark(*one.facts)}")
    return lines + ([voice("more", count=len(promises) - limit)] if promises[limit:] else [])


def numbered_list(inquiry: Inquiry, promises: Sequence[Promise], heading: Sequence[str] = ()) -> Answer:
    """Lists promises by number, for "done 2" to refer to. Those that may be done already come last."""
    promises = sorted(promises, key=lambda one: one.maybe_done)
    parties = (page for one in promises for page in (one.debtor, one.creditor) if page)
    others = list({page.id: page for page in parties if inquiry.asker not in page.ids}.values())
    citations = Citations(inquiry.brain.memory, inquiry.voice)
    answer = citations.answer(
        "ask",
        [*heading, *promise_lines(inquiry, citations, promises, numbered=True)],
        about=inquiry.pages or others[:1],
        entities=others if inquiry.question.wants == "person" else [],
        commitments=[one.commitment for one in promises],
    )
    return replace(answer, listed=[one.fact.id for one in promises[:LISTED]])


def answer_promises(inquiry: Inquiry) -> Answer | None:
    """Lists the promises that a question asks for.

    Gives None where it only sounded like one about promises: "what is open on Sundays?".
    """
    if (promises := _asked_for(inquiry)) is None:
        return None
    return numbered_list(inquiry, promises, [] if promises else [_none_fit(inquiry)])


def _none_fit(inquiry: Inquiry) -> str:
    """Words the reply when no promise fits the question, and says how many others are open."""
    question, voice = inquiry.question, inquiry.voice
    memory, debtor = inquiry.brain.memory, _debtor_asked_about(question)
    others = open_with(memory, inquiry.pages) if inquiry.pages or debtor != "either" else []
    if not (count := len(others) if inquiry.pages else memory.count_open()):
        return (
            voice("nothing_open_with", name=inquiry.pages[0].title)
            if inquiry.pages
            else voice("nothing_open")
        )
    if debtor != "either" and not any(_is_owed_by(inquiry, one, debtor) for one in others):
        none = voice("nothing_i_owe" if debtor == "me" else "nothing_owed_me")
    elif question.date and not question.says("overdue"):
        period = voice.period(question.date.read("future"))
        none = voice(
            "nothing_due", period=voice("up_to", last=period) if question.date.from_today else period
        )
    else:
        none = voice("nothing_overdue")
    whom = f"{inquiry.pages[0].title}: " if inquiry.pages else ""
    return f"{whom}{none}{voice('space')}{voice('others_open', count=count)}"


def _asked_for(inquiry: Inquiry) -> list[Promise] | None:
    question, debtor = inquiry.question, _debtor_asked_about(inquiry.question)
    memory, is_late = inquiry.brain.memory, question.says("overdue") and not inquiry.pages
    promises = due_by(memory, inquiry.today) if is_late else open_with(memory, inquiry.pages)
    promises = [one for one in promises if _is_owed_by(inquiry, one, debtor)]
    is_plainly_asked = inquiry.wants("todos", PLAINLY) or question.says("the_to_dos")
    in_time = [one for one in promises if _is_in_time(inquiry, one)]
    promises = (
        in_time
        if in_time or question.says("deadline_word", "overdue") or not question.says("own_list")
        else promises
    )
    topic = [
        word.text for word in inquiry.topic("promises", "promise_talk", "deliver", "deadline_word", "waiting")
    ]
    if wanted := set(telling_terms(" ".join([*topic, *(name.text for name in inquiry.unknown)]))):
        sources = memory.get_many(Source, {one.fact.source for one in promises})
        texts = (f"{one.fact.quote} {context_of(one.fact, sources.get(one.fact.source))}" for one in promises)
        overlap = [sum(len(term) > 1 for term in wanted.intersection(terms(text))) for text in texts]
        fitting = [one for one, count in zip(promises, overlap, strict=True) if count == max(overlap) > 0]
        things = [
            word for word in topic if is_a_noun(word) and not question.says("promises", "deadline_word")
        ]
        focus = [word.text for word in question.words if word.text in things and question.is_focus(word)]
        things = focus[:1] or things  # "what tablets is Dad on?" is not about every chore for Dad
        if things and set(terms(" ".join(things))).isdisjoint(
            terms(" ".join(one.fact.quote for one in fitting))
        ):
            return None  # it only sounded like a request for to-dos
        if fitting or inquiry.unknown or not is_plainly_asked:
            return fitting or None
    if (
        not inquiry.pages
        and question.says("leans_back")
        and (shown := [p for p in promises if p.fact.id in inquiry.shown])
    ):
        return shown
    return promises if question.says("promises") or is_plainly_asked else None


def _is_owed_by(inquiry: Inquiry, promise: Promise, debtor: str) -> bool:
    mine = inquiry.asker in promise.debtor.ids
    if debtor == "other":
        is_to_another = promise.creditor and inquiry.asker not in promise.creditor.ids
        if is_to_another and inquiry.question.is_about_asker and promise.creditor not in inquiry.pages:
            return False
        return promise.debtor in inquiry.people if inquiry.people else not mine
    return mine or debtor == "either"


def _debtor_asked_about(question: Question) -> Literal["me", "other", "either"]:
    """Tells whose promises are asked about. Whoever stands last before "owe" or "promise" owes."""
    owes_all = any(
        one.has("owe") and after.has("both_ways") and after.norm != "each"
        for one, after in pairwise(question.words)
    )
    if question.says("both_ways", "following_up") and not owes_all:  # "what do I owe everyone?"
        return "either"
    if question.says("waiting"):
        return "me" if question.says("waiting_on_me") else "other"
    verbs = list(phrases(question.language, question.words, "owing"))
    helpers = [one for one in verbs[:-1] if len(one) == 1 and question.words[one.start].has("have")]
    verb = next((one for one in verbs if one not in helpers), None)
    for word in reversed(question.words[: verb.start] if verb else []):
        if word.has("speaker"):
            return "me"
        if word.refers or word.has("any_person", "plural"):
            return "either" if word.has("speakers") else "other"
    return "me" if question.says("own_list") and not question.says("company") else "either"


def _is_in_time(inquiry: Inquiry, promise: Promise) -> bool:
    question, due = inquiry.question, promise.due
    if question.says("overdue"):
        return due is not None and due < inquiry.today
    if not question.date or question.is_past:
        return True
    if promise.fact.repeats:
        first, last = question.date.days("future")
        return any(
            promise.fact.repeats.falls_on(first + timedelta(n))
            for n in range(min((last - first).days, 31) + 1)
        )
    first, last = question.date.days("future")
    if due is None:  # it can be done today, but it isn't on any later day
        return not question.says("deadline_word") and (first <= inquiry.today or question.says("own_list"))
    return due <= last and (due >= first or first <= inquiry.today or question.says("by_date"))
