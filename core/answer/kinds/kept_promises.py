"""Questions about what has been done: "what have I finished this week?", "what's done?"."""

from functools import partial

from core.answer.answer import Answer
from core.answer.citations import Citations
from core.answer.inquiry import Inquiry
from core.answer.kinds.promise_lists import LISTED, Promise, as_they_stand
from core.language.questions.question import Question
from core.language.voice import clipped
from core.memory.records import PROMISE, Fact

SEARCHED = 500  # the newest promises by one person, and as many to them


def asks_what_is_done(question: Question) -> bool:
    """Whether it asks about what is finished, and not about what isn't yet or has to be."""
    is_undone = question.says("negation", "modal", "obligation", "infinitive", "still", "unfinished")
    return question.says("finished") and not (is_undone or question.says("promises"))


def answer_kept(inquiry: Inquiry) -> Answer | None:
    """Lists the promises that were kept, the latest first, each with the note that kept it.

    Gives None for a question about one matter, which a note answers better: "is the rent done?".
    """
    question, voice, memory = inquiry.question, inquiry.voice, inquiry.brain.memory
    is_of_one_matter = inquiry.topic("finished", "promise_talk", "showing") or question.says(
        "stands_for_thing"
    )
    if is_of_one_matter or inquiry.unknown or question.wants:
        return None
    citations, kept = Citations(memory, voice), _kept(inquiry)
    if not kept:
        if inquiry.pages or not (count := memory.count_open()):
            return None  # a note may tell of work that was never a promise
        none = voice("nothing_done_then" if question.days else "nothing_done", count=count)
        return citations.answer("ask", [none])
    lines = [
        f"• {voice.date(update.day)}: {_wording(inquiry, one)} {citations.mark(one.fact, update)}"
        for one, update in kept[:LISTED]
    ]
    more = [voice("more", count=len(kept) - LISTED)] if kept[LISTED:] else []
    commitments = {one.fact.id: one.commitment for one, _ in kept}
    return citations.answer(
        "ask",
        [voice("done_list"), *lines, *more],
        about=inquiry.pages,
        commitments=list(commitments.values()),
    )


def _kept(inquiry: Inquiry) -> list[tuple[Promise, Fact]]:
    """The promises asked about, each with the update that last kept it in the days asked about."""
    question, memory = inquiry.question, inquiry.brain.memory
    pages = inquiry.pages or list(memory.pages([inquiry.asker]).values())
    lists = memory.together(
        *(
            partial(read, page, PROMISE, SEARCHED)
            for page in pages
            for read in (memory.outgoing, memory.incoming)
        )
    )
    updated = {fact.id: fact for facts in lists for fact in facts if fact.updated}
    doers = [name for one in question.sentences for clause in one.clauses for name in clause.doers]
    debtors = {page.id for name in doers for page in inquiry.named.get(name, ())}
    debtors = {inquiry.asker} if question.asks_of_self else debtors
    found = []
    for one in as_they_stand(memory, list(updated.values())):
        if (one.status == "done" or one.fact.repeats) and not (
            debtors and debtors.isdisjoint(one.debtor.ids)
        ):
            updates = (update for update in memory.updates_of(one.fact.id) if update.value == "done")
            in_time = (
                each for each in updates if not question.days or question.days.meets(each.day, each.day)
            )
            found += [(one, latest)] if (latest := next(in_time, None)) else []
    return sorted(found, key=lambda pair: pair[1].said, reverse=True)


def _wording(inquiry: Inquiry, promise: Promise) -> str:
    what = clipped(promise.wording(inquiry.asker), 140)
    if inquiry.asker not in promise.debtor.ids:
        return inquiry.voice("will_do", name=promise.debtor.title, what=what)
    other = promise.creditor
    is_unnamed = other and other.title.split()[0] not in what
    return inquiry.voice("done_for", what=what, name=other.title) if other and is_unnamed else what
