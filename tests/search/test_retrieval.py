from datetime import timedelta

import pytest
from qdrant_client import QdrantClient

from core.errors import Unavailable
from core.memory.records import Page, Source
from core.search.indexing import unindex
from core.search.retrieval import rarity
from infra.indexes.qdrant import QdrantIndex
from tests.support.qdrant import StrictQdrant
from tests.support.shelf import NOW, Shelf, WordEmbedder


@pytest.fixture(params=["local", "qdrant"])
def shelf(request, tmp_path):
    index = QdrantIndex(StrictQdrant(QdrantClient(":memory:")), "test") if request.param == "qdrant" else None
    shelf = Shelf(tmp_path, index, WordEmbedder())
    shelf.add("bread", "The rye loaf needs another hour of proving.")
    shelf.add("tax", "Quarterly figures are due to the accountant.")
    return shelf


def test_a_hit_says_where_and_why(shelf):
    shelf.add("pay", "Weather talk. " * 60 + "\n\nWe chose Stripe over Adyen.\n\n" + "Lunch talk. " * 60)
    result = shelf.search("why did we choose Stripe?")
    (hit,) = result.hits
    assert "We chose Stripe over Adyen." in hit.span.of(hit.source.text)
    assert (hit.spans[0], hit.why[0], result.degraded) == (hit.span, "words", "")


def test_meaning_finds_what_keywords_miss(shelf):
    shelf.add("dog", "The dog limps.")
    assert [(hit.page.id, hit.why) for hit in shelf.search("puppy").hits] == [("dog", ("meaning",))]


@pytest.mark.parametrize("query", ["", "  ", "?!", "the of", "zeppelin", '" OR *', "\ud800", "x" * 100_000])
def test_a_query_that_fits_nothing_finds_nothing(shelf, query):
    assert shelf.found(query) == []


def test_a_page_is_one_hit_and_what_was_said_outranks_what_was_fetched(shelf):
    shelf.add("comment", "Tidal power is getting cheaper.", page="article", title="Energy")
    shelf.add(
        "fetched", "Tidal power is getting cheaper.", page="article", kind="web", said=NOW + timedelta(1)
    )
    assert [hit.source.id for hit in shelf.search("tidal power").hits] == ["comment"]


def test_the_limit_holds_and_the_newer_of_equals_is_first(shelf):
    for n in range(5):
        shelf.add(f"n{n}", "Standup moved.", said=NOW - timedelta(days=n))
    assert shelf.found("standup", limit=2) == ["n0", "n1"]


def test_a_given_title_and_a_forwards_author_are_searched(shelf):
    shelf.add("recipe", "Flour, water, salt.", title="Focaccia")
    shelf.add("forward", "I am leaving in June.", kind="forward", author="Osei Boateng")
    assert (shelf.found("focaccia"), shelf.found("Osei")) == (["recipe"], ["forward"])


@pytest.mark.parametrize("reindexed", [False, True])
def test_a_forgotten_sentence_is_gone_whether_or_not_the_index_has_heard(shelf, reindexed):
    shelf.add("note", "Yuki has a dog. The lease ends soon.")
    shelf.hide("note", "Yuki has a dog.")
    if reindexed:
        shelf.index("note")
    assert shelf.found("Yuki") == shelf.found("Yuky") == shelf.found("puppy") == []
    (hit,) = shelf.search("lease").hits
    assert hit.span.of(hit.source.text) == "The lease ends soon."


def test_only_live_pages_and_sources_are_shown(shelf):
    memory = shelf.brain.memory
    for id in ("hidden", "replaced", "erased", "unindexed", "merged"):
        shelf.add(id, "The gate word is marzipan.")
    memory.update(Page, "hidden", lambda page: page.but(hidden_by="repair"))
    memory.update(Page, "merged", lambda page: page.but(merged_into="tax"))
    memory.update(Source, "replaced", lambda source: source.but(replaced_by="later"))
    memory.change().remove(memory.get(Source, "erased")).commit()
    unindex(shelf.brain, ["unindexed"])
    assert shelf.found("marzipan") == ["tax"]


@pytest.mark.parametrize(
    ("text", "queries"),
    [
        ("林晓雯下个月搬到北京工作", ["北京", "工作 林晓雯", "北京林晓雯", "雯"]),
        ("田中さんは東京でラーメンを食べた", ["ラーメン", "東京 田中"]),
        ("민수는 서울에서 회의를 했다", ["서울", "회의 민수"]),
        ("Олег переехал в Москву", ["олег", "Москва"]),
        ("Zoë's café is in Łódź", ["zoe", "CAFE", "lodz", "Zoe\u0308"]),
        ("राहुल दिल्ली में रहता है", ["दिल्ली"]),
    ],
)
def test_other_languages_are_found_by_any_word_in_any_order(shelf, text, queries):
    shelf.add("note", text)
    shelf.add("other", "周启明在南京")
    assert [shelf.found(query)[:1] for query in queries] == [["note"]] * len(queries)


@pytest.mark.parametrize("query", ["Marcheti", "marhcetti", "Machetti's", "Shivon", "Catharine"])
def test_a_misspelt_name_is_found(shelf, query):
    shelf.add("note", "Lunch with Siobhan, Katherine and Teo Marchetti.")
    assert [(hit.page.id, hit.why) for hit in shelf.search(query).hits] == [("note", ("spelling", "meaning"))]


def test_a_name_that_exists_is_not_taken_for_a_misspelling(shelf):
    shelf.add("maria", "Maria called.")
    shelf.add("marta", "Marta called.")
    assert shelf.found("Marta") == ["marta"]


@pytest.mark.parametrize(
    ("when", "days_ago"),
    [("yesterday", 1), ("three weeks ago", 20), ("in March", 90), ("on 2 May 2025", 408)],
)
def test_a_date_in_the_question_picks_among_like_notes(shelf, when, days_ago):
    for age in (1, 20, 90, 408):
        shelf.add(f"{age}", "Board meeting went well.", said=NOW - timedelta(days=age))
    best = shelf.search(f"board meeting {when}").hits[0]
    assert (best.page.id, "date" in best.why) == (f"{days_ago}", True)


def test_a_date_alone_finds_dated_notes_only(shelf):
    shelf.add("dated", "Signed the lease.", said=NOW - timedelta(days=100))
    shelf.add("undated", "Old recipe.", said=NOW - timedelta(days=100), dated=False)
    assert shelf.found("what happened in March?") == ["dated"]


@pytest.mark.parametrize(("who", "first"), [("Ines", "hers"), ("Kofi", "his"), ("I", "mine")])
def test_in_a_transcript_the_speaker_asked_about_counts_most(shelf, who, first):
    for id, speaker in (("hers", "Ines"), ("his", "Kofi"), ("mine", "Robin")):
        said = {"Ines": "Hello.", "Kofi": "Hello.", "Robin": "Hello."} | {speaker: "Bought a kayak."}
        shelf.add(id, "".join(f"{name}: {line}\n" for name, line in said.items()) * 2)
    assert shelf.found(f"Did {who} buy a kayak?")[0] == first


def test_a_note_that_is_not_embedded_yet_is_not_buried(shelf):
    shelf.add("old", "Verdigris raised money.")
    shelf.add("new", "Sana Iqbal joined Verdigris.", embed=False)
    assert shelf.found("who joined Verdigris?") == ["new", "old"]


def test_without_the_embedder_keywords_are_used_and_it_says_so(shelf):
    shelf.use(embedder=WordEmbedder(allowance=-1))
    with pytest.raises(Unavailable):
        shelf.add("note", "Sana Iqbal joined Verdigris.")
    assert shelf.found("Verdigris") == ["note"]
    assert "Only keywords" in shelf.search("Verdigris").degraded


def test_without_the_index_it_says_so(shelf):
    class Down:
        def __getattr__(self, name):
            raise Unavailable("The index is down.")

    shelf.use(index=Down())
    assert "unavailable" in shelf.search("rye").degraded
    assert rarity(shelf.brain, ["rye"]) == {"rye": 1.0}


def test_rarity_falls_as_a_term_spreads(shelf):
    shelf.add("more", "Another rye loaf? No: spelt.")
    rarities = rarity(shelf.brain, ["loaf", "spelt", "absent"])
    assert 0 < rarities["loaf"] < rarities["spelt"] < rarities["absent"]


def test_the_end_of_a_two_megabyte_source_is_found(tmp_path):
    shelf = Shelf(tmp_path)
    shelf.add("big", "Nothing of note happened on the long march. " * 48_000 + "The gate word is marzipan.")
    (hit,) = shelf.search("what is the gate word?").hits
    assert hit.span.of(hit.source.text).endswith("marzipan.")
    assert hit.span.end - hit.span.start <= 500


def test_a_long_source_does_not_crowd_out_a_note(tmp_path):
    shelf = Shelf(tmp_path)
    shelf.add("big", "The long march went on. " * 48_000)
    shelf.add("note", "Signed up for the charity march.")
    assert shelf.found("long march") == ["big", "note"]


def test_a_date_does_not_lift_what_else_was_written_that_day(tmp_path):
    shelf, then = Shelf(tmp_path), NOW - timedelta(days=30)
    for n in range(40):
        shelf.add(f"old{n}", f"Watered plant {n}.", said=NOW - timedelta(days=200))
    shelf.add("wanted", "Ran the charity race for the hospice.", said=then)
    shelf.add("other race", "A charity race is planned.", said=NOW - timedelta(days=90))
    shelf.add("same day", "Bought socks.", said=then)
    assert shelf.found("charity race a month ago") == ["wanted", "other race", "same day"]
