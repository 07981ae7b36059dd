"""Looks words up in LemmInflect's table of English, by a binary search of the file's lines.

The library's own reader takes a quarter of a second to load it, which every command would pay.
"""

import gzip
from bisect import bisect_left
from functools import cache
from importlib.util import find_spec
from pathlib import Path


def base_forms(word: str) -> dict[str, str]:
    """Maps each part of speech that a lower-case word can be to its base form."""
    (lines, overrides), prefix = _table(), f"{word},"
    first = bisect_left(lines, word, key=lambda line: line.partition(",")[0])
    rows = [line for line in lines[first : first + 8] if line.startswith(prefix)] + overrides.get(word, [])
    return {
        part.upper(): forms.partition("/")[0].lower() for _, part, forms in (row.split(",") for row in rows)
    }


@cache
def _table() -> tuple[list[str], dict[str, list[str]]]:
    spec = find_spec("lemminflect")
    assert spec
    assert spec.origin
    folder, overrides = Path(spec.origin).with_name("resources"), dict[str, list[str]]()
    for line in (folder / "lemma_overrides.csv").read_text("utf-8").splitlines():
        if line.strip() and not line.startswith("#"):
            overrides.setdefault(line.partition(",")[0], []).append(line.strip())
    return gzip.decompress((folder / "lemma_lu.csv.gz").read_bytes()).decode().splitlines(), overrides
