"""A misspelt field or word class is an error, and never passes in silence."""

from datetime import UTC, datetime

import pytest
from pydantic import ValidationError

from core.language.words.lexicon import Language
from core.memory.records import Page

PAGE = Page(id="1", slug="people/ana", title="Ana", type="person", created=datetime(2026, 4, 1, tzinfo=UTC))


def test_a_copy_refuses_an_unknown_field_and_a_wrong_type():
    assert PAGE.but(version=3).but(title="Ana Ruiz").version == 3
    with pytest.raises(TypeError, match="Page has no field titel"):
        PAGE.but(titel="Ana Ruiz")
    with pytest.raises(ValidationError):
        PAGE.but(aliases="Annie")


def test_a_language_file_with_an_unknown_class_is_refused():
    with pytest.raises(ValueError, match="prepositon"):
        Language("xx", {"grammar_words": {"prepositon": "op"}}).classes("op")
