"""Keeping the index in step with the Store. Everything here can be killed and run again.

The record of how much of a brain is indexed lives in the index, so that it is lost along with it.
"""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from core.brain import Brain
from core.language.names.handles import spelling_keys
from core.memory.records import Page, Source
from core.ports.index import Meaning, Place, Words
from core.ports.models import Embedder, TokenEmbedder
from core.search.sections import Passage, Section, sections_of
from core.search.token_vectors import pack_tokens
from core.values import Frozen

Entries = Sequence[tuple[Page, Source]]

EMBED_BATCH = 96
BEGUN = 300  # passages whose token vectors may wait in memory
REBUILD_BATCH = 100

LAYOUT = 1  # raise it when terms or passages change, and every index is rebuilt
STATE = "index"


def index_words(brain: Brain, entries: Entries) -> None:
    """Makes the sources findable by keyword, in place of whatever was indexed for them."""
    _coverage(brain)
    _put_words(brain, entries)


def index_meaning(brain: Brain, entries: Entries) -> None:
    """Embeds the passages that aren't embedded yet. Raises Unavailable when the embedder does."""
    _coverage(brain)
    _put_meanings(brain, entries)


def begin_meaning(brain: Brain, entries: Entries) -> None:
    """Has a local embedder start on what `index_meaning` will ask of it, while other work goes on."""
    if isinstance(brain.embedder, TokenEmbedder):
        passages = (one for section in _sections(entries) for one in section.content.passages)
        brain.embedder.begin([one.text for one in passages if one.embed][:BEGUN])


def unindex(brain: Brain, source_ids: Sequence[str]) -> None:
    if source_ids:
        brain.index.remove(brain.id, list(source_ids))


def catch_up(brain: Brain) -> int:
    """Rebuilds what a lost index or a new embedder left out, and returns how many sources that took.

    Words come first, so when the embedder raises Unavailable, keyword search is already whole.
    """
    coverage, by_words, by_meaning = _coverage(brain, adopt=False), 0, 0
    if coverage.words_after is not None:
        for last, count in _rebuild(brain, coverage.words_after, _put_words):
            coverage = write_coverage(brain, replace(coverage, words_after=last), coverage)
            by_words += count
    if coverage.meaning_after is not None:
        for last, count in _rebuild(brain, coverage.meaning_after, _put_meanings):
            coverage = write_coverage(brain, replace(coverage, meaning_after=last), coverage)
            by_meaning += count
    return max(by_words, by_meaning)


@dataclass(frozen=True, slots=True)
class Coverage:
    """How far indexing has got, by keyword and by meaning, for one embedding space."""

    space: str  # empty with no embedder
    words_after: str | None = None  # sources past this id are still to be indexed; None when none are
    meaning_after: str | None = None
    recorded: bool = field(default=False, compare=False)  # whether the index already says this
    new: bool = field(default=False, compare=False)  # nothing of this brain was ever indexed

    @staticmethod
    def nothing(space: str) -> "Coverage":
        """Gives the coverage of an index in which every source is still to be indexed."""
        return Coverage(space, "", "" if space else None)


def _coverage(brain: Brain, adopt: bool = True) -> Coverage:
    """Records a new brain or a new embedder before anything is written for it."""
    coverage = read_coverage(brain)
    if coverage.new and not adopt:  # the Store may have been filled from elsewhere
        coverage = Coverage.nothing(coverage.space)
    return coverage if coverage.recorded else write_coverage(brain, coverage)


def _rebuild(
    brain: Brain, after: str, put: Callable[[Brain, Entries], None]
) -> Iterator[tuple[str | None, int]]:
    """Indexes the sources past `after` in batches, yielding each one's last id and live count.

    Yields (None, 0) once all are done.
    """
    sources = brain.memory.every(Source, after)
    while batch := list(islice(sources, REBUILD_BATCH)):
        last, count = batch[-1].id, sum(source.live for source in batch)
        while batch:
            # A hidden page's sources are indexed too: search drops them, and an undo brings them back.
            pages = brain.memory.get_many(Page, [source.page for source in batch])
            put(brain, [(pages[source.page], source) for source in batch if source.page in pages])
            # Something forgotten meanwhile has just been written back, so it is indexed again.
            current = brain.memory.get_many(Source, [source.id for source in batch])
            unindex(brain, [source.id for source in batch if source.id not in current])
            batch = [current[old.id] for old in batch if current.get(old.id, old) != old]
        yield last, count
    yield None, 0


def _put_words(brain: Brain, entries: Entries) -> None:
    _write_words(brain, entries, _sections(entries))


def _write_words(brain: Brain, entries: Entries, sections: list[Section]) -> None:
    unindex(brain, [source.id for _, source in entries if not source.live])
    if sections:
        brain.index.put_words(brain.id, [_words(section) for section in sections])


def _words(section: Section) -> Words:
    keys = [passage.key for passage in section.content.passages]
    hints = {key for name in section.content.names for key in spelling_keys(name)}
    return Words(section.place, section.content.terms, section.day, keys, sorted(hints))


def _put_meanings(brain: Brain, entries: Entries) -> None:
    sections = _sections(entries)
    _write_words(brain, entries, sections)  # drops the meanings of passages that have changed
    if (embedder := brain.embedder) is None:
        return
    wanted = [(one.place, passage) for one in sections for passage in one.content.passages if passage.embed]
    for first in range(0, len(wanted), EMBED_BATCH):
        batch = wanted[first : first + EMBED_BATCH]
        present = brain.index.meanings(brain.id, embedder.space, [passage.key for _, passage in batch])
        if batch := [(place, passage) for place, passage in batch if passage.key not in present]:
            brain.index.put_meanings(brain.id, embedder.space, _embed(embedder, batch))


def _embed(embedder: Embedder, batch: list[tuple[Place, Passage]]) -> list[Meaning]:
    texts = [passage.text for _, passage in batch]
    if isinstance(embedder, TokenEmbedder):
        embedded = zip(embedder.embed_tokens(texts), texts, strict=True)
        results = [(one.vector, pack_tokens(one, text)) for one, text in embedded]
    else:
        results = [(vector, b"") for vector in embedder.embed(texts)]
    return [Meaning(passage.key, place, *one) for (place, passage), one in zip(batch, results, strict=True)]


def _sections(entries: Entries) -> list[Section]:
    latest = {source.id: (page, source) for page, source in entries}
    return [section for page, source in latest.values() for section in sections_of(page, source)]


class _Index(Frozen):
    begun: bool = False


def read_coverage(brain: Brain) -> Coverage:
    """Reads how much the index holds.

    A lost index or a new layout counts as empty. A new embedder leaves only the keywords covered.
    """
    space = brain.embedder.space if brain.embedder else ""
    mark = brain.index.mark(brain.id)
    # Only the Store can tell an index that was lost from one that was never written to.
    if not mark and not brain.memory.state(_Index, STATE).begun:
        return Coverage(space, new=True)
    if not (mark := mark or brain.index.mark(brain.id)):  # another process may just have begun it
        return Coverage.nothing(space)
    layout, stored_space, words_after, meaning_after = json.loads(mark)
    if layout != LAYOUT:
        return Coverage.nothing(space)
    if stored_space != space:
        return replace(Coverage.nothing(space), words_after=words_after)
    return Coverage(space, words_after, meaning_after, recorded=True)


def write_coverage(brain: Brain, coverage: Coverage, before: Coverage | None = None) -> Coverage:
    """Records the coverage in the index, and returns it.

    Given `before`, it writes only if the index still says that, so an index lost during a rebuild
    stays noticed.
    """
    if before is not None and read_coverage(brain) != before:
        return coverage
    mark = [LAYOUT, coverage.space, coverage.words_after, coverage.meaning_after]
    brain.index.set_mark(brain.id, json.dumps(mark))
    brain.memory.set_state(STATE, _Index(begun=True))
    return coverage
