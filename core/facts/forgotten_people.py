"""Finding the sentences that name somebody forgotten, in texts that have no facts to lead to them."""

from collections.abc import Iterable

from core.folding import words
from core.language.names.handles import handle
from core.language.text.sentences import sentences
from core.memory.records import Page, Repair
from core.memory.repository import Memory
from core.values import Span


def names_forgotten(memory: Memory, repairs: Iterable[Repair]) -> list[str]:
    """The full names of the people whom these repairs forget, less any that somebody else still has."""
    pages = memory.get_many(Page, (one.page for one in repairs if not one.page_only)).values()
    full = {page.title: handle(page.title) for page in pages if page.type == "person" and " " in page.title}
    namesakes = memory.named(full.values())
    return [name for name, key in full.items() if key not in namesakes]


def sentences_naming(names: Iterable[str], text: str) -> list[Span]:
    wanted = [_spaced(name) for name in names]
    return [one for one in sentences(text) if any(name in _spaced(one.of(text)) for name in wanted)]


def _spaced(text: str) -> str:
    return f" {' '.join(words(text))} "
