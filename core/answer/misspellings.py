"""Matching a misspelt name in a question to a name in the brain."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from core.answer.inquiry import Inquiry, rephrased
from core.folding import words
from core.language.names.handles import likeness, sounds_the_same
from core.language.words.dictionary import given_names
from core.language.words.units import Name
from core.memory.records import Page
from core.search.retrieval import Hit, retrieve

ALIKE = 0.8


def respelled(inquiry: Inquiry) -> Inquiry:
    """Reads a question's unknown names as the known ones that they misspell, where just one fits.

    Only a question is read this way. In a note, a name that differs by a letter is another person.
    """
    near = {name: hits for name in inquiry.unknown[:2] if (hits := _found_by_spelling(inquiry, name))}
    alike = {name: _look_alikes(inquiry, name, hits, _misspells) for name, hits in near.items()}
    if found := {name: pages for name, pages in alike.items() if len(pages) == 1}:
        return replace(inquiry, named=inquiry.named | found)
    for name, hits in near.items():
        if len(titled := _in_titles(name, hits)) == 1:
            return rephrased(inquiry, inquiry.question.text.replace(name.text, titled.pop()))
    return inquiry


def nearest_names(inquiry: Inquiry) -> list[Page]:
    """Finds pages to suggest for an unknown name: Layla, for Leila.

    They are too unlike it to be taken for it, and alike enough to mention.
    """
    found = ((name, _found_by_spelling(inquiry, name)) for name in inquiry.unknown[:2])
    return [page for name, hits in found for page in _look_alikes(inquiry, name, hits, _resembles)]


def _found_by_spelling(inquiry: Inquiry, name: Name) -> list[Hit]:
    if name.is_plain_words or not name.handle.replace(" ", "").isalpha() or not name.handle.isascii():
        return []
    return [hit for hit in retrieve(inquiry.brain, name.text, inquiry.now, 3).hits if "spelling" in hit.why]


def _look_alikes(
    inquiry: Inquiry, name: Name, hits: Sequence[Hit], fits: Callable[[list[str], list[str]], bool]
) -> list[Page]:
    parts, memory = name.handle.split(), inquiry.brain.memory
    pages = memory.pages(
        id for hit in hits for fact in memory.facts_of(hit.source.id)[:50] for id in fact.about
    ).values()
    alike = {page.id: page for page in pages if any(fits(parts, handle.split()) for handle in page.handles)}
    return list(alike.values())


def _in_titles(name: Name, hits: Sequence[Hit]) -> set[str]:
    """Finds the name's right spelling in the hits' titles, for a project with a document but no page."""
    parts, titles = name.handle.split(), (words(hit.page.title) for hit in hits)
    runs = (title[n : n + len(parts)] for title in titles for n in range(len(title)))
    return {" ".join(run).title() for run in runs if _misspells(parts, run)}


def _misspells(typed: list[str], right: list[str]) -> bool:
    if len(typed) != len(right):
        return False
    slips = [(wrong, meant) for wrong, meant in zip(typed, right, strict=True) if wrong != meant]
    return bool(slips) and all(len(wrong) > 4 and _is_a_slip(wrong, meant) for wrong, meant in slips)


def _is_a_slip(wrong: str, meant: str) -> bool:
    """Whether one word is a likely misspelling of the other.

    One real name is no slip for another, unless the ear can't tell them apart.
    """
    if sounds_the_same(wrong, meant):
        return True
    only_rhymes = wrong[0] != meant[0] and wrong[1:] == meant[1:]  # Boyle, Doyle
    return not (only_rhymes or wrong in given_names()) and likeness(wrong, meant) >= ALIKE


def _resembles(typed: list[str], right: list[str]) -> bool:
    return len(typed) == len(right) and all(map(likeness, typed, right))
