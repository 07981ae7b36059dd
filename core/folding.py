"""Text without case or accents: whole, as words, or as a slug.

Stored slugs and names were made by these functions, so a change here needs a migration.
"""

import re
import unicodedata
from functools import lru_cache

# Letters that Unicode doesn't take apart into a base and an accent, and marks with a plain twin.
_PLAIN = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "ð": "d", "þ": "th"}
    | {"’": "'", "‘": "'", "“": '"', "”": '"', "–": "-", "—": "-", "、": ",", "。": "."}
)

# Scripts without spaces, or that glue particles on: Thai, Lao, Burmese, Khmer, kana, Han and Hangul.
UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3041-\u30fa\u30fc-\u30ff"
    "\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003134f"
)
_INDIC = "\u0900-\u0963\u0966-\u0dff"  # their vowel signs are marks, which \w leaves out
_ASCII_WORD = re.compile(r"o'[a-z]+|[a-z0-9]+(?:'[a-z]{1,2}\b)?")
# Compiled when first used, because such wide ranges are slow to compile and many commands meet only ASCII.
_WORD = rf"[{UNSPACED}]+|[{_INDIC}]+|o'[a-z]+|[^\W_{UNSPACED}]+(?:'[a-z]{{1,2}}\b)?"
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u00ad\u200c\u200d]")
_PLAIN_LETTERS = str.maketrans(
    {"’": "'", "ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"}
)
SLUG = 60


@lru_cache(maxsize=50_000)
def fold(text: str) -> str:
    """Without case and accents, so that "José" and "JOSE" are one word."""
    if text.isascii():
        return text.lower()
    apart = unicodedata.normalize("NFKD", text.casefold().translate(_PLAIN))
    return unicodedata.normalize("NFC", "".join(c for c in apart if not "\u0300" <= c <= "\u036f"))


def words(text: str) -> list[str]:
    """Without case or accents. A run of a script that has no spaces is one word."""
    if text.isascii():
        return _ASCII_WORD.findall(text.lower())
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    return re.findall(_WORD, unicodedata.normalize("NFC", bare).translate(_PLAIN_LETTERS))


def slugify(text: str, limit: int = SLUG) -> str:
    """Letters of every script are kept, so that names which aren't Latin stay apart."""
    slug = re.sub(r"[\W_]+", "-", fold(text[:500]).replace("'", "")).strip("-")
    return slug if len(slug) <= limit else slug[:limit].rpartition("-")[0] or slug[:limit]
