"""Whether conversations answer a question at all. Some line is always the best one."""

import math
from collections.abc import Sequence
from statistics import fmean

from core.language.questions import Question
from core.recall.chances import DETAIL, SPEAKER, SUBJECT, chance
from core.recall.talk.conversation import Conversation
from core.recall.talk.lines import Spoken
from core.recall.topics import Topic

SAME_WORD = 0.6  # the cosine that a word usually has with itself in another sentence
UNLIKE = SAME_WORD / 2
BY_THE_DAY_ALONE = 0.6  # the most that a line's chance can be for its date only; it brings a warning
FEW_LINES, MANY_LINES = 150, 750  # the range of the conversations in the fit

Signals = dict[str, float]


def verdict(lines: Sequence[Spoken]) -> float:
    """The chance of an answer is that of its weakest part. The best line holds the signals."""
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
    """Asked when the plumber comes, the models like any date. Something like a plumber must have come up."""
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
    """If somebody else has more to say about it, it is probably their story."""
    theirs, others = map(max, best.talk.shares(topic), talks[0].shares(topic))
    theirs_alike, others_alike = _nearest(best, talks, {})
    return {
        "others_words": max(0, others - theirs),
        "others_meaning": others_alike - theirs_alike if others_alike else 0.0,
        "several": float(len(best.talk.named) > 1),
    }


def _of_the_detail(question: Question, topic: Topic, lines: Sequence[Spoken]) -> Signals:
    """A near miss has the words, yet fails the checker. It is likeliest where one thing is wanted."""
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
