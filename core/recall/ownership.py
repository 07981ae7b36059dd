"""Whether a sentence is about somebody else, where the question says "my address" or "the vet's number"."""

from collections.abc import Iterator, Sequence
from itertools import chain, takewhile

from core.capture.context import name_of
from core.language.contact_details import kinds_named
from core.language.descriptions import descriptions
from core.language.lexicon import Language, entries, language_of
from core.language.questions import Question
from core.language.quotations import is_quoted, quotations
from core.language.terms import terms, words
from core.language.tokens import Token
from core.language.vocabulary import vocabulary
from core.language.words import Word, word_at
from core.memory.records import blank
from core.recall.evidence import Candidate
from core.recall.inquiry import Inquiry

TOLD = 40  # the newest facts on somebody that are searched for their role
DETAILS = ("place", "number", "money")
REACH = 3  # words from an owner to the thing: "her new work phone"


def is_somebody_elses(inquiry: Inquiry, candidate: Candidate) -> bool:
    question = inquiry.question
    names_only_places = all(name.seems("place") for name in inquiry.named)
    if not (names_only_places and question.is_about_asker):
        return False
    language = language_of(candidate.wording)
    tokens = language.tokens(candidate.wording)
    things = _things_owned(question)
    # 'My motto is "I never run"' tells of my motto. 'My aunt said "I never run"' doesn't tell whether I run.
    is_quotation = _quotes_another(candidate, unless="speaker" if things else "nominative")
    by_another = is_quotation or inquiry.is_another(candidate.speaker)
    if things:
        places = (i for i, token in enumerate(tokens) if things.intersection(terms(token.text)))
        owners = [_owner_before(language, tokens, i) for i in places]
        return bool(owners) and set(owners) <= ({"other", "speaker"} if by_another else {"other"})
    asks_of_self = any(word.has("speaker") and word.has("nominative") for word in question.words)
    tells_of_self = language.find(tokens, "speaker") and not language.find(tokens, "listener")
    return bool(by_another and asks_of_self and tells_of_self)


def is_of_another_role(inquiry: Inquiry, candidate: Candidate, topic: Sequence[Word]) -> bool:
    """Mum's pills are not Dad's, and Ana's number is the plumber's only if she is known as the plumber."""
    question, memory, roles = inquiry.question, inquiry.brain.memory, vocabulary(inquiry.brain.schema).roles
    others = candidate.about - {inquiry.asker, *(id for page in inquiry.pages for id in page.ids)}
    described = {one.title[-1] for one in descriptions(question)}
    for word in topic:
        predicates = {role.predicate for role in roles.get(word.norm, ())} if word.tag == "noun" else set()
        at = question.words.index(word)
        is_an_owner = word_at(question.words, at + 1).has("genitive")
        is_a_relative = predicates == {"family"} and word_at(question.words, at - 1).norm != "a"  # "be a dad"
        if is_a_relative or (predicates and (is_an_owner or word in described)):
            fitting = set(terms(" ".join(words_for(question.language, word))))
            nearby = [candidate.page.title, candidate.before, candidate.in_full, candidate.after]
            known = (
                fact.quote for page in memory.pages(others).values() for fact in memory.timeline(page, TOLD)
            )
            if all(fitting.isdisjoint(terms(text)) for text in chain(nearby, known)):
                return True
    return False


def is_of_their_relative(inquiry: Inquiry, candidate: Candidate) -> bool:
    """ "Raj's assistant is at chloe@acme.com" doesn't give Raj's address, nor "Tom's wife is 40" his age."""
    question, roles = inquiry.question, vocabulary(inquiry.brain.schema).roles
    wants_a_detail = question.wants in DETAILS or kinds_named(question.language, question.words)
    if not wants_a_detail or len(inquiry.named) != 1 or any(one.roles for one in question.sentences):
        return False
    language = language_of(candidate.wording)
    tokens = language.tokens(candidate.wording)
    names = {word for page in inquiry.people for word in words(page.title)}
    ends = [i for i, token in enumerate(tokens) if token.norm in names and _norm(tokens, i + 1) not in names]
    owns_a_role = (language.at(tokens, i + 1, "genitive") and _norm(tokens, i + 2) in roles for i in ends)
    genders = {name_of(page).gender for page in inquiry.people}
    pronouns = ["plural", *(gender for gender in ("male", "female") if genders & {gender, ""})]
    return bool(ends) and all(owns_a_role) and not language.find(tokens, *pronouns)


def _norm(tokens: Sequence[Token], at: int) -> str:
    return tokens[at].norm if at < len(tokens) else ""


def words_for(language: Language, role: Word) -> list[str]:
    """What a note may call somebody whom a question calls by this word."""
    _, others = language.value([role], 0, "same_role")
    return [role.text, *entries(others or "")]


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
            return "other" if is_a_name else ""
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
