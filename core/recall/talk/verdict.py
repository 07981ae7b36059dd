"""The signs of whether conversations answer a question at all. Some line is always the best one."""

from collections.abc import Sequence

from core.language.questions import Question
from core.recall.talk.conversation import Conversation
from core.recall.talk.lines import Spoken
from core.recall.topics import Topic

ON_TOPIC = 0.25  # the cosine that a sentence needs when nothing else ties it to the question
SAME_WORD = 0.6  # the cosine that a word usually has with itself in another sentence


def is_on_topic(line: Spoken) -> bool:
    """A line's matches may all be in the speaker's own question, which tells nothing."""
    signals = line.signals
    return signals["meaning"] > ON_TOPIC or any(signals[name] > 0 for name in ("cover", "on_date", "rerank"))


def verdict_signals(
    question: Question, topic: Topic, lines: Sequence[Spoken], talks: Sequence[Conversation]
) -> dict[str, float]:
    best = lines[0]
    theirs, others = map(max, best.talk.shares(topic), talks[0].shares(topic))
    theirs_alike, others_alike = _nearest(talks, {})
    return {
        "line": best.score,
        "sentence": max(line.signals["meaning"] for line in lines),
        "passage": max(talk.hit.meaning for talk in talks),
        "topic": max(max(talk.matches.of_words(topic.weights).likeness(1, 1)) for talk in talks),
        "presumed": _presumed(question, topic, talks),
        # Somebody else has more to say about it, so it is probably their story.
        "others_words": max(0, others - theirs),
        "others_meaning": others_alike - theirs_alike if others_alike else 0.0,
        "several": float(len(best.talk.named) > 1),
        "off_date": float(bool(question.date) and not any(talk.is_on_date for talk in talks)),
        "yes_or_no": float(question.is_yes_or_no),
    }


def _presumed(question: Question, topic: Topic, talks: Sequence[Conversation]) -> float:
    """How much the question takes for granted that they never said.

    "Which city was the convention in?" needs a convention. It needn't find the word "city".
    """
    given = (word.text for word, _ in topic.words if word.tag != "verb" and not question.is_focus(word))
    return sum(topic.weights[word] * max(0, SAME_WORD - _nearest(talks, {word: 1})[0]) for word in given)


def _nearest(talks: Sequence[Conversation], words: dict[str, float]) -> tuple[float, float]:
    """The best likeness to the words, or to the whole question: of those asked about, and of the others."""
    best = {False: 0.0, True: 0.0}
    for talk in talks:
        for whose, alike in zip(talk.anothers, talk.matches.of_words(words).likeness(), strict=True):
            best[whose] = max(best[whose], alike)
    return best[False], best[True]
