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
    return _says_it_itself(line) or line.signals["on_date"] > 0 or line.signals["rerank"] > 0


def worth_quoting(lines: Sequence[Spoken]) -> list[Spoken]:
    """The models read a line with the one before it, and so favour whatever was said after the answer."""
    best = next(filter(is_on_topic, lines))
    return [
        line
        for line in lines
        if line is best or _says_it_itself(line) or line.leans_on_prompt or line.signals["follow_up"]
    ]


def _says_it_itself(line: Spoken) -> bool:
    return line.signals["meaning"] > ON_TOPIC or line.signals["cover"] > 0


def verdict_signals(
    question: Question, topic: Topic, lines: Sequence[Spoken], talks: Sequence[Conversation]
) -> dict[str, float]:
    best = lines[0]
    theirs, others = map(max, best.talk.shares(topic), talks[0].shares(topic))
    theirs_alike, others_alike = _nearest(best, talks, {})
    return {
        "line": best.score,
        "sentence": max(line.signals["meaning"] for line in lines),
        "passage": max(talk.hit.meaning for talk in talks),
        "topic": max(max(talk.matches.of_words(topic.weights).likeness(1, 1)) for talk in talks),
        "word_for_word": float(best.signals["cover"] > 0.99),
        "presumed": _presumed(question, topic, best, talks),
        # Somebody else has more to say about it, so it is probably their story.
        "others_words": max(0, others - theirs),
        "others_meaning": others_alike - theirs_alike if others_alike else 0.0,
        "several": float(len(best.talk.named) > 1),
        "off_date": float(bool(question.date) and not any(talk.is_on_date for talk in talks)),
        "yes_or_no": float(question.is_yes_or_no),
    }


def _presumed(question: Question, topic: Topic, best: Spoken, talks: Sequence[Conversation]) -> float:
    """How much the question takes for granted that they never said.

    "Which city was the convention in?" needs a convention. It needn't find the word "city".
    """
    given = (word.text for word, _ in topic.words if word.tag != "verb" and not question.is_focus(word))
    return sum(
        topic.weights[word] * max(0, SAME_WORD - _nearest(best, talks, {word: 1})[0]) for word in given
    )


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
