"""How likely each sentence is to answer the question, so that "none of them" can be the verdict.

Those that pass the tests in filters.py go to a small logistic model over the signals named here.
"""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice

from core.answer.evidence import Candidate
from core.answer.filler import Remark
from core.answer.inquiry import Inquiry, Named
from core.answer.relevance.chances import BY_MODELS, BY_WORDS, Signals, chance, cosines, relevances
from core.answer.relevance.eligibility import Topic, found, left_to_judge, telling_terms
from core.answer.relevance.expected_values import (
    lacks_a_phone_number,
    lacks_an_email_address,
    met_by_a_detail,
    names_the_attribute,
    offers,
    only_describes,
    rival_modifiers,
)
from core.answer.relevance.filters import ANOTHER_KEY, ANOTHERS, NO_ANSWER, OFF_SUBJECT, Screen
from core.answer.relevance.structure import may_be_synonyms
from core.errors import Unavailable
from core.facts.claims import SHORT
from core.folding import fold, words
from core.language.words.terms import terms
from core.language.words.units import Word
from core.ports.models import Embedder, Reranker

EMBEDDED, RERANKED = 32, 8  # how many sentences each model reads
COMPARED = 24  # words of a sentence, each embedded alone


@dataclass(eq=False, slots=True)
class Scored:
    """A sentence with its signals, and the chance that it answers the question."""

    candidate: Candidate
    signals: Signals = field(default_factory=dict)
    chance: float = 0.0
    remark: Remark | None = None  # in a conversation, all that is quoted with the sentence
    misfit: str = ""  # why it doesn't hold the kind of thing that was asked for

    @property
    def cover(self) -> float:
        """The share of the question's topic that the sentence has word for word."""
        return self.signals["cover"]


def score(
    inquiry: Inquiry, candidates: Sequence[Candidate], named: Named, topic: Sequence[Word]
) -> list[Scored]:
    """Scores the sentences that are about everything that the question names, best first."""
    if not candidates:
        return []
    screen = Screen(inquiry, named, topic)
    fitting = screen.passing(screen.passing(candidates, OFF_SUBJECT), NO_ANSWER)
    return [one for one in _ranked(screen, fitting) if screen.passes(one.candidate, ANOTHER_KEY)]


def score_as_written(
    inquiry: Inquiry, candidates: Sequence[Candidate], named: Named, topic: Sequence[Word]
) -> list[Scored]:
    """Scores sentences by their own words alone, for a request that points at one, such as "forget".

    A heading can be meant, and lends no words to the lines under it.
    """
    screen = Screen(inquiry, named, topic)
    return _ranked(screen, screen.passing((replace(one, line=None) for one in candidates), OFF_SUBJECT))


def _ranked(screen: Screen, candidates: Sequence[Candidate]) -> list[Scored]:
    inquiry = screen.inquiry
    brain, scorer = inquiry.brain, _Scorer(inquiry, screen.named, screen.topic)
    scored = _without_others(screen, [Scored(one, scorer.by_words(one)) for one in candidates])
    scored.sort(
        key=lambda one: one.cover + 0.3 * one.signals["context"] - 0.04 * one.candidate.rank, reverse=True
    )
    weights = BY_WORDS
    if scored and brain.embedder and brain.reranker and inquiry.is_legible:
        with suppress(Unavailable):
            scored, weights = scorer.by_models(scored[:EMBEDDED], brain.embedder, brain.reranker), BY_MODELS
    for one in scored:  # the slowest of the signals, so it comes after the models have narrowed the field
        one.misfit = scorer.misfit(one)
        one.signals["misfit"] = float(bool(one.misfit))
        one.chance = chance(one.signals, weights)
    return best_first(scored)


def best_first(scored: Iterable[Scored]) -> list[Scored]:
    return sorted(scored, key=lambda one: (round(one.chance, 3), one.candidate.fact.said), reverse=True)


def with_unsaid_names(text: str, named: Named) -> str:
    """Adds the question's names that the text lacks: in place of a nickname, or else in front.

    A model can then tell whom the text's nicknames and pronouns mean.
    """
    unsaid = []
    for name, pages in named.items():
        if not set(telling_terms(name)) <= set(telling_terms(text)):
            others = (alias for page in pages for alias in page.aliases)
            nickname = next(
                (one for alias in others if (one := re.search(rf"\b{re.escape(alias)}\b", text))), None
            )
            if nickname:
                text = text[: nickname.start()] + name + text[nickname.end() :]
            else:
                unsaid.append(name)
    return f"{', '.join(unsaid)}: {text}" if unsaid else text


def nameless(text: str, names: Collection[str]) -> str:
    """Takes the names out of the text, unless that would leave nothing."""

    def unless_name(word: re.Match[str]) -> str:
        return "" if fold(word[0]).removesuffix("'s") in names else word[0]

    return re.sub(r"\w+(?:['’]s)?", unless_name, text).strip() or text


def _without_others(screen: Screen, scored: Sequence[Scored]) -> list[Scored]:
    """Drops another person's sentences, and those next to them, which would match on that person's words."""
    others = [one for one in scored if not screen.passes(one.candidate, ANOTHERS)]
    lenders = {one.candidate.source.id for one in others if one.cover}
    return [
        one for one in scored if one not in others and (one.cover or one.candidate.source.id not in lenders)
    ]


class _Scorer:
    def __init__(self, inquiry: Inquiry, named: Named, topic: Sequence[Word]) -> None:
        self.inquiry, self.question, self.named = inquiry, inquiry.question, named
        self.topic = Topic(inquiry.brain, topic)
        titles = [page.title for pages in named.values() for page in pages]
        # In "why not Adyen?" the name is all the topic that there is.
        set_aside = [name for name, pages in named.items() if pages or self.question.wants != "reason"]
        self.names = {word for name in [*set_aside, *titles] for word in words(name)}
        self.asked = set(terms(" ".join([self.question.text, *titles])))

    def by_words(self, candidate: Candidate) -> Signals:
        """Gives the signals that come from comparing a sentence's words with the question's."""
        title = "" if candidate.page.titled_by and candidate.page.type == "note" else candidate.page.title
        instances = met_by_a_detail(self.question, candidate.fact.quote)
        own = set(terms(f"{candidate.prompt} {candidate.in_full}")) | instances
        near = own | set(terms(f"{candidate.before} {candidate.after[:120]} {title}"))
        # In a document or a long chat, a word that a sentence lacks is no sign of another subject.
        nouns = self.topic.words if len(candidate.source.text) <= SHORT or candidate.headings else []
        lacking = [(word, wanted) for word, wanted in nouns if word.tag != "verb" and not wanted & near]
        cover = self.topic.share_in(own)
        return {
            "cover": cover,
            "context": self.topic.share_in(near),
            # It has the question's words but for one: the north pond, where the south pond was asked about.
            "near_miss": cover * any(not self.names_the_kind(word) for word, _ in lacking),
            "short_of": cover * bool(lacking),
            "lacks": float(any(not found(wanted, near) for _, wanted in lacking)),
            "elsewhere": float(any(wanted <= self.topic.in_the_brain for _, wanted in lacking)),
            "named": float(bool(self.names)),
            "instance": float(bool(instances)),
        }

    def names_the_kind(self, noun: Word) -> bool:
        """Whether a noun of the question only says what kind of answer is wanted.

        An answer to "which provider?" needn't say "provider". One to "who is treasurer?" has to.
        """
        question = self.question
        return question.is_focus(noun) and not (question.wants == "person" and question.says("who_is"))

    def misfit(self, one: Scored) -> str:
        """Why the sentence doesn't hold the kind of thing that was asked for. Empty if it does."""
        sentence = one.candidate
        if sentence.page.type == "meeting" and self.question.wants == "time" and not self.topic.words:
            return "" if _is_a_meetings_title(sentence) else "doesn't date the meeting"
        return next((reason for reason, applies in MISFITS.items() if applies(self, one)), "")

    def has_wanted_kind(self, candidate: Candidate, cover: float) -> bool:
        wanted = self.question.wants
        asks_when = wanted == "time" and self.question.is_past and candidate.tells_of_its_day
        if asks_when and (cover == 1 or (cover > 0.6 and not only_describes(candidate.fact.quote))):
            return True  # the note's own date says when
        asked_about = {id for pages in self.named.values() for page in pages for id in page.ids}
        if wanted == "person" and candidate.about - asked_about - {self.inquiry.asker}:
            return True
        return offers(wanted, candidate.fact.quote, self.asked, self.inquiry.today)

    def is_of_another_sort(self, candidate: Candidate) -> bool:
        """Whether it is about another sort of the thing: the office door, where the garage door was asked."""
        said = set(terms(f"{candidate.page.title} {candidate.before} {candidate.in_full} {candidate.after}"))
        rivals = rival_modifiers(self.question, candidate.in_full, said)
        return any(not may_be_synonyms(self.inquiry, [asked], others) for asked, others in rivals.items())

    def opens_something_else(self, candidate: Candidate) -> bool:
        """Whether the sentence has no word like the thing whose attribute, such as a code, is asked for.

        The gym's code is not the garage's, though a bike's is a bicycle's.
        """
        nouns = [word for word, _ in self.topic.words if word.tag == "noun"]
        things = [word.text for word in nouns if not word.has("attribute")]
        if len(things) in (0, len(nouns)):
            return False
        said = (word for word in words(f"{candidate.before[-80:]} {candidate.in_full}") if terms(word))
        return not may_be_synonyms(self.inquiry, things, list(islice(said, COMPARED)))

    def by_models(self, scored: list[Scored], embedder: Embedder, reranker: Reranker) -> list[Scored]:
        """Adds the embedder's signal, keeps the best few sentences, and adds the reranker's to those."""
        # With the names taken out, being about the right person earns nothing. That has been checked already.
        asked = {one: left_to_judge(self.inquiry, one.candidate) for one in scored}
        pairs = [
            (nameless(asked[one], self.names), nameless(one.candidate.in_full, self.names)) for one in scored
        ]
        for one, cosine in zip(scored, cosines(embedder, pairs), strict=True):
            one.signals["meaning"] = cosine
        best = sorted(
            scored, key=lambda one: one.signals["meaning"] + 0.4 * one.signals["context"], reverse=True
        )
        best = best[:RERANKED]
        pairs = [(asked[one], with_unsaid_names(one.candidate.in_full, self.named)) for one in best]
        for one, relevance in zip(best, relevances(reranker, pairs), strict=True):
            one.signals["rerank"] = relevance
        return best


def _is_a_meetings_title(sentence: Candidate) -> bool:
    return sentence.page.type == "meeting" and not sentence.before and bool(sentence.after)


def _is_a_heading(sentence: Candidate) -> bool:
    heads_a_transcript = sentence.turn and not sentence.turn.speaker and not words(sentence.before)
    return _is_a_meetings_title(sentence) or bool(heads_a_transcript)


# A misfit isn't dropped, but its chance falls sharply. Each is filed under what `--explain` says of it.
MISFITS: Mapping[str, Callable[[_Scorer, Scored], bool]] = {
    "is a heading": lambda by, one: _is_a_heading(one.candidate),
    "doesn't name the attribute": lambda by, one: (
        not names_the_attribute(by.question, f"{one.candidate.before[-80:]} {one.candidate.in_full}")
    ),
    "is the code of something else": lambda by, one: (
        not one.signals["context"] and by.opens_something_else(one.candidate)
    ),
    "has no phone number": lambda by, one: lacks_a_phone_number(by.question, one.candidate.wording),
    "is about another sort of the thing": lambda by, one: by.is_of_another_sort(one.candidate),
    "has no email address": lambda by, one: lacks_an_email_address(by.question, one.candidate.in_full),
    "has no value of the kind asked for": lambda by, one: not by.has_wanted_kind(one.candidate, one.cover),
}
