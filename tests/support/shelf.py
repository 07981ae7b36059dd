"""A brain with notes in it, for tests of search."""

from dataclasses import replace
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import numpy as np

from core.brain import Brain
from core.errors import Unavailable
from core.language.words.terms import terms
from core.memory.records import Hidden, Page, Source
from core.memory.repository import Memory
from core.search.indexing import index_meaning, index_words
from core.search.retrieval import retrieve
from core.values import Span
from infra.blobs.folder import FolderBlobs
from infra.indexes.local import LocalIndex
from infra.stores.sqlite import SqliteStore

NOW = datetime(2026, 6, 15, 12, tzinfo=UTC)
SLOTS = {}  # a dimension for each term, so that unlike texts aren't alike by chance


class WordEmbedder:
    """Texts are alike when they share words, and "puppy" means "dog". It fails once `allowance` is spent."""

    def __init__(self, space="words", size=384, allowance=float("inf")):
        self.space, self.size, self.allowance = space, size, allowance
        self.embedded = []

    def embed(self, texts, *, query=False):
        if not query:
            self.allowance -= len(texts)
        if self.allowance < 0:
            raise Unavailable("The model is down.")
        self.embedded += [] if query else texts
        rows = np.full((len(texts), self.size), 1e-6, np.float32)
        for row, text in zip(rows, texts, strict=True):
            for term in terms(text.replace("puppy", "dog")):
                row[(SLOTS.setdefault(term, len(SLOTS)) + len(self.space)) % self.size] += 1
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)


class Shelf:
    def __init__(self, folder, index=None, embedder=None):
        memory = Memory(SqliteStore(folder / "store.db"), FolderBlobs(folder / "blobs"), "brain")
        memory.open()
        index = index or LocalIndex(folder / "index.db")
        self.brain = Brain(memory, index, None, None, ZoneInfo("UTC"), "Robin Vale", embedder=embedder)

    def use(self, **changes):
        self.brain = replace(self.brain, **changes)

    def add(self, id, text, *, title="", page="", embed=True, **fields):
        memory, page = self.brain.memory, page or id
        named = {"title": title} if title else {"title": text[:40], "titled_by": id}
        memory.add_missing(Page, [Page(id=page, slug=page, type="note", created=NOW, **named)])
        fields = {"kind": "note", "channel": "test", "said": NOW, "learned": NOW} | fields
        memory.change().add(Source(id=id, page=page, text=text, **fields)).commit()
        self.index(id, embed)

    def index(self, id, embed=True):
        source = self.brain.memory.get(Source, id)
        entries = [(self.brain.memory.get(Page, source.page), source)]
        index_words(self.brain, entries)
        if embed:
            index_meaning(self.brain, entries)

    def hide(self, id, sentence):
        def edit(source):
            start = source.text.index(sentence)
            return source.but(hidden=(Hidden(Span(start, start + len(sentence)), "repair"),))

        self.brain.memory.update(Source, id, edit)

    def search(self, query, limit=10):
        return retrieve(self.brain, query, NOW, limit)

    def found(self, query, limit=10):
        return [hit.page.id for hit in self.search(query, limit).hits]
