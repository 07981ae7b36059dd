"""Whether a sentence tells of the deed that is asked about, but as somebody else's."""

from core.capture.context import setting_for
from core.language.clauses import Clause
from core.language.lexicon import says
from core.language.parse import parse
from core.language.terms import terms, words
from core.language.words import Word
from core.recall.evidence import Candidate
from core.recall.inquiry import Inquiry

_MAY_BE_THEM = ("speaker", "speakers", "listener", "object_pronoun")  # "Tom drove me"


class Deed:
    """The running in "when did I run the marathon?", of which "Tom ran the marathon" says nothing."""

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
        """`speaks` is whether "my" is said by the one who is asked about."""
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
    """ "I went", or a diary's "went"."""
    is_done = clause.tense == "past" and not clause.passive
    return is_done and all(word.has("speaker") for word in clause.subject)
