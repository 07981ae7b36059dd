"""Whether a sentence is about the right person, where the question says "my address", "Ana's boss" or "Tom
bought".
"""

from collections.abc import Iterator, Sequence
from itertools import takewhile

from core.answer.evidence import Candidate, candidates_from
from core.answer.inquiry import Inquiry
from core.facts.name_context import name_of, setting_for
from core.folding import words
from core.language.grammar.clauses import Clause
from core.language.grammar.parser import parse
from core.language.grammar.sentence_parts import kinds_named
from core.language.questions.question import Question, descriptions
from core.language.speakers.quotations import is_quoted, quotations
from core.language.statements.relations import FAMILY
from core.language.words.lexicon import Language, WordClass, WordClasses, entries, language_of, says
from core.language.words.terms import terms
from core.language.words.tokens import Token
from core.language.words.units import Word, word_at
from core.language.words.vocabulary import vocabulary
from core.memory.records import Source, blank

REACH = 3  # words from an owner to the thing: "her new work phone"

TOLD = 40  # the newest facts on somebody that are searched for their role
_DETAILS = ("place", "number", "money")
_TRADE_ENDINGS = ("er", "or", "ist", "ian", "ant", "man", "smith")

_MAY_BE_THEM: WordClasses = ("speaker", "speakers", "listener", "object_pronoun")  # "Tom drove me"


def is_somebody_elses(inquiry: Inquiry, candidate: Candidate) -> bool:
    """Whether the asker asks about themselves, and the sentence tells of somebody else's thing or deed."""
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
    """Whether the sentence only has the thing as another's: "Ana's dentist", or her own "my dentist"."""
    language = language_of(sentence.wording)
    tokens = language.tokens(sentence.wording)
    by_another = _quotes_another(sentence, unless="speaker") or inquiry.is_another(sentence.speaker)
    places = (i for i, token in enumerate(tokens) if thing.intersection(terms(token.text)))
    owners = [_owner_before(language, tokens, i) for i in places]
    return bool(owners) and set(owners) <= ({"other", "speaker"} if by_another else {"other"})


def _quotes_another(candidate: Candidate, unless: WordClass) -> bool:
    """Whether the sentence has a quoted "I" or "my", and none of the class `unless` outside the quote."""
    source, language = candidate.source, language_of(candidate.wording)
    tokens = language.tokens(source.text, candidate.fact.span)
    places = [i for i in range(len(tokens)) if language.at(tokens, i, "speaker")]
    quoted = {i for i in places if is_quoted(source.text, tokens[i].span.start)}
    if not quoted or any(language.at(tokens, i, unless) for i in places if i not in quoted):
        return False
    # A note that is nothing but a quotation has nobody else to say it.
    return bool(words(blank(source.visible, list(quotations(source.text)))))


def _things_owned(question: Question) -> set[str]:
    """Gives the terms for what the asker calls theirs: those of "phone number" in "my phone number"."""
    asked = question.words
    starts = (i + 1 for i, word in enumerate(asked) if word.has("speaker") and word.has("possessive"))
    nouns = (word for start in starts for word in takewhile(lambda one: one.tag == "noun", asked[start:]))
    return {term for word in nouns for term in terms(word.text)}


def _owner_before(language: Language, tokens: list[Token], at: int) -> str:
    """Tells who owns the word at `at`: "speaker", "other", or "" for the listener or nobody."""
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
    """Yields the positions before `at`, back to the first word of grammar, where an owner would stand."""
    for i in reversed(range(max(0, at - REACH), at)):
        yield i
        if language.at(tokens, i, "grammar_words") or not tokens[i].norm[0].isalnum():
            return


def is_of_another_role(inquiry: Inquiry, candidate: Candidate, roles: Sequence[Word]) -> bool:
    """Whether a role asked about is neither in or near the sentence, nor held by anybody that it names.

    Mum's pills are not Dad's, and Ana's number is the plumber's only if she is known as the plumber.
    """
    question = inquiry.question
    nearby = [candidate.page.title, candidate.before, candidate.in_full, candidate.after]
    return any(
        not any(mentions(question.language, text, role) for text in nearby)
        and not _is_known_as(inquiry, candidate, role)
        for role in roles
    )


def is_of_their_relative(inquiry: Inquiry, candidate: Candidate) -> bool:
    """Whether a person's detail is asked for, and the sentence only tells of somebody tied to them.

    "Raj's assistant is at chloe@acme.com" doesn't give Raj's address, nor "Tom's wife is 40" his age.
    """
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
    singular: WordClasses = ("male", "female")
    pronouns: WordClasses = ("plural", *(gender for gender in singular if genders & {gender, ""}))
    return bool(ends) and all(owns_a_role) and not language.find(tokens, *pronouns)


def _wants_a_detail(question: Question) -> bool:
    """Whether the question asks for a detail of the person, and not of a thing such as "Raj's table"."""
    if kinds_named(question.language, question.words):
        return True
    return question.wants in _DETAILS and len(question.topic()) < 2 and not question.says("speaker")


def mentions(language: Language, text: str, role: Word) -> bool:
    """Whether the text mentions the role, by that word or another for it.

    A mother-in-law is no mother, nor the other way round.
    """
    if not role.has("in_law") and says(text, "in_law"):
        tokens = language.tokens(text)
        text = " ".join(one.text for i, one in enumerate(tokens) if not language.at(tokens, i, "in_law"))
    said = set(terms(text))
    return any(own and set(own) <= said for own in map(terms, words_for(language, role)))


def has_as_an_owner(text: str, role: Word) -> bool:
    """Whether the text has the role as an owner: "my cousin's number", not "my cousin Ben's number"."""
    language = language_of(text)
    tokens = language.tokens(text)
    owners = (token for i, token in enumerate(tokens) if language.at(tokens, i + 1, "genitive"))
    return any(mentions(language, token.text, role) for token in owners)


def words_for(language: Language, role: Word) -> list[str]:
    """What a note may call somebody whom a question calls by this word."""
    _, others = language.value([role], 0, "same_role")
    return [role.text, *entries(others or "")]


def roles_asked_about(inquiry: Inquiry, topic: Sequence[Word]) -> Iterator[Word]:
    """Yields the question's words for a role, such as "mum" or "plumber", that an answer must match.

    Where a question has more to go by ("how much rent does our tenant pay?"), the models can judge.
    """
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
    """Yields the position after each mention of the names.

    A mention must start with the first name, since a relative may share the surname.
    """
    for i, token in enumerate(tokens):
        if own := [name for name in names if name[:1] == [token.norm]]:
            in_full = (name for name in own if [one.norm for one in tokens[i : i + len(name)]] == name)
            yield i + max(map(len, in_full), default=1)


def _norm(tokens: Sequence[Token], at: int) -> str:
    return tokens[at].norm if at < len(tokens) else ""


class Deed:
    """The past action that a question asks about, to rule out sentences in which somebody else did it.

    "Tom ran the marathon" says nothing of "when did I run the marathon?".
    """

    def __init__(self, inquiry: Inquiry) -> None:
        self._inquiry, question = inquiry, inquiry.question
        self._names = set(words(" ".join(page.title for page in inquiry.pages)))
        self._terms, self._is_the_askers = set[str](), False
        clauses = (clause for sentence in question.sentences for clause in sentence.clauses)
        asked = (one for one in clauses if len(one.subject) == 1 and self._is_asked_about(one.subject[0]))
        if question.is_past and (clause := next(asked, None)):
            telling = [word for word in (clause.verb, *clause.rest[:1]) if word in question.topic()]
            self._terms = set(terms(telling[0].text if telling else ""))  # the "married" of "get married"
            self._is_the_askers = clause.subject[0].has("speaker")

    def is_anothers(self, sentence: Candidate) -> bool:
        """Whether the sentence tells of the action only as somebody else's."""
        if self._terms.isdisjoint(terms(sentence.wording)):
            return False
        read = parse(sentence.wording, setting_for(self._inquiry.brain, sentence.fact.said.date()))
        clauses = [clause for one in read for clause in one.clauses]
        if self._is_the_askers and self._inquiry.is_another(sentence.speaker):
            return any(map(_is_of_its_speaker, clauses[:1])) and not says(sentence.wording, "listener")
        speaks = self._is_the_askers or not self._names.isdisjoint(sentence.speaker.split())
        of_the_deed = [one for one in clauses if self._terms.intersection(terms(one.verb.text))]
        return bool(of_the_deed) and all(self._has_another_doer(one, speaks) for one in of_the_deed)

    def _has_another_doer(self, clause: Clause, speaks: bool) -> bool:
        """Whether the clause's subject is somebody else, and the one asked about takes no part.

        `speaks` is whether "my" is said by the one who is asked about.
        """
        subject = clause.subject
        takes_part = any(word.has(*_MAY_BE_THEM) or self._is_named(word) for word in clause.rest)
        if not subject or takes_part or any(word.has("and") for word in subject):
            return False
        if subject[-1].has("kinship"):
            return self._is_named(subject[0]) or (speaks and subject[0].has("speaker"))
        doer = subject[-1].name
        return bool(doer and doer.seems("person") and not doer.is_owner and not self._is_named(subject[-1]))

    def _is_asked_about(self, word: Word) -> bool:
        pages = self._inquiry.named.get(word.name, []) if word.name else []
        return word.has("speaker") or any(page.type == "person" for page in pages)

    def _is_named(self, word: Word) -> bool:
        has_their_page = any(page in self._inquiry.pages for name in word.refers for page in name.pages)
        return has_their_page or bool(word.name and self._names.intersection(words(word.text)))


def _is_of_its_speaker(clause: Clause) -> bool:
    """Whether the clause tells what its speaker did: "I went", or a diary's "went"."""
    is_done = clause.tense == "past" and not clause.passive
    return is_done and all(word.has("speaker") for word in clause.subject)
