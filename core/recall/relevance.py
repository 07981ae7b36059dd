"""How likely each sentence is to answer the question, so that "none of them" can be the verdict.

Whom a sentence is about is a hard test. The rest is a small logistic model over the signals named here.
"""

import math
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta

from core.capture.bare_facts import SHORT
from core.errors import Unavailable
from core.language.dates import find_dates
from core.language.terms import terms, words
from core.language.tokens import fold, is_han
from core.language.words import Word
from core.memory.records import Page
from core.ports.models import Embedder, Reranker
from core.recall.answer_kinds import (
    is_about_another,
    made_particular,
    names_the_attribute,
    offers,
    only_describes,
)
from core.recall.evidence import Candidate
from core.recall.inquiry import Inquiry
from core.recall.retrieve import rarity

Named = Mapping[str, Sequence[Page]]  # what each name in a question may mean

EMBEDDED, RERANKED = 32, 8  # how many sentences each model reads
ABSENT_IDF = 0.01
GRACE = timedelta(days=3)  # people write things down a little after they happen

# Fitted by `python -m bench.answers --fit`.
BY_WORDS = {"bias": -0.8, "cover": 4.1, "misfit": -4.7, "lacks": -1.5, "elsewhere": -1.8}
BY_MODELS = {
    "bias": -0.43,
    "rerank": 0.28,
    "meaning": 7.4,
    "misfit": -6.0,
    "named": -0.9,
    "near_miss": -4.5,
    "elsewhere": -1.6,
    "instance": 3.0,  # below its fit, which rests on few sentences
}


@dataclass(slots=True)
class Scored:
    candidate: Candidate
    signals: dict[str, float] = field(default_factory=dict)
    chance: float = 0.0

    @property
    def cover(self) -> float:
        """The share of the question's topic that the sentence has word for word."""
        return self.signals["cover"]


def score(
    inquiry: Inquiry, candidates: Sequence[Candidate], named: Named, topic: Sequence[Word]
) -> list[Scored]:
    """Best first, and only sentences that are about everything that the question names."""
    brain, scorer = inquiry.brain, _Scorer(inquiry, named, topic)
    scored = [
        Scored(one, scorer.by_words(one))
        for one in candidates
        if _is_about(inquiry, one, named) and _is_in_time(inquiry, one)
    ]
    scored.sort(
        key=lambda one: one.cover + 0.3 * one.signals["context"] - 0.04 * one.candidate.rank, reverse=True
    )
    weights = BY_WORDS
    can_read = inquiry.question.language.code == "en" or brain.multilingual
    if scored and brain.embedder and brain.reranker and can_read:
        with suppress(Unavailable):
            scored, weights = scorer.by_models(scored[:EMBEDDED], brain.embedder, brain.reranker), BY_MODELS
    for one in scored:
        one.chance = chance(one.signals, weights)
    return sorted(scored, key=lambda one: (round(one.chance, 3), one.candidate.fact.said), reverse=True)


def chance(signals: Mapping[str, float], weights: Mapping[str, float]) -> float:
    logit = weights["bias"] + sum(weights.get(name, 0) * value for name, value in signals.items())
    return 0.5 + 0.5 * math.tanh(logit / 2)


def _is_about(inquiry: Inquiry, candidate: Candidate, named: Named) -> bool:
    """It never answers with somebody else's detail."""
    fact, about = candidate.fact, candidate.about
    sentence = set(_terms(fact.quote))
    around = set(
        _terms(f"{candidate.before} {candidate.after} {candidate.page.title} {candidate.source.author}")
    )
    for name, pages in named.items():
        ids, spelled = {id for page in pages for id in page.ids}, set(_terms(name))
        if ids & about or (len(pages) > 1 and ids & set(fact.candidates)):
            continue
        if any(page.type == "person" for page in pages) and fact.id and fact.origin == "said":
            # The name may have been written before it had a page, but then it isn't a namesake's.
            others = inquiry.brain.memory.pages(about).values() if spelled & sentence else ()
            unclaimed = not fact.candidates and not any(spelled & set(_terms(page.title)) for page in others)
            in_sentence = set(_terms(name.split()[0])) <= sentence and unclaimed
            if not in_sentence and not (len(named) > 1 and about and spelled <= around):
                return False
        elif not spelled <= sentence | around and not ids & _employers(inquiry, about, named):
            return False
    return True


def _is_in_time(inquiry: Inquiry, candidate: Candidate) -> bool:
    """A note from January doesn't say what happened yesterday."""
    question = inquiry.question
    if not (question.date and question.is_past) or candidate.source.kind not in ("note", "forward"):
        return True
    first, last = question.date.days("past")
    told = find_dates(candidate.fact.quote, candidate.fact.said.date())
    return (
        any(one.when.day <= last and first <= one.when.last for one in told)
        or first <= candidate.fact.day <= last + GRACE
    )


def _employers(inquiry: Inquiry, about: set[str], named: Named) -> set[str]:
    """A question about "Tom at Acme" is answered by a sentence that only says "Tom"."""
    people = [
        page for pages in named.values() for page in pages if page.type == "person" and page.id in about
    ]
    return {fact.object for page in people for fact in inquiry.brain.memory.outgoing(page, limit=20)}


class _Scorer:
    def __init__(self, inquiry: Inquiry, named: Named, topic: Sequence[Word]) -> None:
        self.inquiry, self.question, self.named = inquiry, inquiry.question, named
        self.topic = [(word, own) for word in topic if (own := set(_terms(word.text)))]
        rare = rarity(inquiry.brain, [term for _, own in self.topic for term in own] + ["\0"])
        # Nouns say what is asked about. Verbs are what people most often put in other words.
        self.weights = [
            math.sqrt(max(0.3, *(rare[term] for term in own))) * (0.6 if word.tag == "verb" else 1)
            for word, own in self.topic
        ]
        self.in_the_brain = {term for term, idf in rare.items() if idf < rare["\0"] - ABSENT_IDF}
        titles = [page.title for pages in named.values() for page in pages]
        # In "why not Adyen?" the name is all the topic that there is.
        set_aside = [name for name, pages in named.items() if pages or self.question.wants != "reason"]
        self.names = {word for name in [*set_aside, *titles] for word in words(name)}
        self.asked = set(terms(" ".join([self.question.text, *titles])))

    def by_words(self, candidate: Candidate) -> dict[str, float]:
        title = "" if candidate.page.titled_by and candidate.page.type == "note" else candidate.page.title
        instances = made_particular(self.question, candidate.fact.quote)
        own = set(terms(candidate.wording)) | instances
        near = own | set(terms(f"{candidate.before} {candidate.after[:120]} {title}"))
        # In a document or a long chat, a word that a sentence lacks is no sign of another subject.
        nouns = self.topic if len(candidate.source.text) <= SHORT else []
        lacking = [(word, wanted) for word, wanted in nouns if word.tag != "verb" and not wanted & near]
        cover = self.share([_found(wanted, own) for _, wanted in self.topic])
        return {
            "cover": cover,
            "context": self.share([_found(wanted, near) for _, wanted in self.topic]),
            # It has the question's words but for one: the north pond, where the south pond was asked about.
            "near_miss": cover * any(not self.question.is_focus(word) for word, _ in lacking),
            "lacks": float(any(not _found(wanted, near) for _, wanted in lacking)),
            "elsewhere": float(any(wanted <= self.in_the_brain for _, wanted in lacking)),
            "misfit": float(not self.has_wanted_kind(candidate, cover)),
            "named": float(bool(self.names)),
            "instance": float(bool(instances)),
        }

    def share(self, values: Sequence[float]) -> float:
        weighted = sum(weight * value for weight, value in zip(self.weights, values, strict=True))
        return weighted / sum(self.weights) if self.weights else 1.0

    def has_wanted_kind(self, candidate: Candidate, cover: float) -> bool:
        wanted = self.question.wants
        is_its_title = candidate.page.type == "meeting" and not candidate.before and bool(candidate.after)
        if (
            candidate.page.type == "meeting" and wanted == "time" and not self.topic
        ):  # "when was the kickoff?"
            return is_its_title
        if is_its_title or is_about_another(self.question, candidate.fact.quote):
            return False
        if not names_the_attribute(self.question, f"{candidate.before[-80:]} {candidate.fact.quote}"):
            return False
        asks_when = wanted == "time" and self.question.is_past and candidate.source.dated
        if asks_when and (cover == 1 or (cover > 0.6 and not only_describes(candidate.fact.quote))):
            return True  # the note's own date says when
        asked_about = {id for pages in self.named.values() for page in pages for id in page.ids}
        if wanted == "person" and candidate.about - asked_about - {self.inquiry.asker}:
            return True
        return offers(wanted, candidate.fact.quote, self.asked, self.inquiry.today)

    def by_models(self, scored: list[Scored], embedder: Embedder, reranker: Reranker) -> list[Scored]:
        # With the names taken out, being about the right person earns nothing. That has been checked already.
        asked = embedder.embed([self.nameless(self.question.text)], query=True)[0]
        vectors = embedder.embed([self.nameless(one.candidate.wording) for one in scored])
        for one, vector in zip(scored, vectors, strict=True):
            one.signals["meaning"] = float(vector @ asked)
        best = sorted(
            scored, key=lambda one: one.signals["meaning"] + 0.4 * one.signals["context"], reverse=True
        )
        best = best[:RERANKED]
        passages = [self.in_context(one.candidate) for one in best]
        for one, relevance in zip(best, reranker.relevance(self.question.text, passages), strict=True):
            one.signals["rerank"] = math.log(max(relevance, 1e-5) / max(1 - relevance, 1e-5))
        return best

    def nameless(self, text: str) -> str:
        def unless_name(word: re.Match[str]) -> str:
            return "" if fold(word[0]).removesuffix("'s") in self.names else word[0]

        return re.sub(r"\w+(?:['’]s)?", unless_name, text).strip() or text

    def in_context(self, candidate: Candidate) -> str:
        """The sentence, after the names that its pronouns stand for."""
        quote = candidate.wording
        unsaid = [name for name in self.named if not set(_terms(name)) <= set(_terms(quote))]
        return f"{', '.join(unsaid)}: {quote}" if unsaid else quote


def _found(wanted: set[str], among: set[str]) -> float:
    """Chinese words that share a character are often related, which counts for half."""
    characters = {character for term in wanted if is_han(term) for character in term}
    return max(len(wanted & among) / len(wanted), len(characters & among) / (2 * len(characters) or 1))


def _terms(text: str) -> list[str]:
    """For a Chinese word, its pairs of characters: a single one matches too much."""
    found = terms(text)
    return [term for term in found if len(term) > 1 or not is_han(term)] if 1 < len(text) < 12 else found
