"""Whether a sentence is about somebody else, where the question says "my address" or "the vet's number"."""

from collections.abc import Iterator, Sequence
from itertools import takewhile

from core.capture.context import name_of
from core.language.contact_details import kinds_named
from core.language.descriptions import descriptions
from core.language.lexicon import Language, entries, language_of, says
from core.language.questions import Question
from core.language.quotations import is_quoted, quotations
from core.language.terms import terms, words
from core.language.tokens import Token
from core.language.vocabulary import vocabulary
from core.language.words import Word, word_at
from core.memory.records import Source, blank
from core.recall.evidence import Candidate, candidates_from
from core.recall.inquiry import Inquiry
from core.recall.kin import FAMILY

TOLD = 40  # the newest facts on somebody that are searched for their role
DETAILS = ("place", "number", "money")
REACH = 3  # words from an owner to the thing: "her new work phone"


def is_somebody_elses(inquiry: Inquiry, candidate: Candidate) -> bool:
    question = inquiry.question
    names_only_places = all(name.seems("place") for name in inquiry.named)
    if not (names_only_places and question.is_about_asker):
        return False
    # 'My motto is "I never run"' tells of my motto. 'My aunt said "I never run"' doesn't tell whether I run.
    if things := _things_owned(question):
        return _is_anothers(inquiry, candidate, things)
    by_another = _quotes_another(candidate, unless="nominative") or inquiry.is_another(candidate.speaker)
    asks_of_self = any(word.has("speaker") and word.has("nominative") for word in question.words)
    tells_of_self = says(candidate.wording, "speaker") and not says(candidate.wording, "listener")
    return bool(by_another and asks_of_self and tells_of_self)


def is_of_another_role(inquiry: Inquiry, candidate: Candidate, topic: Sequence[Word]) -> bool:
    """Mum's pills are not Dad's, and Ana's number is the plumber's only if she is known as the plumber."""
    question, roles = inquiry.question, vocabulary(inquiry.brain.schema).roles
    described = {one.title[-1] for one in descriptions(question)}
    nearby = [candidate.page.title, candidate.before, candidate.in_full, candidate.after]
    for word in topic:
        predicates = {role.predicate for role in roles.get(word.norm, ())} if word.tag == "noun" else set()
        at = question.words.index(word)
        before, is_an_owner = word_at(question.words, at - 1), word_at(question.words, at + 1).has("genitive")
        is_a_relative = predicates == {FAMILY} and before.norm != "a"  # "be a dad"
        if is_a_relative or (predicates and (is_an_owner or word in described)):
            fitting = set(terms(" ".join(words_for(question.language, word))))
            is_said = any(fitting.intersection(terms(text)) for text in nearby)
            if not (is_said or _is_known_as(inquiry, candidate, fitting, before.has("speaker"))):
                return True
    return False


def _is_known_as(inquiry: Inquiry, candidate: Candidate, role: set[str], is_the_askers: bool) -> bool:
    """Whether some other note gives that role to one of those whom the sentence is about."""
    memory = inquiry.brain.memory
    others = candidate.about - {inquiry.asker, *(id for page in inquiry.pages for id in page.ids)}
    known = (fact for page in memory.pages(others).values() for fact in memory.timeline(page, TOLD))
    facts = [fact for fact in known if role.intersection(terms(fact.quote))]
    if not is_the_askers:
        return bool(facts)
    sources = memory.get_many(Source, {fact.source for fact in facts})
    return any(not _is_anothers(inquiry, one, role) for one in candidates_from(inquiry, facts, sources))


def _is_anothers(inquiry: Inquiry, sentence: Candidate, thing: set[str]) -> bool:
    """ "Ana's dentist", or her own "my dentist"."""
    language = language_of(sentence.wording)
    tokens = language.tokens(sentence.wording)
    by_another = _quotes_another(sentence, unless="speaker") or inquiry.is_another(sentence.speaker)
    places = (i for i, token in enumerate(tokens) if thing.intersection(terms(token.text)))
    owners = [_owner_before(language, tokens, i) for i in places]
    return bool(owners) and set(owners) <= ({"other", "speaker"} if by_another else {"other"})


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
