"""Whether a sentence tells of the deed that is asked about, but as somebody else's."""

from core.capture.context import setting_for
from core.language.clauses import Clause
from core.language.lexicon import says
from core.language.parse import parse
from core.language.terms import terms, words
from core.language.words import Word
from core.recall.evidence import Candidate
from core.recall.inquiry import Inquiry


class Deed:
    """The running in "when did I run the marathon?", of which "Tom ran the marathon" says nothing."""

    def __init__(self, inquiry: Inquiry) -> None:
        question, self._inquiry = inquiry.question, inquiry
        self._names = set(words(" ".join(page.title for page in inquiry.pages)))
        clauses = (clause for sentence in question.sentences for clause in sentence.clauses)
        asked = next(
            (one for one in clauses if len(one.subject) == 1 and self._is_asked_about(one.subject[0])), None
        )
        topic = question.topic() if question.is_past else []
        verb = (
            next((word for word in [asked.verb, *asked.rest[:1]] if word in topic), None) if asked else None
        )
        self._terms = set(terms(verb.text)) if verb else set()
        self._is_the_askers = bool(asked and asked.subject[0].has("speaker"))

    def is_anothers(self, sentence: Candidate) -> bool:
        if self._terms.isdisjoint(terms(sentence.wording)):
            return False
        read = parse(sentence.wording, setting_for(self._inquiry.brain, sentence.fact.said.date()))
        clauses = [
            one for part in read for one in part.clauses if self._terms.intersection(terms(one.verb.text))
        ]
        if self._is_the_askers and self._inquiry.is_another(sentence.speaker):
            return any(_is_of_its_speaker(one) for part in read for one in part.clauses[:1]) and not says(
                sentence.wording, "listener"
            )
        speaks = self._is_the_askers or not self._names.isdisjoint(sentence.speaker.split())
        return bool(clauses) and all(self._has_another_doer(one, speaks) for one in clauses)

    def _has_another_doer(self, clause: Clause, speaks: bool) -> bool:
        """`speaks` is whether "my" is said by the one who is asked about."""
        subject = clause.subject
        if not subject or any(word.has("and") for word in subject):
            return False
        if any(
            word.has("speaker", "speakers", "listener", "object_pronoun") or self._is_named(word)
            for word in clause.rest
        ):
            return False  # "Tom drove me"
        if subject[-1].has("kinship"):
            return self._is_named(subject[0]) or (speaks and subject[0].has("speaker"))
        doer = subject[-1].name
        return bool(doer and doer.seems("person") and not doer.is_owner and not self._is_named(subject[-1]))

    def _is_asked_about(self, word: Word) -> bool:
        pages = self._inquiry.named.get(word.name, []) if word.name else []
        return word.has("speaker") or any(page.type == "person" for page in pages)

    def _is_named(self, word: Word) -> bool:
        pages = self._inquiry.pages
        return any(page in pages for name in word.refers for page in name.pages) or (
            bool(word.name) and not self._names.isdisjoint(words(word.text))
        )


def _is_of_its_speaker(clause: Clause) -> bool:
    """ "I went", or a diary's "went"."""
    return (
        clause.tense == "past" and not clause.passive and all(word.has("speaker") for word in clause.subject)
    )
