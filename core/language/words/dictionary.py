"""What a word can be when it stands alone: an ordinary English word, a given name, a place.

English words are found in LemmInflect's table by a binary search of its lines. The library's own reader takes
a quarter of a second to load it, which every command would pay.
"""

import gzip
import tomllib
from bisect import bisect_left
from collections.abc import Mapping
from functools import cache, lru_cache
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path

from core.language.words.lexicon import DATA, entries, key_of, language
from core.language.words.tokens import is_han

_SUFFIXES = (
    "s",
    "al",
    "ability",
    "ity",
    "ing",
    "ed",
    "ness",
    "ly",
    "able",
    "ment",
    "ive",
    "ation",
    "less",
    "ful",
    "ish",
)
_WORD_STARTS = ("un", "re", "non", "pre", "auto", "over", "under", "sub", "multi", "inter")
_PREFIXES = ("co-", "co", "re-", "angel-")


@lru_cache(maxsize=50_000)
def lemmas(word: str) -> Mapping[str, str]:
    """Maps each part of speech that the word can be to its base form. Empty for most names."""
    if not (word.isascii() and word[:1].isalpha()):
        return {}
    found = base_forms(word)
    if "VERB" not in found and (verb := _coined_verb(word)):
        found["VERB"] = verb
    if not found and "-" in word and all(base_forms(part) or len(part) < 3 for part in word.split("-")):
        found["NOUN"] = word
    return found


@lru_cache(maxsize=50_000)
def is_ordinary(word: str) -> bool:
    """Whether the word is in the dictionary or built from one that is: "deliverability", "reseller"."""
    if lemmas(word) or not word.isascii():
        return bool(lemmas(word))
    stems = [
        word.removesuffix(end) + mended for end in _SUFFIXES if word.endswith(end) for mended in ("", "e")
    ]
    stems += [word.removeprefix(start) for start in _WORD_STARTS if word.startswith(start)]
    return word not in given_names() and any(
        len(stem) > 4 and stem != word and is_ordinary(stem) for stem in stems if len(stem) < len(word)
    )


def _coined_verb(word: str) -> str:
    """Gives the base form of a verb that the dictionary lacks ("texted", "co-founded"), or ""."""
    for stem in (word, word.removesuffix("ed"), word.removesuffix("ing"), word.removesuffix("s")):
        if language().classes(stem) & {"deliver", "contact_verb"}:
            return stem
    stem = word.removesuffix("ed") if word.endswith("ed") else word.removesuffix("ing")
    if stem != word and len(stem) > 2 and "jargon" in language().classes(stem):  # demoed, slacked
        return stem
    if word.startswith("re") and len(word) > 6 and base_forms(word[2:]).get("VERB") == word[2:]:
        return "" if base_forms(word) else word  # respray
    for prefix in _PREFIXES:
        rest = word.removeprefix(prefix)
        if rest != word and rest.endswith(("ed", "ing", "s")) and (len(rest) > 5 or "-" in prefix):
            return base_forms(rest).get("VERB", "")
    return ""


@cache
def _names() -> dict[str, str]:
    return tomllib.loads((DATA / "names.toml").read_text("utf-8"))


@cache
def given_names() -> Mapping[str, str]:
    """Maps each known given name to its usual gender, or to "" where it has none."""
    lists = {"female": "female", "male": "male", "either": ""}
    return {name: gender for listed, gender in lists.items() for name in _names()[listed].split()}


@cache
def surnames() -> frozenset[str]:
    return frozenset(_names()["surnames"].split())


@cache
def companies() -> frozenset[str]:
    return frozenset(entries(_names()["companies"]))


def employer_in(word: str) -> str:
    """Gives the company in a word for its staff: "google" for "googlers". Empty for other words."""
    singular = word.removesuffix("s")
    stems = (
        singular.removesuffix(end) for end in entries(_names()["staff_endings"]) if singular.endswith(end)
    )
    return next((stem for stem in stems if stem in companies()), "")


@cache
def schools() -> frozenset[str]:
    """Gives the names of known schools, and the words that mark a name as a school's."""
    return frozenset(entries(_names()["schools"]))


def is_a_school(handle: str) -> bool:
    return not schools().isdisjoint([handle, *handle.split()])


@cache
def places() -> frozenset[str]:
    """Gives the known place names: the listed ones, and the time zone data's cities and countries.

    Those from the time zone data are left out if they are also given names or surnames.
    """
    zones = files("tzdata")
    cities = [zone.rpartition("/")[2] for zone in (zones / "zones").read_text().split() if "/" in zone]
    table = (zones / "zoneinfo" / "iso3166.tab").read_text("utf-8").splitlines()
    countries = [line.split("\t")[1].partition(" (")[0] for line in table if not line.startswith("#")]
    named = (
        {key_of(name.replace("_", " ")) for name in cities + countries} - given_names().keys() - surnames()
    )
    return frozenset(named | set(entries(_names()["places"])))


def is_a_noun(word: str) -> bool:
    """Whether a word can be a noun. A Chinese one must be a single noun of several characters to jieba."""
    if not is_han(word):
        return "NOUN" in lemmas(word.casefold()) or not is_ordinary(word.casefold())
    import rjieba  # its dictionary takes a moment to load

    parts = [part for _, part in rjieba.tag(word)]
    return len(word) > 1 and len(parts) == 1 and "n" in parts[0]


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
