"""Scores the remarks of the conversations that a search found, and decides whether they answer at all.

Some line is always the best one, so its rank alone says nothing.
"""

import math
from collections.abc import Sequence
from statistics import fmean

from core.answer.filler import Remark, around
from core.answer.inquiry import Inquiry, Named
from core.answer.relevance.chances import (
    DETAIL,
    SPEAKER,
    SUBJECT,
    SURE,
    Signals,
    chance,
    cosines,
)
from core.answer.relevance.eligibility import Topic
from core.answer.relevance.scores import Scored, nameless
from core.answer.talk.best_lines import CHECKED, Spoken, best_lines, worth_quoting
from core.answer.talk.exchanges import Conversation
from core.language.questions.question import Question
from core.language.words.lexicon import says
from core.language.words.terms import terms
from core.language.words.units import Name, Word
from core.ports.models import Embedder, Reranker
from core.search.retrieval import Hit

FADING = 9.0  # a line's chance falls by e over this much of a gap to the best one
DATED = 0.2  # the cosine that a sentence gains by naming the day that is asked about

SAME_WORD = 0.6  # the cosine that a word usually has with itself in another sentence
UNLIKE = SAME_WORD / 2
BY_THE_DAY_ALONE = 0.6  # the most that a line's chance can be for its date only; it brings a warning
FEW_LINES, MANY_LINES = 150, 750  # the range of the conversations in the fit


def score_talk(
    inquiry: Inquiry,
    embedder: Embedder,
    reranker: Reranker,
    hits: Sequence[Hit],
    named: Named,
    topic: Sequence[Word],
) -> list[Scored]:
    """Gives the best remarks of the conversations, each with its chance of answering, best first."""
    things = [name for name in inquiry.named if name.text in named and not _is_somebody(inquiry, name)]
    people = {text: pages for text, pages in named.items() if all(text != name.text for name in things)}
    talks = [Conversation(inquiry, hit, hit.talk, people) for hit in hits if hit.talk]
    talks = [talk for talk in talks if talk.has_them]
    needed = [name for name in things if not says(name.text, "holiday")]  # a time, which goes without saying
    if not (lines := best_lines(inquiry, reranker, _dealing_with(needed, talks))):
        return []
    wanted = Topic(inquiry.brain, [*topic, *(word for word in inquiry.question.words if word.name in things)])
    for line in lines:
        line.signals["cover"] = wanted.share_in(set(terms(line.text)))
    _find_key_sentences(embedder, lines)
    first = lines[:CHECKED]
    lines[0].signals |= verdict_signals(inquiry.question, wanted, first, talks)
    answers, is_contested = verdict(first), lines[0].signals["others_words"] > 0
    lines = worth_quoting(lines) if answers >= SURE else lines
    return [
        _scored(line, answers * math.exp((line.score - lines[0].score) / FADING), is_contested)
        for line in lines
    ]


def _is_somebody(inquiry: Inquiry, name: Name) -> bool:
    pages = inquiry.named[name]
    return any(page.type == "person" for page in pages) if pages else name.guess == "person"


def _dealing_with(things: Sequence[Name], talks: list[Conversation]) -> list[Conversation]:
    """Keeps the conversations that have any of the things named; or none, if some thing is in none."""
    having = [[talk for talk in talks if talk.deals_with(name)] for name in things]
    if not all(having):
        return []
    return [talk for talk in talks if not things or any(talk in own for own in having)]


def _find_key_sentences(embedder: Embedder, lines: Sequence[Spoken]) -> None:
    names = lines[0].talk.names
    pairs = [
        (nameless(line.asked, names), nameless(one.wording, names))
        for line in lines
        for one in line.sentences
    ]
    found = iter(cosines(embedder, pairs))
    for line in lines:
        own = [next(found) for _ in line.sentences]
        dated = [DATED * line.talk.timing.is_told_by(one.wording) for one in line.sentences]
        worth = [cosine + gain for cosine, gain in zip(own, dated, strict=True)]
        line.key, line.signals["meaning"] = worth.index(max(worth)), max(own)


def _scored(line: Spoken, its_chance: float, is_contested: bool) -> Scored:
    prompt = line.talk.prompt_of(line.number) if line.leans_on_prompt else None
    remark = Remark(
        around(line.sentences, line.key), prompt, is_contested, line.talk.timing.is_too_early(line.number)
    )
    return Scored(line.sentences[line.key], line.signals, its_chance, remark)


def verdict(lines: Sequence[Spoken]) -> float:
    """Gives the chance that the lines answer: the least of those for subject, speaker and detail.

    The best line holds the signals.
    """
    signals = lines[0].signals
    is_off_the_day = signals["only_the_day"] and not signals["on_date"]
    if not any(line.is_on_topic for line in lines) or _is_unheard_of(signals) or is_off_the_day:
        return 0.0
    has_the_subject = signals["only_the_day"] and signals["tells_date"]
    parts = (SPEAKER, DETAIL) if has_the_subject else (SUBJECT, SPEAKER, DETAIL)
    least = min(chance(signals, weights) for weights in parts)
    is_tied_by_the_day = signals["on_date"] and not (signals["only_the_day"] or lines[0].says_it_itself)
    return min(least, BY_THE_DAY_ALONE) if is_tied_by_the_day else least


def verdict_signals(
    question: Question, topic: Topic, lines: Sequence[Spoken], talks: Sequence[Conversation]
) -> Signals:
    """Gives the signals by which `verdict` judges the subject, the speaker and the detail."""
    return {
        **_of_the_subject(question, topic, lines, talks),
        **_of_the_speaker(topic, lines[0], talks),
        **_of_the_detail(question, topic, lines),
        # "What did Ana do on May 3?" has no subject but the day.
        "only_the_day": float(
            bool(question.days and not question.days.is_open) and not question.topic("passes_time")
        ),
        "yes_or_no": float(question.is_yes_or_no),
    }


def _is_unheard_of(signals: Signals) -> bool:
    """Whether nothing like what the question takes for granted came up in the conversations.

    Asked when the plumber comes, the models like any date. Something like a plumber must come up.
    """
    return signals["presumed"] > 0 and signals["anywhere"] < UNLIKE and not signals["on_date"]


def _of_the_subject(
    question: Question, topic: Topic, lines: Sequence[Spoken], talks: Sequence[Conversation]
) -> Signals:
    weights = topic.weights
    nearness = {word: _nearest(lines[0], talks, {word: 1})[0] for word in weights}
    # "Which city was the convention in?" needs a convention. It needn't find the word "city".
    given = (word.text for word, _ in topic.words if word.tag != "verb" and not question.is_focus(word))
    heard = min(max(lines[0].talk.hit.lines_heard, FEW_LINES), MANY_LINES)
    return {
        "best_thread": max(line.signals["in_thread"] for line in lines),
        "best_meaning": max(line.signals["meaning"] for line in lines),
        "best_rerank": max(line.signals["rerank"] for line in lines),
        "best_check": max(line.signals.get("check", 0) for line in lines),
        "anywhere": fmean(nearness.values(), weights.values()) if weights else SAME_WORD,
        "presumed": sum(weights[word] * max(0, SAME_WORD - nearness[word]) for word in given),
        # Few words are easily matched by chance, and the more so among many lines.
        "words": math.log1p(len(topic.words)),
        "size": math.log(heard / FEW_LINES),
    }


def _of_the_speaker(topic: Topic, best: Spoken, talks: Sequence[Conversation]) -> Signals:
    """Gives the signals for whose story it is: probably somebody else's, if they say more about it."""
    theirs, others = map(max, best.talk.shares(topic), talks[0].shares(topic))
    theirs_alike, others_alike = _nearest(best, talks, {})
    return {
        "others_words": max(0, others - theirs),
        "others_meaning": others_alike - theirs_alike if others_alike else 0.0,
        "several": float(len(best.talk.named) > 1),
    }


def _of_the_detail(question: Question, topic: Topic, lines: Sequence[Spoken]) -> Signals:
    """Gives the signals for whether the lines have the very detail that was asked for.

    A near miss has the words, yet fails the checker. It is likeliest where one thing is wanted.
    """
    kinds = [word.norm for word, _ in topic.words if question.is_focus(word)]
    wants_several = any(kind.endswith("s") and not kind.endswith("ss") for kind in kinds)
    return {
        "mean_check": fmean(line.signals.get("check", 0) for line in lines),
        "best_cover": max(line.signals["cover"] for line in lines),
        "wants_name": float(question.wants == "name"),
        "wants_figure": float(question.wants in ("number", "count", "money")),
        "wants_which": float(bool(kinds) and not wants_several),
    }


def _nearest(best: Spoken, talks: Sequence[Conversation], words: dict[str, float]) -> tuple[float, float]:
    """The best likeness to the words, or to the whole question: of those asked about, and of the others.

    The question that the best line replies to counts as its speaker's.
    """
    is_a_reply = best.signals["prompted"] and best.talk.only_asks(best.number - 1)
    prompt, nearest = (best.talk, best.number - 1) if is_a_reply else None, {False: 0.0, True: 0.0}
    for talk in talks:
        for number, alike in enumerate(talk.matches.of_words(words).likeness()):
            whose = talk.anothers[number] and (talk, number) != prompt
            nearest[whose] = max(nearest[whose], alike)
    return nearest[False], nearest[True]
