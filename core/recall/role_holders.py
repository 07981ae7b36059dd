"""Whether a sentence is about the right one of the people who are known by a role: the vet, Ana's boss."""

from collections.abc import Iterator, Sequence

from core.capture.context import name_of
from core.language.contact_details import kinds_named
from core.language.descriptions import descriptions
from core.language.lexicon import Language, entries, language_of, says
from core.language.questions import Question
from core.language.relations import FAMILY
from core.language.terms import terms, words
from core.language.tokens import Token
from core.language.vocabulary import vocabulary
from core.language.words import Word, word_at
from core.memory.records import Source
from core.recall.evidence import Candidate, candidates_from
from core.recall.inquiry import Inquiry
from core.recall.ownership import is_anothers

TOLD = 40  # the newest facts on somebody that are searched for their role
_DETAILS = ("place", "number", "money")
_TRADE_ENDINGS = ("er", "or", "ist", "ian", "ant", "man", "smith")


def is_of_another_role(inquiry: Inquiry, candidate: Candidate, roles: Sequence[Word]) -> bool:
    """Mum's pills are not Dad's, and Ana's number is the plumber's only if she is known as the plumber."""
    question = inquiry.question
    nearby = [candidate.page.title, candidate.before, candidate.in_full, candidate.after]
    return any(
        not any(mentions(question.language, text, role) for text in nearby)
        and not _is_known_as(inquiry, candidate, role)
        for role in roles
    )


def is_of_their_relative(inquiry: Inquiry, candidate: Candidate) -> bool:
    """ "Raj's assistant is at chloe@acme.com" doesn't give Raj's address, nor "Tom's wife is 40" his age."""
    question, roles = inquiry.question, vocabulary(inquiry.brain.schema).roles
    if (
        len(inquiry.named) != 1
        or any(one.roles for one in question.sentences)
        or not _wants_a_detail(question)
    ):
        return False
    language = language_of(candidate.wording)
    tokens = language.tokens(candidate.wording)
    ends = list(_after_names(tokens, [words(page.title) for page in inquiry.people]))
    owns_a_role = (language.at(tokens, i, "genitive") and _norm(tokens, i + 1) in roles for i in ends)
    genders = {name_of(page).gender for page in inquiry.people}
    pronouns = ["plural", *(gender for gender in ("male", "female") if genders & {gender, ""})]
    return bool(ends) and all(owns_a_role) and not language.find(tokens, *pronouns)


def _wants_a_detail(question: Question) -> bool:
    """Of the person, and not of "Raj's table"."""
    if kinds_named(question.language, question.words):
        return True
    return question.wants in _DETAILS and len(question.topic()) < 2 and not question.says("speaker")


def mentions(language: Language, text: str, role: Word) -> bool:
    """By that word or another for the same role. A mother-in-law is no mother, nor the other way round."""
    if not role.has("in_law") and says(text, "in_law"):
        tokens = language.tokens(text)
        text = " ".join(one.text for i, one in enumerate(tokens) if not language.at(tokens, i, "in_law"))
    said = set(terms(text))
    return any(own and set(own) <= said for own in map(terms, words_for(language, role)))


def has_as_an_owner(text: str, role: Word) -> bool:
    """ "My cousin's number" does, and "my cousin Ben's number" doesn't."""
    language = language_of(text)
    tokens = language.tokens(text)
    owners = (token for i, token in enumerate(tokens) if language.at(tokens, i + 1, "genitive"))
    return any(mentions(language, token.text, role) for token in owners)


def words_for(language: Language, role: Word) -> list[str]:
    """What a note may call somebody whom a question calls by this word."""
    _, others = language.value([role], 0, "same_role")
    return [role.text, *entries(others or "")]


def roles_asked_about(inquiry: Inquiry, topic: Sequence[Word]) -> Iterator[Word]:
    """Where a question has more to go by ("how much rent does our tenant pay?"), the models can judge."""
    question, known = inquiry.question, vocabulary(inquiry.brain.schema)
    singly = (one for one in descriptions(question) if not one.is_of_several)
    described = {one.title[-1] for one in singly if len(set(topic) - set(one.words)) < 2}
    for word in (word for word in topic if word.tag == "noun"):
        predicates = {role.predicate for role in known.roles.get(word.norm, ())}
        at = question.words.index(word)
        before, after = word_at(question.words, at - 1), word_at(question.words, at + 1)
        is_a_relative = predicates == {FAMILY} and before.norm != "a"  # not "be a dad"
        may_be_a_trade = word.norm.endswith(_TRADE_ENDINGS)  # no list has every one
        is_an_owner = after.has("genitive") and (
            predicates or (may_be_a_trade and kinds_named(question.language, question.words))
        )
        is_the_subject = word in described and (predicates or may_be_a_trade)
        if (is_a_relative or is_an_owner or is_the_subject) and not after.name:  # "my son Leo" says who
            yield word


def _is_known_as(inquiry: Inquiry, candidate: Candidate, role: Word) -> bool:
    """Whether some other note gives that role to one of those whom the sentence is about."""
    question, memory = inquiry.question, inquiry.brain.memory
    others = candidate.about - {inquiry.asker, *(id for page in inquiry.pages for id in page.ids)}
    known = (fact for page in memory.pages(others).values() for fact in memory.timeline(page, TOLD))
    facts = [fact for fact in known if mentions(question.language, fact.quote, role)]
    if not word_at(question.words, question.words.index(role) - 1).has("speaker"):
        return bool(facts)
    sentences = candidates_from(inquiry, facts, memory.get_many(Source, {fact.source for fact in facts}))
    called = set(terms(" ".join(words_for(question.language, role))))
    return any(not is_anothers(inquiry, one, called) for one in sentences)


def _after_names(tokens: Sequence[Token], names: Sequence[list[str]]) -> Iterator[int]:
    """Where each mention of them ends. A relative may share the surname."""
    for i, token in enumerate(tokens):
        if own := [name for name in names if name[:1] == [token.norm]]:
            in_full = (name for name in own if [one.norm for one in tokens[i : i + len(name)]] == name)
            yield i + max(map(len, in_full), default=1)


def _norm(tokens: Sequence[Token], at: int) -> str:
    return tokens[at].norm if at < len(tokens) else ""
