"""Whether a sentence is about somebody else's address, where the question is about "my address"."""

from collections.abc import Iterator
from itertools import takewhile

from core.language.lexicon import Language, language_of
from core.language.questions import Question
from core.language.terms import terms
from core.language.tokens import Token
from core.recall.evidence import Candidate
from core.recall.inquiry import Inquiry

REACH = 3  # words from an owner to the thing: "her new work phone"


def is_somebody_elses(inquiry: Inquiry, candidate: Candidate) -> bool:
    question = inquiry.question
    if inquiry.named or not question.is_about_asker:
        return False
    language = language_of(candidate.wording)
    tokens, by_another = language.tokens(candidate.wording), inquiry.is_another(candidate.speaker)
    if things := _things_owned(question):
        places = (i for i, token in enumerate(tokens) if things.intersection(terms(token.text)))
        owners = [_owner_before(language, tokens, i) for i in places]
        return bool(owners) and set(owners) <= ({"other", "speaker"} if by_another else {"other"})
    asks_of_self = any(word.has("speaker") and word.has("nominative") for word in question.words)
    tells_of_self = language.find(tokens, "speaker") and not language.find(tokens, "listener")
    return bool(by_another and asks_of_self and tells_of_self)


def _things_owned(question: Question) -> set[str]:
    """The terms of "phone number" in "my phone number"."""
    words = question.words
    starts = (i + 1 for i, word in enumerate(words) if word.has("speaker") and word.has("possessive"))
    nouns = (word for start in starts for word in takewhile(lambda one: one.tag == "noun", words[start:]))
    return {term for word in nouns for term in terms(word.text)}


def _owner_before(language: Language, tokens: list[Token], at: int) -> str:
    """One of "speaker" and "other"; or empty, if it is the listener's or nobody's."""
    for i in _backwards(language, tokens, at):
        if language.at(tokens, i, "genitive"):
            is_a_name = tokens[i - 1].text.istitle() and not language.classes(tokens[i - 1].norm)
            return "other" if is_a_name else ""
        if language.at(tokens, i, "possessive") and not language.at(tokens, i, "listener", "speakers"):
            return "speaker" if language.at(tokens, i, "speaker") else "other"
    return ""


def _backwards(language: Language, tokens: list[Token], at: int) -> Iterator[int]:
    """Up to the first word of grammar, which is where an owner would stand."""
    for i in reversed(range(max(0, at - REACH), at)):
        yield i
        if language.at(tokens, i, "grammar_words") or not tokens[i].norm[0].isalnum():
            return
