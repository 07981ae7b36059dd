"""What each token of a sentence looks like, before any name in it has been found."""

from collections.abc import Collection, Container, Sequence
from functools import lru_cache

from core.language.words.dictionary import given_names, is_ordinary, lemmas, surnames
from core.language.words.lexicon import Language, WordClass
from core.language.words.tokens import Token, is_han
from core.values import Span

LONGEST_WORD = 40
_BLANK = Token("", Span(0, 0), "")
_OPENINGS = frozenset(':-".;|•>]')


class Shapes:
    """Answers questions about a sentence's tokens, by position.

    A position outside the sentence counts as a blank token.
    """

    def __init__(
        self,
        tokens: Sequence[Token],
        taken: Collection[int],
        language: Language,
        roles: Container[str],
        known: Container[str],
        casual: bool,
    ) -> None:
        self.tokens, self.taken, self.language = tokens, taken, language
        self.roles, self.known = roles, known
        self.casual = casual  # the writer doesn't use capitals, so their absence says nothing
        self._tokens = dict(enumerate(tokens))
        self._norms = {i: token.norm for i, token in self._tokens.items()}

    def token(self, i: int) -> Token:
        return self._tokens.get(i, _BLANK)

    def norm(self, i: int) -> str:
        return self._norms.get(i, "")

    def has(self, i: int, *classes: WordClass) -> bool:
        return not self.language.classes(self.norm(i)).isdisjoint(classes)

    def usable(self, i: int) -> bool:
        """Whether the token could be a word of a name at all."""
        text, _, norm = self.token(i)
        return i not in self.taken and _is_a_plain_word(text, norm)

    def capital(self, i: int) -> bool:
        """Whether the token has a capital among its first three characters, as "eBay" does."""
        return any(map(str.isupper, self.token(i).text[:3]))

    def initial(self, i: int) -> bool:
        """Whether any word would have a capital here, as at the start of a sentence."""
        before = self.token(i - 1).text
        after_symbol = len(before) == 1 and not before.isascii() and not before.isalpha()
        quotes_a_title = self.norm(i - 1) == '"' and self.norm(i - 2).isalpha()  # the paper "Quiet Tides"
        return i == 0 or (self.norm(i - 1) in _OPENINGS and not quotes_a_title) or after_symbol

    def given(self, i: int) -> bool:
        """Whether the token is a known given name."""
        return self.norm(i) in given_names()

    def unusual(self, i: int) -> bool:
        """Whether the token could be part of a name, and is no ordinary or listed word."""
        norm = self.norm(i)
        listed = self.language.classes(norm) - {"names", "particle"}
        if not self.usable(i) or len(norm) < 2 or listed:
            return False
        return not (is_ordinary(norm) or self.common_noun(i))

    def common_noun(self, i: int) -> bool:
        """Whether the token is a word such as "CFO" or "Series", whose capital doesn't make it a name."""
        norm = self.norm(i)
        if norm in self.known and self.capital(i):
            return False
        is_role = norm in self.roles or norm.removesuffix("s") in self.roles
        return is_role or self.has(i, "jargon", "weekday", "time_word", "legal_form")

    def surname(self, i: int) -> bool:
        """Whether the token could be a surname. It needs a capital, unless the writer uses none."""
        if not self.usable(i) or self.has(i, "grammar_words") or self.common_noun(i):
            return False
        listed = self.norm(i) in surnames() and not self.has(i + 1, "determiner", "possessive")
        return self.capital(i) or (self.casual and (self.unusual(i) or listed))

    def verb(self, i: int) -> str:
        """Gives the token's base form if it can be a verb, or else ""."""
        return lemmas(self.norm(i)).get("VERB", "")

    def verb_has(self, i: int, *classes: WordClass) -> bool:
        """Whether the token can be a verb whose base form is in one of these classes."""
        return not self.language.classes(self.verb(i)).isdisjoint(classes)

    def finite(self, i: int) -> bool:
        """Whether the token can be a verb with a tense: "works", "worked" or "is", but not "working"."""
        inflected = self.verb(i) not in ("", self.norm(i)) and not self.norm(i).endswith("ing")
        return inflected or self.has(i, "be", "have", "do")

    def surely_finite(self, i: int) -> bool:
        """Whether the token is a verb with a tense, and not one like "plans", which may be a plural."""
        plural = self.norm(i).endswith("s") and "NOUN" in lemmas(self.norm(i))
        return self.finite(i) and (not plural or self.has(i, "be", "have", "do"))

    def bare_verb(self, i: int) -> bool:
        """Whether the token can be a verb in its base form, such as "send"."""
        return self.verb(i) == self.norm(i) != ""

    def after_subject(self, i: int) -> bool:
        """Whether a verb or a "'s" comes here, so that what stands before is a subject or an owner."""
        i += self.language.at(self.tokens, i, "adverb", "negation")
        return self.finite(i) or self.has(i, "genitive", "modal")

    def after_phrase(self, i: int) -> bool:
        """Whether a noun phrase must have ended before this position."""
        return not self.norm(i).isalpha() or self.has(i, "grammar_words") or i in self.taken

    def open_words(self, i: int) -> range:
        """Gives the run of tokens from here that could be in a name, up to the first grammar word."""
        end = i
        while self.usable(end) and not self.has(end, "grammar_words"):
            end += 1
        return range(i, end)


@lru_cache(maxsize=50_000)
def _is_a_plain_word(text: str, norm: str) -> bool:
    from_contraction = "'" in text.replace("’", "'") and "'" not in norm
    is_address = not set(norm).isdisjoint("@/.")
    if from_contraction or is_address or is_han(norm):
        return False
    return norm[:1].isalpha() and len(norm) < LONGEST_WORD
