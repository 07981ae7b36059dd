"""How search reads a text: terms, passages and speakers."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.language.names.handles import likeness, names_in
from core.language.speakers.turns import BOT, OWNER, turns
from core.language.text.sentences import PASSAGE, passages, sections
from core.language.words.terms import terms
from tests.support.shelf import Shelf, WordEmbedder


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("She bought the tickets", "buying a ticket"),
        ("Alice’s", "ALICE"),
        ("O'Brien", "obrien"),
        ("Straße", "strasse"),
        ("ＡＢＣ１２", "abc12"),
        ("we didn't go", "went"),
        ("iPhone手机", "iphone 手机"),
    ],
)
def test_wordings_with_the_same_terms(one, other):
    assert terms(one) == terms(other) != []


def test_names_that_are_also_small_words_stay_searchable():
    assert terms("Will and Don met in May") == ["will", "don", "meet", "may"]


@settings(deadline=None)
@given(st.lists(st.text(max_size=20) | st.sampled_from(["\n", ". ", "x" * 300, " " * 600])).map("".join))
def test_passages_are_short_and_lose_nothing(text):
    spans = [span for section in sections(text) for span in passages(text, section)]
    assert all(0 < span.end - span.start <= PASSAGE for span in spans)
    assert "".join("".join(span.of(text) for span in spans).split()) == "".join(text.split())
    assert all(terms(text))


@pytest.mark.parametrize(
    ("text", "speakers"),
    [
        ("Ines: a\nKofi: b\nNote: c\nInes: d\nKofi: e", ["ines", "kofi", "ines", "kofi"]),
        (
            "Call\n[10:02] Ines Roy: a\n**Kofi:** b\nInes Roy (10:04): c\n- Kofi: d",
            ["", *["ines roy", "kofi"] * 2],
        ),
        ("You: a\nChatGPT: b\nStep: c\nStep: d", [OWNER, BOT]),
        ("Todo: a\nTodo: b\nDate: c", [""]),
    ],
)
def test_speakers(text, speakers):
    assert [turn.speaker for turn in turns(text)] == speakers


def test_only_the_opening_of_a_chatbots_answer_is_embedded_but_all_of_it_is_found(tmp_path):
    shelf = Shelf(tmp_path, embedder=WordEmbedder())
    shelf.add("chat", "User: Any advice?\nAssistant: " + "Rest well. " * 200 + "Try marzipan.\nUser: Thanks.")
    assert len(shelf.brain.embedder.embedded) == 3
    assert shelf.found("marzipan") == ["chat"]


def test_names_are_capitalised_words_unless_nothing_is():
    assert names_in("Bikes are cheap, said Ines, so we ride bikes.") == {"ines"}
    assert names_in("lunch with ines") == {"lunch", "ines"}


@pytest.mark.parametrize(("word", "name"), [("nora", "omar"), ("alice", "louis"), ("anna", "owen")])
def test_different_names_are_not_misspellings(word, name):
    assert likeness(word, name) == 0
