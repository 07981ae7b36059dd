"""Proposing page types from the folders of a vault."""

import re
from collections import Counter
from collections.abc import Iterable

from pydantic import BaseModel

from core.capture.provenance import folder_name
from core.language.words.dictionary import lemmas
from core.memory.schema import Schema

FEWEST_NOTES = 3
# Folders that say where a note is in its life, or hold the editor's own files.
_NOT_KINDS = frozenset({"archive", "attachment", "asset", "template", "inbox", "draft", "misc", "category"})


class Proposal(BaseModel):
    type: str
    folder: str
    notes: int
    known: bool  # the schema has it already


class Detected(BaseModel):
    types: list[Proposal]
    toml: str  # what to add to schema.toml


def detect(schema: Schema, paths: Iterable[str]) -> Detected:
    """Proposes a page type for each top folder that suggests one, with the TOML to add the new ones."""
    counts = Counter(folder_name(path) for path in paths if "/" in path)
    known = {folder: type for type, folder in schema.types.items()}
    types = [
        Proposal(type=type, folder=folder, notes=notes, known=folder in known)
        for folder, notes in counts.most_common()
        if (type := known.get(folder) or _new_type(schema, folder, notes))
    ]
    lines = [
        f'{one.type} = "{one.folder}"' for one in {one.type: one for one in types if not one.known}.values()
    ]
    return Detected(types=types, toml="\n".join(["[types]", *lines]) if lines else "")


def _new_type(schema: Schema, folder: str, notes: int) -> str:
    *first, last = folder.split("-")
    type = "-".join([*first, lemmas(last).get("NOUN") or re.sub(r"(?<![su])s$", "", last)])
    is_kind = notes >= FEWEST_NOTES and type not in _NOT_KINDS and type not in schema.types
    return type if is_kind and re.fullmatch(r"[a-z][a-z0-9-]{0,39}", folder) else ""
