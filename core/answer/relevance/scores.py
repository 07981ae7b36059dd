"""How likely each note is to answer the question, so that "none of them" can be the verdict.

Words narrow the field, then the embedder, then the reranker, and the checker reads the last few.
"""

import math
import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import islice
from statistics import fmean

from core.answer.evidence import Candidate, Evidence, Note, gather, notes_from, read_as
from core.answer.inquiry import Inquiry, Named
from core.answer.relevance.chances import SURE, Model, Signals, chance, cosines, relevances
from core.answer.relevance.eligibility import is_about, left_to_judge, tells_of
from core.answer.relevance.expected_values import met_by_a_detail
from core.answer.relevance.misfits import has_wanted_kind, misfit
from core.answer.relevance.subjects import NO_ANSWER, OFF_SUBJECT, Filters, Subject, Topic
from core.errors import Unavailable
from core.folding import fold
from core.language.words.lexicon import says
from core.language.words.terms import telling_terms, terms
from core.language.words.units import Word
from core.ports.models import Embedder, Reranker
from core.search.sections import Line

READ, EMBEDDED, RERANKED, CHECKED = 48, 20, 8, 3  # how many notes each step reads
SENTENCES = 5  # of one note, those that are embedded
HOPELESS = 0.02  # a chance that the checker can't save
MISFIT = 0.3  # the best chance of a note that lacks the kind of thing asked for
CHECKS_OUT = 4  # the log odds from the checker that outweigh the lack of a value
THREAD = 4  # lines of a conversation; people name a thing once, and then call it "it"


@dataclass(eq=False, slots=True)
class Scored:
    """A note with its signals, and the chance that it answers the question."""

    note: Note
    own: list[Candidate]  # its sentences that may answer, the likeliest first
    signals: Signals = field(default_factory=dict)
    model: Model = "words"
    chance: float = 0.0
    misfit: str = ""  # why it doesn't hold the kind of thing that was asked for

    lacks_a_name: bool = False  # it says "Lisbon", and the question "Portugal"

    @property
    def key(self) -> Candidate:
        return self.own[0]

    @property
    def text(self) -> str:
        return read_as(sorted(self.own, key=lambda one: one.fact.span))

    @property
    def cover(self) -> float:
        """The share of the question's topic that the note has word for word."""
        return self.signals["cover"]

    @property
    def nearness(self) -> float:
        """A rough measure for choosing the notes that are worth a closer reading."""
        signals = self.signals
        by_words = signals["known"] + 0.3 * signals["context"] - 0.05 * signals["rank"]
        by_meaning = (
            2 * signals.get("meaning", 0) + 3 * signals.get("alone", 0) + signals.get("on_date", 0) / 2
        )
        return by_words + by_meaning - 0.5 * (signals["unnamed"] + signals.get("anothers", 0))

    def weigh(self, model: Model) -> None:
        """Sets the chance by a fitted model, within the bounds that the note's own words set."""
        self.model, self.chance, signals = model, chance(self.signals, model), self.signals
        has_every_word = signals.get("key_cover") == 1 and (signals["words"] or signals["instance"])
        lacks_a_value = signals.get("no_value") and signals.get("check", 0) < CHECKS_OUT
        # A spoken line can be of the right day and speaker, and of nothing else that was asked.
        is_beside = (
            self.key.turn
            and not self.cover
            and max(signals.get("check", 0) + CHECKS_OUT, signals.get("rerank", 0)) < 0
        )
        if self.misfit or self.lacks_a_name or lacks_a_value or is_beside:
            self.chance = min(self.chance, MISFIT)
        elif has_every_word and not (signals["unnamed"] or self.key.turn):
            self.chance = max(self.chance, SURE + self.chance / 10)


def weighed_notes(inquiry: Inquiry, topic: Sequence[Word]) -> tuple[Evidence, list[Scored]]:
    """Gathers the evidence, and gives it with its notes scored, less those of look-ups."""
    evidence, named = gather(inquiry, inquiry.pages), inquiry.by_text
    own = notes_from(one for one in evidence.candidates if not one.source.found_at)
    notes = [one for one in own if not _has_any(one, inquiry.besides)]
    inquiry.trace.add(f"Notes and passages found by search and on timelines: {len(own)}")
    scored = []
    if not named and inquiry.question.leans_back:  # first, or only, where the previous answer came from
        scored = score(inquiry, _beside_the_last_answer(inquiry, notes, topic), named, topic)
    if named or (topic and not (scored and scored[0].chance >= SURE)):
        scored = score(inquiry, notes, named, topic)
    for one in scored:
        remark = f"{one.chance:.0%}, as it {one.misfit}" if one.misfit else f"{one.chance:.0%}"
        inquiry.trace.add(f"Chance of being the answer, which takes {SURE:.0%}", one.key.fact.quote, remark)
    return evidence, scored


def _has_any(note: Note, facts: Collection[str]) -> bool:
    return any(fact.id in facts for one in note.sentences for fact in one.facts)


def _beside_the_last_answer(inquiry: Inquiry, notes: Sequence[Note], topic: Sequence[Word]) -> list[Note]:
    """The last answer's rows; or else the notes from its sources, and with no topic from its sections."""

    def place(note: Note) -> tuple[object, ...]:
        return (note.source.id, *(note.first.line.under if note.first.line and not topic else ()))

    shown = [one for one in notes if _has_any(one, inquiry.shown)]
    rows = [one for one in shown if one.first.line and one.first.line.kind == "row"]
    return rows or [one for one in notes if place(one) in map(place, shown)]


def score(inquiry: Inquiry, notes: Sequence[Note], named: Named, topic: Sequence[Word]) -> list[Scored]:
    """Scores the notes that are about what the question names, best first."""
    scorer = Scorer(inquiry, named, topic)
    scored = [
        one for one in scorer.ranked(notes, NO_ANSWER) if not scorer.subject.layout.has_another_key(one.key)
    ]
    return scorer.checked(scored) if topic else scored  # "the Acme one" leaves nothing to look for


def score_as_written(
    inquiry: Inquiry, sentences: Sequence[Candidate], named: Named, topic: Sequence[Word]
) -> list[Scored]:
    """Scores sentences one by one, for a request that points at one, such as "forget".

    A heading can be meant, and lends no words to the lines under it.
    """
    bare = (replace(one, line=None, turn=None) for one in sentences)
    notes = [Note([one]) for one in bare if is_about(inquiry, one, named)]
    originals = {(one.source.id, one.fact.span): one.turn for one in sentences}
    scored = Scorer(inquiry, named, topic).ranked(notes, OFF_SUBJECT) if notes else []
    for one in scored:
        one.own = [replace(one.key, turn=originals[one.key.source.id, one.key.fact.span])]
    return scored


def _best_first(scored: Iterable[Scored]) -> list[Scored]:
    return sorted(scored, key=lambda one: (round(one.chance, 3), one.note.source.said), reverse=True)


class Scorer:
    def __init__(self, inquiry: Inquiry, named: Named, topic: Sequence[Word]) -> None:
        self.inquiry, self.question, self.brain = inquiry, inquiry.question, inquiry.brain
        self.subject, self.topic = Subject(inquiry, named, topic), Topic(inquiry, topic)
        self._lines: dict[str, list[tuple[Line, float, float]]] = {}

    def near(self, notes: Sequence[Note], filters: Filters) -> list[Scored]:
        """The notes on the subject, with the signals from their words and the embedder, nearest first."""
        likeliest = sorted(notes, key=self._at_a_glance, reverse=True)
        scored = list(islice(filter(None, (self._by_words(note, filters) for note in likeliest)), READ))
        scored.sort(key=lambda one: -one.nearness)
        most, second, *_ = *sorted((one.signals["known"] for one in scored), reverse=True), 0, 0
        for one in scored:
            one.signals["behind"] = most - one.signals["known"]
            one.signals["ahead"] = max(0, one.signals["known"] - second) * (1 - self.topic.fewness)
        if scored and self.brain.embedder and self.inquiry.is_legible:
            with suppress(Unavailable):
                self._embed(scored[:EMBEDDED], self.brain.embedder)
        return sorted(scored, key=lambda one: -one.nearness)

    def ranked(self, notes: Sequence[Note], filters: Filters) -> list[Scored]:
        scored = self.near(notes, filters)
        if scored and self.brain.reranker and "meaning" in scored[0].signals:
            try:
                scored = self._reranked(
                    [one for one in scored if "meaning" in one.signals], self.brain.reranker
                )
            except Unavailable as error:
                self.inquiry.trace.setback = str(error)
        for one in scored[:EMBEDDED]:  # the slowest signals come after the models have narrowed the field
            one.misfit = misfit(self.subject, one.own, one.signals["context"])
            if one.key.turn and not (one.cover or self.topic.absent):
                one.misfit = "has none of the question's words, which other lines have"
            one.signals["misfit"] = float(bool(one.misfit))
            one.signals["no_value"] = float(not has_wanted_kind(self.subject, one.own, one.cover))
            by_words: Model = "chinese" if self.question.language.code == "zh" else "words"
            one.weigh(by_words if "rerank" not in one.signals else "spoken" if one.key.turn else "meaning")
        return _best_first(scored[:EMBEDDED])

    def checked(self, scored: list[Scored]) -> list[Scored]:
        """Scores the best few again with the checker, which tells an answer from a near miss."""
        best = [one for one in scored[:CHECKED] if "rerank" in one.signals and one.chance > HOPELESS]
        if not (best and self.brain.checker):
            return scored
        try:
            verdicts = relevances(self.brain.checker, list(map(self._pair, best)))
        except Unavailable:
            return scored
        for one, verdict in zip(best, verdicts, strict=True):
            # It was trained on open questions alone.
            one.signals["check"] = verdict / 2 if self.question.is_yes_or_no else verdict
            one.weigh("spoken_checked" if one.key.turn else "checked")
        rest = [one for one in scored if one not in best]
        for one in rest:  # none wins by having gone unchecked
            one.chance = min([one.chance, *(other.chance for other in best)])
        return [*_best_first(best), *rest]

    def _at_a_glance(self, note: Note) -> tuple[float, datetime]:
        by_tokens = self._likeness(note.first).get("alone", 0)
        return self.topic.known_share_in(
            note.terms
        ) + 3 * by_tokens - 0.01 * note.first.rank, note.source.said

    def _likeness(self, sentence: Candidate) -> Signals:
        """How near the search found a spoken line's tokens to the question's, alone and with those before."""
        if not (sentence.turn and sentence.hit and (talk := sentence.hit.talk)):
            return {}
        if (id := sentence.source.id) not in self._lines:
            self._lines[id] = list(zip(talk.lines, talk.likeness(), talk.likeness(THREAD), strict=True))
        own = (one for one in self._lines[id] if one[0].span.overlaps(sentence.fact.span))
        return next(({"alone": alone, "in_thread": in_thread} for _, alone, in_thread in own), {})

    def _by_words(self, note: Note, filters: Filters) -> Scored | None:
        subject, topic, question = self.subject, self.topic, self.question
        names = subject.names_in(note)
        strangers = [name for name, pages in subject.named.items() if not pages and name not in names]
        if note.first.turn and self._is_in_its_source(strangers, note):
            strangers = []
        if subject.named and not names and (strangers or not note.first.turn):
            self.inquiry.trace.add("Set aside as not about what was named", note.first.fact.quote)
            return None
        if not (own := subject.own(note, filters)):
            return None
        own.sort(key=self._promise_of, reverse=True)
        scored, page = Scored(note, own, lacks_a_name=bool(strangers)), note.first.page
        details = met_by_a_detail(question, scored.text)
        said = set(terms(f"{note.first.prompt} {scored.text}")) | details
        title = "" if page.titled_by and page.type == "note" else page.title
        is_whole = not (note.first.line or note.first.turn)
        around = "" if is_whole else f"{note.first.before} {note.sentences[-1].after[:120]}"
        near = said | set(terms(f"{around} {title} {note.source.author}"))
        lacking = [one for one in topic.keywords if one.word.tag != "verb" and one.share_in(near) < 0.6]
        things = [one.share_in(near) for one in topic.keywords if one.is_a_thing]
        rarest = max(topic.known, key=lambda one: one.weight, default=None)
        scored.signals = {
            "cover": (cover := topic.share_in(said)),
            "key_cover": topic.share_in(set(terms(scored.key.in_full)) | details),
            "known": topic.known_share_in(said),
            "context": topic.share_in(near),
            "rarest": rarest.share_in(near) if rarest else float(not topic.keywords),
            # It has the question's words but for one: the north pond, where the south pond was asked about.
            "near_miss": cover * any(not self._names_the_kind(one.word) for one in lacking),
            "lacks": float(bool(lacking)),
            "instance": float(bool(details) or self._is_pointed_at(scored)),
            "unnamed": float(len(names) < len(subject.named)),
            "rank": math.log1p(note.first.rank),
            "length": math.log1p(len(said)),
            "things": fmean(things or [0.5]),
            "lacks_a_thing": float(min(things, default=1) < 0.3),
            "absent": topic.absent * (1 - topic.fewness),
            "few": topic.fewness,
            "lacks_among_few": topic.fewness * (1 - topic.share_in(near)),
            "named": float(bool(subject.named)),
            "words": math.log1p(len(topic.keywords)),
            "yes_or_no": float(question.is_yes_or_no),
            "wants": float(bool(question.wants)),
        }
        scored.signals |= self._in_a_conversation(scored)
        return scored

    def _is_pointed_at(self, scored: Scored) -> bool:
        """Whether it is what a question with few words of its own is after.

        That is a reason for "why?", a figure for "how much is Sam in for?", or "the Acme one" of those shown.
        """
        wants = self.question.wants
        if wants == "reason":
            return says(scored.text, "because")
        if self.topic.keywords or not self.subject.named:
            return False
        if wants in ("number", "money"):
            return has_wanted_kind(self.subject, scored.own, 1)
        return not wants and any(fact.id in self.inquiry.shown for one in scored.own for fact in one.facts)

    def _is_in_its_source(self, names: Sequence[str], note: Note) -> bool:
        return set(telling_terms(" ".join(names))) <= set(terms(f"{note.first.page.title} {note.first.text}"))

    def _promise_of(self, sentence: Candidate) -> float:
        """How likely a sentence is to be the part of its note that answers."""
        cover = self.topic.share_in(set(terms(sentence.in_full)))
        is_named = any(self.subject.is_about(sentence, name) for name in self.subject.named)
        return cover + 0.3 * has_wanted_kind(self.subject, [sentence], 0) + 0.1 * is_named

    def _names_the_kind(self, noun: Word) -> bool:
        """Whether a noun only says what kind of answer is wanted, as in "which provider?"."""
        question = self.question
        return question.is_focus(noun) and not (question.wants == "person" and question.says("who_is"))

    def _in_a_conversation(self, scored: Scored) -> Signals:
        """Whose line it is, whether it is of the days asked about, and its likeness."""
        key, days = scored.key, self.question.days
        if not key.turn:
            return {}
        is_of_a_person = any(page.type == "person" for page in self.subject.pages)
        signals: Signals = {
            "anothers": float(is_of_a_person and not self.subject.is_named(key.speaker)),
            "on_date": float(bool(days and key.source.dated and tells_of(self.inquiry, days, key.fact))),
        }
        return signals | self._likeness(key)

    def _embed(self, scored: Sequence[Scored], embedder: Embedder) -> None:
        """Finds each note's sentence that is nearest in meaning.

        With the names taken out, being about the right person earns nothing. That has been checked already.
        """
        names = self.subject.words if self.question.wants != "reason" or self.subject.pages else set()
        read = [(one, sentence) for one in scored for sentence in one.own[:SENTENCES]]
        pairs = [
            (_nameless(left_to_judge(self.inquiry, one.key), names), _nameless(sentence.in_full, names))
            for one, sentence in read
        ]
        found = {
            id(sentence): cosine for (_, sentence), cosine in zip(read, cosines(embedder, pairs), strict=True)
        }
        for one in scored:
            one.signals["meaning"] = max(found.get(id(sentence), 0) for sentence in one.own)
            one.own.sort(key=lambda sentence: -self._promise_of(sentence) - 2 * found.get(id(sentence), 0))

    def _reranked(self, scored: list[Scored], reranker: Reranker) -> list[Scored]:
        best = scored[:RERANKED]
        verdicts = relevances(reranker, list(map(self._pair, best)))
        for one, verdict in zip(best, verdicts, strict=True):
            one.signals |= {"rerank": verdict, "less_near": max(verdicts) - verdict}
        return best

    def _pair(self, one: Scored) -> tuple[str, str]:
        """The question and the note as a model reads them, with the names that its pronouns stand for."""
        speaker = one.key.speaker.strip("<>").title() if one.key.turn else ""
        text = f"{one.note.lead} {speaker}: {one.text.removeprefix(f'{speaker}:')}" if speaker else one.text
        names = self.subject.names_in(one.note)
        unsaid = [name for name in names if not set(telling_terms(name)) <= set(terms(text))]
        return left_to_judge(self.inquiry, one.key), ": ".join(filter(None, [", ".join(unsaid), text]))


def _nameless(text: str, names: Collection[str]) -> str:
    """Takes the names out of the text, unless that would leave nothing."""

    def unless_name(word: re.Match[str]) -> str:
        return "" if fold(word[0]).removesuffix("'s") in names else word[0]

    return re.sub(r"\w+(?:['’]s)?", unless_name, text).strip() or text
