"""Noticing private words in a file that isn't marked private: a copy, a renamed or a split note."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import datetime
from functools import cached_property
from math import ceil

from core.brain import Brain
from core.capture.imports.fingerprints import content_of
from core.capture.provenance import NOTE_FORMS
from core.facts.visibility import public
from core.language.text.outline import labels_only
from core.language.text.sentences import sentences
from core.language.words.terms import terms
from core.memory.records import Source
from core.ports.documents import Document
from core.search.retrieval import retrieve

TELLING = 3  # terms; a shorter sentence counts only where it is all of its note
ALIKE = 0.8  # the share of a private sentence's terms that a repetition has
READ = 300_000  # characters of each text
SEARCHED = 5  # public sources that are checked for the same sentence

Terms = frozenset[str]


class Confidences:
    """A brain's private sentences, loaded once for an import or a sync."""

    def __init__(self, brain: Brain, now: datetime) -> None:
        self._brain, self._now = brain, now

    def are_in(self, document: Document) -> bool:
        """Whether a document copies a private one, or repeats a private sentence.

        A sentence that a public note has too, such as a template's, doesn't count.
        """
        if document.private is False or not self._sources:
            return False
        if content_of(document) in self._contents:
            return True
        said = _sentences(document.text) if document.form in NOTE_FORMS else ()
        repeated = {
            secret: text
            for _, own in said
            for term in own
            for secret, text in self._by_term.get(term, {}).items()
            if _repeats(own, secret)
        }
        return any(not self._is_public(secret, text) for secret, text in repeated.items())

    @cached_property
    def _sources(self) -> list[Source]:
        return list(self._brain.memory.private_sources())

    @cached_property
    def _contents(self) -> set[str]:
        return {source.content for source in self._sources}

    @cached_property
    def _by_term(self) -> dict[str, dict[Terms, str]]:
        """An index of the private sentences, each under its rarest terms.

        Hidden ones count, since they may be brought back.
        """
        secrets: dict[Terms, str] = {}
        for source in (one for one in self._sources if one.form in NOTE_FORMS and not one.found_at):
            own = list(_sentences(source.text[source.start :]))
            secrets |= {secret: text for text, secret in own if len(secret) >= (TELLING if own[1:] else 2)}
        uses, found = (
            Counter(term for secret in secrets for term in secret),
            defaultdict[str, dict[Terms, str]](dict),
        )
        for secret, text in secrets.items():
            spare = len(secret) - ceil(ALIKE * len(secret))  # how many terms a repetition may lack
            for term in sorted(secret, key=uses.__getitem__)[: spare + 1]:
                found[term][secret] = text
        return found

    def _is_public(self, secret: Terms, text: str) -> bool:
        hits = retrieve(public(self._brain), text, self._now, SEARCHED).hits
        return any(secret <= own for hit in hits for _, own in _sentences(hit.source.visible))


def _sentences(text: str) -> Iterator[tuple[str, Terms]]:
    plain = labels_only(text[:READ])[0]
    return ((span.of(plain), frozenset(terms(span.of(plain)))) for span in sentences(plain))


def _repeats(said: Terms, secret: Terms) -> bool:
    return len(said & secret) >= ALIKE * len(secret)
