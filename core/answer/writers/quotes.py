"""The writer that needs no model: it answers with the person's own notes, or shows the nearest."""

from collections.abc import Sequence
from dataclasses import replace

from core.answer.answer import Answer
from core.answer.citations import SOURCE_LINE, Citations
from core.answer.gaps import ambiguity
from core.answer.inquiry import Inquiry, Named
from core.answer.kinds.promise_lists import as_they_stand
from core.answer.relevance.chances import SURE
from core.answer.relevance.later_notes import reply_to, updates_of
from core.answer.relevance.misfits import NO_ATTRIBUTE, ONLY_A_DEADLINE
from core.answer.relevance.scores import Scored
from core.answer.statements import statement, statements_of
from core.answer.writers.attribution import dated_line, excerpt, length_of, lines_of, whole_list
from core.facts.truth import outdated
from core.language.words.lexicon import says
from core.language.words.terms import terms
from core.language.words.units import Word
from core.memory.records import Page
from core.replies import Gap

ALSO = 0.8  # a further note must come this near the best one's chance
RIVAL = 0.15  # or have this chance, and every word of the question
NEAR = 0.07  # the chance that makes a note worth showing; less will do if it is on somebody named
SHOWN = 3
ROOM, NOTE, SHORTER = 620, 300, 190  # characters: in all, for the note that answers, and for any other


def quoted_answer(
    inquiry: Inquiry, scored: Sequence[Scored], named: Named, topic: Sequence[Word]
) -> Answer | None:
    """Answers with the best notes, the latest word first. Gives None if none is likely enough."""
    if not (sure := _current(inquiry, [one for one in scored if one.chance >= SURE])):
        return None
    best, memory = sure[0], inquiry.brain.memory
    rivals = _current(inquiry, [best, *(one for one in scored if one is not best and one.chance >= RIVAL)])
    updates = sorted(
        updates_of(inquiry, best, scored)[:2], key=lambda one: one.note.source.said, reverse=True
    )
    for one in updates:
        inquiry.trace.add("A later note on the same matter", one.key.fact.quote)
    chosen = _distinct([*updates, best, *(one for one in rivals if _adds_to(best, one))])[:SHOWN]
    if not (best.key.turn or inquiry.question.says("earlier")):
        chosen.sort(key=lambda one: one.note.source.said, reverse=True)
    asked, citations = (
        frozenset(term for word in topic for term in terms(word.text)),
        Citations(memory, inquiry.voice),
    )
    lines = [] if updates else whole_list(inquiry, best.key, asked, citations)
    shown = [best] if lines else _write(inquiry, citations, lines, chosen, updates)
    gaps = _doubts(inquiry, shown, named, asked)
    promises = as_they_stand(memory, [fact for one in shown for fact in one.key.facts])
    for promise in promises[:1]:
        lines += [
            citations.quoted(one)
            for one in memory.updates_of(promise.fact.id)[:1]
            if not citations.has_shown(one)
        ]
        if inquiry.question.is_past and inquiry.question.is_yes_or_no and promise.status == "open":
            lines.append(inquiry.voice("still_open"))  # "did I send it?"
    others = _others(inquiry, shown, named)
    answer = citations.answer(
        "ask",
        lines,
        about=[*inquiry.pages, *others],
        entities=_of_the_wanted_type(inquiry, others),
        commitments=[one.commitment for one in promises],
        gaps=gaps,
    )
    return replace(answer, negated=statement(inquiry, shown[0].key.fact).negated)


def with_the_nearest(inquiry: Inquiry, unknown: Answer, scored: Sequence[Scored]) -> Answer:
    """Adds to an "I don't know" the nearest notes on what was asked about. It stays marked as not found."""
    on_the_subject = (one for one in scored if _is_on_the_subject(one))
    if not (near := _distinct(list(on_the_subject))[:SHOWN]):
        return unknown
    if updates := [*updates_of(inquiry, near[0], scored)[:1], *reply_to(inquiry, near[0])]:
        near = _distinct([*updates, *near])[:SHOWN]
    citations, voice, room = Citations(inquiry.brain.memory, inquiry.voice), inquiry.voice, ROOM
    lines = [voice("not_sure")]
    for one in near:
        sentences = excerpt(one.note, one.own, SHORTER)
        if (room := room - length_of(sentences) - SOURCE_LINE - 20) > 0 or not lines[1:]:
            lines.append(dated_line(inquiry, citations, sentences, one.key, SHORTER))
    answer = citations.answer("ask", lines, about=inquiry.pages[:1])
    return replace(answer, found=False, gaps=unknown.gaps)


def _is_on_the_subject(one: Scored) -> bool:
    signals = one.signals
    if one.misfit == ONLY_A_DEADLINE:
        return one.cover >= 0.5
    if one.misfit == NO_ATTRIBUTE and not (signals["unnamed"] or says(one.text, "attribute")):
        has_a_figure = any(map(str.isdigit, one.text))  # "the alarm is 2580" may be its code
        return has_a_figure and one.cover > 0 and one.chance >= 2 * NEAR
    if signals["unnamed"] or one.misfit:
        return one.lacks_a_name and not one.misfit and bool(signals["words"]) and one.cover > 0.5
    least = NEAR / 3 if signals["named"] else NEAR if one.cover else 2 * NEAR
    return one.chance >= least or bool(
        signals["rarest"] == 1 and signals["words"] and (signals["named"] or not signals["lacks"])
    )


def _current(inquiry: Inquiry, scored: list[Scored]) -> list[Scored]:
    """Drops out-of-date relations, unless the question is about the past or none would be left."""
    question = inquiry.question
    if question.is_past or question.says("earlier", "ever"):
        return scored
    stale = outdated(inquiry.brain, [fact for one in scored for fact in one.key.facts], inquiry.today)
    return [one for one in scored if not all(fact.id in stale for fact in one.key.facts)] or scored


def _adds_to(best: Scored, other: Scored) -> bool:
    """Whether another note answers about as well. Beside a document's line, no other line of it does."""
    is_beside = other.note.source.id == best.note.source.id and bool(best.key.headings)
    has_the_words = bool(other.key.turn) or other.cover >= best.cover
    has_them_all = other.cover == 1 and not (other.key.turn or other.misfit or other.signals["no_value"])
    is_as_likely = other.chance >= max(SURE, ALSO * best.chance)
    return (is_as_likely or has_them_all) and has_the_words and not is_beside


def _distinct(scored: Sequence[Scored]) -> list[Scored]:
    """Keeps one of the notes that have the same words."""
    found: dict[frozenset[str], Scored] = {}
    for one in scored:
        found.setdefault(frozenset(one.note.terms), one)
    return list(found.values())


def _write(
    inquiry: Inquiry,
    citations: Citations,
    lines: list[str],
    chosen: Sequence[Scored],
    updates: Sequence[Scored],
) -> list[Scored]:
    """Adds lines for as many notes as fit, and gives those.

    After a sure update the rest is history. With one that is only likely, each note has its date.
    """
    shown, room = list[Scored](), ROOM
    for one in chosen:
        limit = SHORTER if shown else NOTE
        sentences = excerpt(one.note, one.own, limit)
        room -= length_of(sentences) + SOURCE_LINE + 20 * bool(shown)
        if shown and room < 0:
            break
        if updates and all(update.chance < SURE for update in updates):
            lines.append(dated_line(inquiry, citations, sentences, one.key, ROOM))
        elif shown and updates:
            lines.append(dated_line(inquiry, citations, sentences, one.key, ROOM, "earlier_note"))
        else:
            lines += lines_of(inquiry, citations, sentences, one.key, ROOM)
        shown.append(one)
    return shown


def _doubts(inquiry: Inquiry, shown: Sequence[Scored], named: Named, asked: frozenset[str]) -> list[Gap]:
    """Warns if the notes disagree with no word of a change, are hearsay, or are about namesakes."""
    voice, said = inquiry.voice, statements_of(inquiry, [one.key.fact for one in shown])
    newest, gaps = max(said, key=lambda one: one.fact.said), []
    is_retold = shown[0].key.turn and inquiry.question.is_past  # two camping trips are no contradiction
    if not (is_retold or newest.announces_change) and any(newest.clashes_with(one, asked) for one in said):
        gaps.append(Gap(kind="contradiction", text=voice("disagree")))
    if said[0].unsure:
        gaps.append(Gap(kind="unsourced", text=voice("hearsay")))
    for options in named.values():
        if len({page.id for page in options for one in shown if page.id in one.key.about}) > 1:
            gaps.append(ambiguity(inquiry.brain.memory, voice, options))
    return gaps


def _others(inquiry: Inquiry, shown: Sequence[Scored], named: Named) -> list[Page]:
    """The pages that the answering sentences bring in, beyond those that the question named."""
    asked = {page.id for options in named.values() for page in options} | {inquiry.asker}
    about = inquiry.brain.memory.pages(id for one in shown for id in one.key.fact.about).values()
    return list({page.id: page for page in about if page.id not in asked}.values())


def _of_the_wanted_type(inquiry: Inquiry, pages: Sequence[Page]) -> list[Page]:
    wants = inquiry.question.wants
    second_best = "company" if wants in ("person", "place") else ""  # "who insures us?"
    return [page for page in pages if page.type == wants] or [
        page for page in pages if page.type == second_best
    ]
