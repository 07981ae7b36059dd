"""What is worth quoting of one line in a conversation: "Thanks, Ana!" and "And you?" are not."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from core.language import asking
from core.language.lexicon import language_of, says
from core.language.terms import terms
from core.language.turns import without_label
from core.recall.evidence import Candidate

LONGEST = 240  # characters
WEIGHTY_QUESTION = 3  # terms


@dataclass(frozen=True, slots=True)
class Remark:
    sentences: Sequence[Candidate]
    prompt: Candidate | None = None  # the question that it replies to, if it means little without
    is_contested: bool = False  # another speaker says more on the subject
    is_too_early: bool = False  # said long before the time that is asked about


def asks(sentence: str) -> bool:
    """In a chat, people leave the question mark out."""
    if not sentence[-1:].isalnum():
        return sentence.endswith(("?", "？"))
    language = language_of(sentence)
    tokens = language.tokens(without_label(sentence))
    return any(asking.asks(tokens[n:], language) for n in {0, language.at(tokens, 0, "small_talk")})


def is_own_news(sentence: str) -> bool:
    """Neither a question nor something about the listener."""
    return not asks(sentence) and (not says(sentence, "listener") or says(sentence, "speaker", "speakers"))


def trimmed(
    sentences: Sequence[Candidate], speakers: Collection[str], with_questions: bool
) -> list[Candidate]:
    """From the first sentence that tells something to the last."""
    telling = [
        n
        for n, one in enumerate(sentences)
        if (with_questions or not asks(one.wording)) and not _is_pleasantry(one.wording, speakers)
    ]
    return list(sentences[telling[0] : telling[-1] + 1]) if telling else []


def around(sentences: Sequence[Candidate], key: int) -> list[Candidate]:
    """As many as there is room for. People name a subject first, so what follows it counts for more."""
    first, last, room = key, key, LONGEST - len(sentences[key].wording)
    while last + 1 < len(sentences) and len(sentences[last + 1].wording) <= room:
        last += 1
        room -= len(sentences[last].wording)
    while first and len(sentences[first - 1].wording) <= room:
        first -= 1
        room -= len(sentences[first].wording)
    return list(sentences[first : last + 1])


def is_filler(sentence: str, speakers: Collection[str]) -> bool:
    """Too slight to stand alone, as "lucky you" and "how was it?" are. "I quit" and "$340" are not."""
    told, _ = _beyond_politeness(sentence)
    news = told - set(terms(" ".join(speakers)))
    if asks(sentence):
        return len(news) < WEIGHTY_QUESTION
    is_of_somebody = says(sentence, "speaker") or (news != told and "," not in sentence)  # not "welcome, Ana"
    return not news or not (len(news) > 1 or is_of_somebody or any(map(str.isdigit, "".join(news))))


def _is_pleasantry(sentence: str, speakers: Collection[str]) -> bool:
    told, is_polite = _beyond_politeness(sentence)
    return bool(is_polite or told) and told <= set(terms(" ".join(speakers)))  # "I am" may be the answer


def _beyond_politeness(sentence: str) -> tuple[set[str], bool]:
    """Its terms but for greetings and thanks, and whether it has any of those."""
    language = language_of(sentence)
    tokens = language.tokens(without_label(sentence))
    lengths = [language.at(tokens, n, "small_talk", "thanks") for n in range(len(tokens))]
    polite = {start + n for start, length in enumerate(lengths) for n in range(length)}
    return {term for n, one in enumerate(tokens) if n not in polite for term in terms(one.text)}, bool(polite)
