"""Which lines of the conversations answer best. Each step costs more than the last, and reads fewer."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from core.answer.evidence import Candidate
from core.answer.filler import trimmed
from core.answer.inquiry import Inquiry
from core.answer.relevance.chances import LINE, Signal, Signals, relevances, weighed
from core.answer.relevance.eligibility import is_about
from core.answer.relevance.expected_values import gives_the_detail, offers
from core.answer.relevance.ownership import Deed
from core.answer.relevance.scores import with_unsaid_names
from core.answer.talk.exchanges import Conversation
from core.errors import Unavailable
from core.language.words.lexicon import says
from core.language.words.terms import terms
from core.ports.models import Reranker

READ, RERANKED, CHECKED = 14, 6, 3  # lines
THREAD = 4  # lines; people name a thing once, and then call it "it"
ON_TOPIC = 0.25  # the cosine that a sentence needs when nothing else ties it to the question
LEANING = 0.03  # the likeness that a line gains from the question before it


@dataclass(slots=True)
class Spoken:
    """One line of a conversation, with the signals by which it is ranked."""

    talk: Conversation
    number: int
    signals: Signals
    sentences: Sequence[Candidate] = ()  # those that tell something
    key: int = 0  # the one of them that is nearest to the question

    @property
    def score(self) -> float:
        return weighed(self.signals, LINE)

    @property
    def leans_on_prompt(self) -> bool:
        """Whether it replies to a question, and matches better when read with that."""
        return bool(self.signals["prompted"]) and self.signals["in_reply"] - self.signals["alone"] > LEANING

    @property
    def says_it_itself(self) -> bool:
        """Whether its own sentences have a topic word, or are close to the question in meaning."""
        return self.signals["meaning"] > ON_TOPIC or self.signals["cover"] > 0

    @property
    def is_on_topic(self) -> bool:
        """Whether its telling sentences, its date or the reranker tie it to the question.

        Its token matches aren't enough: all may be in the speaker's own question, which tells nothing.
        """
        return self.says_it_itself or self.signals["on_date"] > 0 or self.signals["rerank"] > 0

    @property
    def asked(self) -> str:
        """What is left of the question for a model to judge."""
        question = self.talk.inquiry.question
        return question.undated_for(self.text) if self.signals["on_date"] else question.text

    @property
    def text(self) -> str:
        return " ".join(one.wording for one in self.sentences)


def best_lines(inquiry: Inquiry, reranker: Reranker, talks: Sequence[Conversation]) -> list[Spoken]:
    """Ranks the lines by token matches, then by rules, the reranker and the checker. Gives the best few."""
    lines = _ranked(line for talk in talks for line in _matched(talk))
    lines = _ranked(_read(inquiry, lines[:READ]))[:RERANKED]
    _put_to(reranker, lines, "rerank")
    return _checked(inquiry, _ranked(lines))


def worth_quoting(lines: Sequence[Spoken]) -> list[Spoken]:
    """Keeps the best line, and others that are on the topic themselves or reply to a question on it.

    The models read a line with the one before it, and so favour whatever was said after the answer.
    """
    best = next((line for line in lines if line.is_on_topic), lines[0])
    return [
        line
        for line in lines
        if line is best or line.says_it_itself or line.leans_on_prompt or line.signals["follow_up"]
    ]


def _checked(inquiry: Inquiry, lines: Sequence[Spoken]) -> list[Spoken]:
    """Ranks the lines again with the checker, which tells an answer from a line only on the subject."""
    if inquiry.brain.checker:
        with suppress(Unavailable):
            _put_to(inquiry.brain.checker, lines[:CHECKED], "check")
            for line in lines[CHECKED:]:  # none wins by having gone unchecked
                line.signals["check"] = min(one.signals["check"] for one in lines[:CHECKED])
    return _ranked(lines)


def _ranked(lines: Iterable[Spoken]) -> list[Spoken]:
    return sorted(lines, key=lambda line: -line.score)


def _matched(talk: Conversation) -> Iterator[Spoken]:
    """Yields every line of a conversation, with signals from the token matches that the search made."""
    matches = talk.matches
    likenesses = zip(matches.likeness(), matches.likeness(1), matches.likeness(THREAD), strict=True)
    for number, (alone, in_reply, in_thread) in enumerate(likenesses):
        signals: Signals = {
            "alone": alone,
            "in_reply": in_reply,
            "in_thread": in_thread,
            "search": talk.hit.score,
            **talk.timing.signals(number),
            "anothers": float(talk.anothers[number]),
            "prompted": float(talk.is_prompted(number)),
            "length": math.log1p(len(talk.lines[number].terms)),
        }
        yield Spoken(talk, number, signals)


def _read(inquiry: Inquiry, lines: Sequence[Spoken]) -> Iterator[Spoken]:
    """Reads each line's sentences, and yields the lines that tell something about the right people."""
    question, deed = inquiry.question, Deed(inquiry)
    for line in lines:
        talk, is_prompted = line.talk, line.signals["prompted"]
        own = talk.sentences_for_them(line.number)
        line.sentences = trimmed(own, talk.speakers, with_questions=question.says("enquiry"))
        told = set(terms(line.text)).difference(*map(terms, talk.speakers))
        if line.sentences and all(map(deed.is_anothers, line.sentences)):
            continue
        if not gives_the_detail(question, line.text, talk.with_lead(line.number, line.text)):
            continue
        # One word can be a reply, or be said of oneself. Otherwise it is no news.
        is_news = len(told) + (is_prompted or says(line.text, "speaker")) > 1
        if is_news and any(is_about(inquiry, one, talk.people) for one in own):
            # "Thanks, Ana" doesn't give the name of a dog, but "Ana" may be who walks it.
            known = terms(" ".join([question.text, *(talk.speakers if question.wants != "person" else ())]))
            line.signals |= {
                "misfit": float(not offers(question.wants, line.text, known, inquiry.today)),
                "length": math.log1p(len(told)),
                # "I gave a talk." "What about?" The answer is in the reply to that.
                "follow_up": is_prompted * (talk is lines[0].talk and line.number == lines[0].number + 2),
            }
            yield line


def _put_to(model: Reranker, lines: Sequence[Spoken], signal: Signal) -> None:
    passages = (with_unsaid_names(one.talk.with_lead(one.number, one.text), one.talk.people) for one in lines)
    pairs = [(line.asked, passage) for line, passage in zip(lines, passages, strict=True)]
    for line, verdict in zip(lines, relevances(model, pairs), strict=True):
        line.signals[signal] = verdict
