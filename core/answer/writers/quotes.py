"""The writer that needs no model: it answers with the person's own sentences, or finds that none answers."""

from collections.abc import Sequence
from dataclasses import replace

from core.answer.answer import Answer
from core.answer.citations import SOURCE_LINE, Citations, distinct
from core.answer.evidence import Candidate
from core.answer.gaps import ambiguity, doubts
from core.answer.inquiry import Inquiry, Named
from core.answer.kinds.promise_lists import as_they_stand
from core.answer.relevance.chances import SURE
from core.answer.relevance.scores import Scored
from core.answer.statements import Statement, statement
from core.answer.writers.attribution import is_in_a_row_quoted, length_of, lines_of, whole_list
from core.facts.claims import SHORT
from core.facts.truth import outdated
from core.language.text.outline import key_of_field
from core.language.words.lexicon import language_of, says
from core.language.words.terms import terms
from core.language.words.units import Word
from core.memory.records import Fact, Page
from core.replies import Gap

ALSO = 0.85  # a further sentence must come this near the best one's chance
COMPARED, SHOWN = 6, 3
ROOM = 480  # characters


def quoted_answer(
    inquiry: Inquiry, scored: Sequence[Scored], named: Named, topic: Sequence[Word]
) -> Answer | None:
    """Answers by quoting the best sentences, with any warnings. Gives None if none is likely enough."""
    memory = inquiry.brain.memory
    # The note that changes a value often leaves out some of the words for it.
    worth_comparing = [
        one
        for one in scored
        if one.chance >= SURE / 2 or (one.cover and says(one.candidate.wording, "change"))
    ]
    current = _current(inquiry, worth_comparing)
    if not current or current[0].chance < SURE:
        return None
    asked = frozenset(term for word in topic for term in terms(word.text))
    chosen, gaps = _reconciled(inquiry, current, asked)
    completing = [] if current[0].remark else completing_it(inquiry, chosen[0].fact, current[0].candidate)
    citations, room = Citations(memory, inquiry.voice), ROOM
    is_undisputed = chosen[0].fact is current[0].candidate.fact and not gaps
    lines = whole_list(inquiry, current[0].candidate, asked, citations) if is_undisputed else []
    facts = [] if lines else distinct([chosen[0].fact, *completing, *(one.fact for one in chosen[1:])])
    for fact in facts:
        one = next((one for one in current if one.candidate.fact is fact), None)
        if one and is_in_a_row_quoted(one.candidate, citations):
            continue
        room -= length_of(fact, one) + SOURCE_LINE
        if room >= 0 or not lines:
            lines += lines_of(inquiry, citations, fact, one, ROOM)
    shown = [one.candidate for one in current if one.candidate.fact in citations.facts]
    for options in named.values():
        if len({page.id for page in options for one in shown if page.id in one.about}) > 1:
            gaps.append(ambiguity(memory, inquiry.voice, options))
    gaps += doubts(inquiry, current[0], shown)
    promises = as_they_stand(memory, [fact for one in shown for fact in one.facts])
    if (
        inquiry.question.is_past
        and inquiry.question.is_yes_or_no
        and promises
        and promises[0].status == "open"
    ):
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
    return replace(answer, negated=chosen[0].negated)


def _current(inquiry: Inquiry, scored: list[Scored]) -> list[Scored]:
    """Drops out-of-date sentences, unless the question is about the past or none would be left."""
    question = inquiry.question
    if question.is_past or question.says("earlier", "ever"):
        return scored
    stale = outdated(inquiry.brain, [fact for one in scored for fact in one.candidate.facts], inquiry.today)
    return [one for one in scored if not all(fact.id in stale for fact in one.candidate.facts)] or scored


def _reconciled(
    inquiry: Inquiry, scored: list[Scored], asked: frozenset[str]
) -> tuple[list[Statement], list[Gap]]:
    """Picks the sentences to show, and warns if they disagree or are hearsay.

    One that announces a change replaces its older rival; others stand beside it.
    """
    first, *others = (
        statement(inquiry, fact) for fact in distinct(one.candidate.fact for one in scored[:COMPARED])
    )
    floor = max(SURE, ALSO * scored[0].chance)
    strong = {
        one.candidate.fact.quote
        for one in scored
        if one.chance >= floor and (one.remark or one.cover >= scored[0].cover)
        if not _is_beside_the_point(one, scored[0].candidate)
    }
    likely = {one.candidate.fact.quote for one in scored if one.chance >= SURE / 2}
    # People retell things loosely, and two camping trips are no contradiction.
    is_retold = scored[0].remark and inquiry.question.is_past
    rivals = [
        one for one in others if not is_retold and one.fact.quote in likely and first.clashes_with(one, asked)
    ]
    beside = (one for one in others if one.fact.quote in strong or (not is_retold and one.updates(first)))
    chosen = [first, *rivals, *(one for one in beside if one not in rivals)]
    newest, gaps = max([first, *rivals], key=lambda one: one.fact.said), []
    if rivals and not newest.announces_change:
        gaps.append(Gap(kind="contradiction", text=inquiry.voice("disagree")))
    elif rivals and not inquiry.question.says("earlier", "ever"):
        chosen = [newest]
    elif not inquiry.question.is_past:  # too unlike to be a rival, but the later word
        chosen.sort(key=lambda one: not (one.announces_change and one.fact.said > first.fact.said))
    if chosen[0].unsure:
        gaps.append(Gap(kind="unsourced", text=inquiry.voice("hearsay")))
    return chosen[:SHOWN], gaps


def _is_beside_the_point(other: Scored, best: Candidate) -> bool:
    """Whether another line of the best one's document has a different key, or lies under more headings.

    Beside a project's "Owner:", neither its "Sponsor:" nor the owners of its milestones are shown.
    """
    sentence = other.candidate
    if sentence.source.id != best.source.id or not best.headings:
        return False
    has_another_key = key_of_field(best.fact.quote) not in ("", key_of_field(sentence.fact.quote))
    return len(sentence.headings) > len(best.headings) or (has_another_key and not other.cover)


def _others(inquiry: Inquiry, shown: Sequence[Candidate], named: Named) -> list[Page]:
    """The pages that the sentences bring in, beyond those that the question named."""
    asked = {page.id for options in named.values() for page in options} | {inquiry.asker}
    about = inquiry.brain.memory.pages(id for one in shown for id in one.fact.about).values()
    return list({page.id: page for page in about if page.id not in asked}.values())


def _of_the_wanted_type(inquiry: Inquiry, pages: Sequence[Page]) -> list[Page]:
    wants = inquiry.question.wants
    second_best = "company" if wants in ("person", "place") else ""  # "who insures us?"
    return [page for page in pages if page.type == wants] or [
        page for page in pages if page.type == second_best
    ]


def completing_it(inquiry: Inquiry, fact: Fact, best: Candidate) -> list[Fact]:
    """Gives one more sentence where the best needs it: a promise's latest update, or a neighbour.

    A neighbour is added if the best lacks the reason that was asked for, or only echoes the question.
    """
    memory = inquiry.brain.memory
    if fact.updated:
        return memory.updates_of(fact.id)[:1]
    lacks_a_reason = inquiry.question.wants == "reason" and not says(fact.quote, "because")
    is_an_echo = best.fact is fact and _only_echoes(inquiry, best)
    if not (lacks_a_reason or is_an_echo):
        return []
    others = [one for one in memory.facts_of(fact.source) if not one.hidden_by and one.span != fact.span]
    return [one for one in others if one.span > fact.span][:1] or (others[:1] if is_an_echo else [])


def _only_echoes(inquiry: Inquiry, sentence: Candidate) -> bool:
    """Whether a short note's sentence only repeats the question's words.

    "Back from spring break" adds nothing to "where did we go for spring break?".
    """
    question, language = inquiry.question, language_of(sentence.wording)
    is_in_a_short_note = sentence.source.kind == "note" and len(sentence.text) <= SHORT
    if question.is_yes_or_no or question.wants == "time" or not is_in_a_short_note:
        return False
    tokens = language.tokens(sentence.wording)
    told = (one.text for i, one in enumerate(tokens) if not language.at(tokens, i, "no_news"))
    return set(terms(" ".join(told))) <= set(terms(question.text))
