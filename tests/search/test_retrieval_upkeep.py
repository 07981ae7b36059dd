"""The index catching up with a new embedder, or after it was lost."""

import pytest
from qdrant_client import QdrantClient

from core.errors import Unavailable
from core.memory.records import Source
from core.search import indexing
from core.search.indexing import catch_up
from core.search.retrieval import rarity
from infra.indexes.local import LocalIndex
from infra.indexes.qdrant import QdrantIndex
from tests.support.qdrant import StrictQdrant
from tests.support.shelf import Shelf, WordEmbedder

NOTES = 7


@pytest.fixture(params=["local", "qdrant"])
def shelf(request, tmp_path, monkeypatch):
    monkeypatch.setattr(indexing, "REBUILD_BATCH", 2)
    client = StrictQdrant(QdrantClient(":memory:"))
    index = QdrantIndex(client, "test") if request.param == "qdrant" else LocalIndex(tmp_path / "index.db")
    shelf = Shelf(tmp_path, index, WordEmbedder())
    shelf.lose_index = lambda: (client.delete_collection("test"), (tmp_path / "index.db").unlink(True))
    for n in range(NOTES):
        shelf.add(f"n{n}", f"The dog ran {n} laps.")
    return shelf


def test_nothing_is_done_when_nothing_changed(shelf):
    shelf.index("n0")
    assert catch_up(shelf.brain) == 0
    assert len(shelf.brain.embedder.embedded) == NOTES


@pytest.mark.parametrize("size", [512, 384], ids=["another size", "the same size"])
def test_a_new_embedder_is_noticed_and_reindexing_resumes_after_a_kill(shelf, size):
    shelf.use(embedder=WordEmbedder("new", size, allowance=4))
    assert "new embedding model" in shelf.search("dog").degraded
    assert (len(shelf.found("dog")), shelf.found("puppy")) == (NOTES, [])

    with pytest.raises(Unavailable):
        catch_up(shelf.brain)
    shelf.use(embedder=WordEmbedder("new", size))
    assert (len(shelf.found("dog")), len(shelf.found("puppy"))) == (NOTES, 4)

    assert catch_up(shelf.brain) == len(shelf.brain.embedder.embedded) == NOTES - 4
    assert (len(shelf.found("puppy")), shelf.search("puppy").degraded) == (NOTES, "")


@pytest.mark.parametrize("meanwhile", [None, WordEmbedder("other")])
def test_notes_saved_under_another_embedder_are_caught_up_on_changing_back(shelf, meanwhile):
    shelf.use(embedder=meanwhile)
    shelf.add("meanwhile", "A dog barked.")
    shelf.use(embedder=WordEmbedder())
    catch_up(shelf.brain)
    assert shelf.brain.embedder.embedded == ["A dog barked."]
    assert "meanwhile" in shelf.found("puppy")


def test_a_lost_index_is_noticed_even_after_new_notes_and_rebuilt_without_the_forgotten(shelf):
    shelf.hide("n0", "The dog ran 0 laps.")
    shelf.lose_index()
    assert "being rebuilt" in shelf.search("dog").degraded
    shelf.add("new", "Another dog.")
    assert "being rebuilt" in shelf.search("dog").degraded
    assert catch_up(shelf.brain) == NOTES
    assert sorted(shelf.found("puppy")) == [*(f"n{n}" for n in range(1, NOTES)), "new"]
    assert shelf.search("dog").degraded == ""


def test_keywords_are_rebuilt_even_while_the_embedder_is_down(shelf):
    shelf.lose_index()
    shelf.use(embedder=WordEmbedder(allowance=-1))
    with pytest.raises(Unavailable):
        catch_up(shelf.brain)
    assert len(shelf.found("dog")) == NOTES


def test_what_is_erased_during_a_rebuild_is_not_written_back(shelf):
    class Interrupted(WordEmbedder):
        def embed(self, texts, *, query=False):
            if source := shelf.brain.memory.get(Source, "n0"):
                shelf.brain.memory.change().remove(source).commit()
            return super().embed(texts, query=query)

    shelf.use(embedder=Interrupted("new"))
    catch_up(shelf.brain)
    rarities = rarity(shelf.brain, ["0", "absent"])
    assert rarities["0"] == rarities["absent"]


def test_forgetting_a_sentence_embeds_only_its_passage_again(shelf):
    shelf.add("long", "\n\n".join(f"Part {n}. " + "Filler words here. " * 20 for n in range(5)))
    shelf.use(embedder=WordEmbedder())
    shelf.hide("long", "Part 4.")
    shelf.index("long")
    assert len(shelf.brain.embedder.embedded) == 1


def test_an_empty_brain_is_not_degraded(tmp_path):
    shelf = Shelf(tmp_path, embedder=WordEmbedder())
    assert shelf.search("dog").degraded == ""
    assert (catch_up(shelf.brain), shelf.search("dog").degraded) == (0, "")
