"""Answers that rest on several notes: where a matter stands, a list or a total, and the material for a draft.

Nothing is picked as the answer, or added up. The notes are shown whole, newest first.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from core.answer.answer import Answer
from core.answer.citations import SOURCE_LINE, Citations
from core.answer.evidence import Candidate, gather, notes_from
from core.answer.filler import telling
from core.answer.inquiry import Inquiry
from core.answer.kinds.promise_lists import as_they_stand, promise_lines
from core.answer.relevance.later_notes import MAY_UPDATE, later_notes
from core.answer.relevance.scores import Scored, Scorer
from core.answer.relevance.subjects import NOTHING_SAID, Subject
from core.answer.writers.attribution import dated_line, excerpt, length_of
from core.folding import words
from core.language.speakers.turns import turns
from core.language.words.terms import terms
from core.language.words.units import Word
from core.replies import Intent

ROOM, NOTE = 1350, 260  # characters: in all, and for one note
MOST, OTHERS, OPEN = 6, 3, 3  # notes, those of them that may be on other matters, and open promises
WITHIN = 0.4  # of the share of the topic that the best note has
ON_TOPIC, AS_NEAR = 0.3, 0.1  # cosines: what a note needs with none of the words, and how far behind the best
UNHEARD_OF = 0.7  # the share of the topic that no note has, above which the matter is unknown
FOLLOWED = 2  # later notes that go on from the nearest one
SHARED = 0.6  # what the wording of such a note must have in common with it


def answer_status(inquiry: Inquiry) -> Answer | None:
    """Gives the newest notes on a matter, and what is open on it.

    The latest word may not name the matter, so other recent notes on its people follow, set apart.
    """
    if not (notes := _on_the_matter(inquiry)):
        return None
    own = (_with_the_topic(notes) if _topic(inquiry) else []) or notes
    seen = {one.note.source.id for one in own}
    later = [one for one in later_notes(inquiry, own[0], []) if one.note.source.id not in seen]
    newest = _newest_first([*own, *(one for one in later if one.chance >= MAY_UPDATE)])
    seen |= {one.note.source.id for one in newest}
    others = [one for one in [*notes, *_going_on(inquiry, later)] if one.note.source.id not in seen]
    each_source = {one.note.source.id: one for one in reversed(others)}.values()
    others = _newest_first(_distinct(each_source))[: max(OTHERS, MOST - len(newest))]
    chosen = [*newest[:2], *others[:OTHERS], *newest[2:3], own[0], *newest[3:], *others]
    return _listed(inquiry, "ask", chosen, with_promises=True, apart=others)


def answer_list(inquiry: Inquiry) -> Answer | None:
    """Gives the notes that a list, a comparison or a total rests on. Each name gets its best note first."""
    notes = _on_the_matter(inquiry, by_meaning=True)
    if inquiry.question.wants == "person" and not notes[1:]:
        return None  # one note is an answer, or a near miss
    if inquiry.named and notes and _topic(inquiry):  # what is listed may be told without the name
        notes = [*notes[:3], *_on_the_matter(replace(inquiry, named={}), by_meaning=True)[:3], *notes[3:]]
    named = ([one for one in notes if one.note.about.intersection(page.ids)] for page in inquiry.pages)
    return _listed(inquiry, "ask", [*(own[0] for own in named if own), *notes], "rests_on")


def answer_draft(inquiry: Inquiry) -> Answer | None:
    """Gives what a message would be written from."""
    notes = _on_the_matter(inquiry)
    newest = _newest_first(notes)
    heading = "cant_draft" if inquiry.brain.model else "drafting_needs_a_model"
    return _listed(inquiry, "ask", [*notes[:2], *newest[:2], *notes[2:3]], heading, with_promises=True)


def digest(inquiry: Inquiry) -> Answer | None:
    """A brief on somebody or something that has no page, such as "Mum": the first note, and the newest."""
    notes = _on_the_matter(inquiry)
    title = terms(" ".join(inquiry.by_text))
    if own := [one for one in notes if title and terms(one.key.page.title) == title]:
        prose = (
            one for one in own if not one.key.line or one.key.line.kind not in ("heading", "columns", "row")
        )
        return _listed(inquiry, "brief", sorted(prose, key=lambda one: one.key.fact.span)[:2])
    notes = _newest_first(notes)
    chosen = [*notes[:2], *notes[-2:], *notes[2:]]
    return _listed(inquiry, "brief", chosen, with_promises=True, room=ROOM + 500, most=MOST + 3)


def _topic(inquiry: Inquiry) -> list[Word]:
    return inquiry.topic("brief", "brief_talk", "meeting", "request_talk")


def _on_the_matter(inquiry: Inquiry, by_meaning: bool = False) -> list[Scored]:
    """The notes on what is named, or with much of the topic, the nearest first."""
    topic, named = _topic(inquiry), inquiry.by_text
    query = " ".join([*named, *(word.text for word in topic)])
    scorer = Scorer(inquiry, named, topic)
    if not query or (not named and scorer.topic.absent > UNHEARD_OF and not by_meaning):
        return []
    sentences = (one for one in gather(inquiry, inquiry.pages, query).candidates if not one.source.found_at)
    near = scorer.near(telling(inquiry, notes_from(sentences)), NOTHING_SAID)
    scored = [one for one in near if not (one.lacks_a_name or _is_only_beside(scorer.subject, one.key))]
    if not scored or (named and not by_meaning):
        return scored
    nearest = max(ON_TOPIC, max(one.signals.get("meaning", 0) for one in scored) - AS_NEAR)
    by_words = _with_the_topic(scored)
    fitting = [
        one for one in scored if one in by_words or (by_meaning and one.signals.get("meaning", 0) >= nearest)
    ]
    return fitting + [one for one in scored if one not in fitting] * (len(named) > 1)


def _with_the_topic(notes: Sequence[Scored]) -> list[Scored]:
    most = max(one.signals["known"] for one in notes)
    return [one for one in notes if one.signals["known"] >= max(WITHIN * most, 0.2)]


def _newest_first(notes: Iterable[Scored]) -> list[Scored]:
    return sorted(notes, key=lambda one: one.note.source.said, reverse=True)


def _distinct(notes: Iterable[Scored]) -> list[Scored]:
    return list({frozenset(one.note.terms): one for one in notes}.values())


def _is_only_beside(subject: Subject, sentence: Candidate) -> bool:
    """Whether a spoken line is neither by nor about anybody named, though they take part in the talk."""
    speakers = {one.speaker for one in turns(sentence.text)} if sentence.turn else set()
    is_theirs = subject.is_named(sentence.speaker) or not subject.words.isdisjoint(words(sentence.wording))
    return any(map(subject.is_named, speakers)) and not is_theirs


def _going_on(inquiry: Inquiry, later: Sequence[Scored]) -> list[Scored]:
    """The newest of the later notes that may go on from a matter: "Fiona said yes", from "the loft job"."""
    going_on = [
        one
        for one in later
        if not one.signals["other_people"]
        and (
            one.signals["shared"] > SHARED
            or one.signals["known"] > 0.3
            or (one.signals["same_people"] and not inquiry.named)
        )
    ]
    return _newest_first(going_on)[:FOLLOWED]


def _listed(
    inquiry: Inquiry,
    intent: Intent,
    notes: Sequence[Scored],
    heading: str = "",
    with_promises: bool = False,
    room: int = ROOM,
    most: int = MOST,
    apart: Sequence[Scored] = (),
) -> Answer | None:
    """Takes the notes in the order given while there is room, and shows them newest first.

    Those `apart` come last, under a heading of their own.
    """
    memory, voice = inquiry.brain.memory, inquiry.voice
    distinct = _distinct(notes)
    facts = [fact for one in distinct for sentence in one.note.sentences for fact in sentence.facts]
    promises = [one for one in as_they_stand(memory, facts if with_promises else []) if one.status == "open"][
        :OPEN
    ]
    room -= sum(len(one.fact.value) + 50 for one in promises)
    chosen: list[tuple[Scored, list[Candidate]]] = []
    for one in distinct[:most]:
        sentences = excerpt(one.note, one.own, NOTE)
        if (left := room - length_of(sentences) - SOURCE_LINE // 2) > 0 or not chosen:
            chosen, room = [*chosen, (one, sentences)], left
    if not chosen:
        return None
    chosen.sort(key=lambda pair: (pair[0] not in apart, pair[0].note.source.said), reverse=True)
    citations = Citations(memory, voice)
    lines = [voice(heading)] if heading and (chosen[1:] or heading != "rests_on") else []
    first_apart = next((one for one, _ in chosen if one in apart), None)
    for one, sentences in chosen:
        lines += ["", voice("may_bear_on_it")] * (one is first_apart)
        lines.append(dated_line(inquiry, citations, sentences, one.key, 2 * NOTE))
    lines += [voice("more", count=len(distinct) - len(chosen))] if distinct[len(chosen) :] else []
    lines += ["", voice("open"), *promise_lines(inquiry, citations, promises)] if promises else []
    answer = citations.answer(intent, lines, about=inquiry.pages)
    return replace(answer, commitments=[one.commitment for one in promises])
