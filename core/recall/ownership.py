"""Whether a sentence is about somebody else, where the question says "my address"."""

from collections.abc import Iterator
from itertools import takewhile

from core.language.lexicon import Language, language_of, says
from core.language.questions import Question
from core.language.quotations import is_quoted, quotations
from core.language.terms import terms, words
from core.language.tokens import Token
from core.memory.records import blank
from core.recall.evidence import Candidate
from core.recall.inquiry import Inquiry

REACH = 3  # words from an owner to the thing: "her new work phone"


def is_somebody_elses(inquiry: Inquiry, candidate: Candidate) -> bool:
    question = inquiry.question
    names_only_places = all(name.seems("place") for name in inquiry.named)
    if not (names_only_places and question.is_about_asker):
        return False
    # 'My motto is "I never run"' tells of my motto. 'My aunt said "I never run"' doesn't tell whether I run.
    if things := _things_owned(question):
        return is_anothers(inquiry, candidate, things)
    by_another = _quotes_another(candidate, unless="nominative") or inquiry.is_another(candidate.speaker)
    tells_of_self = says(candidate.wording, "speaker") and not says(candidate.wording, "listener")
    return bool(by_another and question.asks_of_self and tells_of_self)


def is_anothers(inquiry: Inquiry, sentence: Candidate, thing: set[str]) -> bool:
    """ "Ana's dentist", or her own "my dentist"."""
    language = language_of(sentence.wording)
    tokens = language.tokens(sentence.wording)
    by_another = _quotes_another(sentence, unless="speaker") or inquiry.is_another(sentence.speaker)
    places = (i for i, token in enumerate(tokens) if thing.intersection(terms(token.text)))
    owners = [_owner_before(language, tokens, i) for i in places]
    return bool(owners) and set(owners) <= ({"other", "speaker"} if by_another else {"other"})


def _quotes_another(candidate: Candidate, unless: str) -> bool:
    """It has a quoted "I" or "my", and none of that class outside the quotation."""
    source, language = candidate.source, language_of(candidate.wording)
    tokens = language.tokens(source.text, candidate.fact.span)
    places = [i for i in range(len(tokens)) if language.at(tokens, i, "speaker")]
    quoted = {i for i in places if is_quoted(source.text, tokens[i].span.start)}
    if not quoted or any(language.at(tokens, i, unless) for i in places if i not in quoted):
        return False
    # A note that is nothing but a quotation has nobody else to say it.
    return bool(words(blank(source.visible, list(quotations(source.text)))))


def _things_owned(question: Question) -> set[str]:
    """The terms of "phone number" in "my phone number"."""
    asked = question.words
    starts = (i + 1 for i, word in enumerate(asked) if word.has("speaker") and word.has("possessive"))
    nouns = (word for start in starts for word in takewhile(lambda one: one.tag == "noun", asked[start:]))
    return {term for word in nouns for term in terms(word.text)}


def _owner_before(language: Language, tokens: list[Token], at: int) -> str:
    """One of "speaker" and "other"; or empty, if it is the listener's or nobody's."""
    for i in _backwards(language, tokens, at):
        if language.at(tokens, i, "genitive"):
            is_a_name = tokens[i - 1].text.istitle() and not language.classes(tokens[i - 1].norm)
            return "other" if is_a_name or language.at(tokens, i - 1, "kinship") else ""
        if language.at(tokens, i, "possessive") and not language.at(tokens, i, "listener", "speakers"):
            return "speaker" if language.at(tokens, i, "speaker") else "other"
        if language.at(tokens, i - 1, "have") and language.at(tokens, i - 2, "speaker"):  # I have a boat
            return "speaker"
    return ""


def _backwards(language: Language, tokens: list[Token], at: int) -> Iterator[int]:
    """Up to the first word of grammar, which is where an owner would stand."""
    for i in reversed(range(max(0, at - REACH), at)):
        yield i
        if language.at(tokens, i, "grammar_words") or not tokens[i].norm[0].isalnum():
            return
