"""The ids by which a document is known again: one for where it was, and one for what it says."""

import unicodedata
from dataclasses import fields, is_dataclass, replace

from core.brain import Brain
from core.memory.records import (
    derived_id,
)
from core.ports.documents import Document


def origin_id(brain: Brain, origin: str) -> str:
    """Returns the id that is stored in place of a document's path or key."""
    return derived_id(brain.id, unicodedata.normalize("NFC", origin))


def content_of(document: Document) -> str:
    """Returns a fingerprint of what a document says, ignoring its path, revision and parts."""
    return derived_id(_stated(replace(document, repairs=(), path="", revision=0, parts=(), original=None)))


def _stated(value: object) -> object:
    """Reduces a value to plain lists and strings for a fingerprint, without fields at their defaults.

    That way a field which is added later changes no stored fingerprint.
    """
    if is_dataclass(value):
        found = ((field, getattr(value, field.name)) for field in fields(value))
        return sorted((field.name, _stated(one)) for field, one in found if one != field.default)
    return [_stated(one) for one in value] if isinstance(value, tuple) else str(value)
