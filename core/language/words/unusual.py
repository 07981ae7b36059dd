"""Words that can't be a rewording of something else: names, codes and coinages."""

from core.folding import words
from core.language.words.dictionary import is_ordinary, lemmas
from core.language.words.lexicon import language
from core.language.words.terms import terms, terms_of

SHORT = 3  # letters; the dictionary lacks many abbreviations


def unusual_words(text: str, besides: str = "") -> list[str]:
    """The text's words in Latin letters that are no everyday English, and that `besides` has in no form."""
    found = [word for word in _not_english(text) if word.isascii() and len(word) > SHORT]
    known = set(terms(besides)) if found else set()
    return [word for word in found if not known.issuperset(terms_of(word))]


def may_be_foreign(question: str, answer: str) -> bool:
    """Whether an exchange seems not to be in English. Words with a capital may be names, and don't count.

    It does if most of the question's words are strange, or several short words of either.
    """
    question = question[:1].lower() + question[1:]
    asked, both = (
        " ".join(word for word in text.split() if word == word.lower())
        for text in (question, f"{question} {answer}")
    )
    short = [word for word in _not_english(both) if len(word) <= 2 * SHORT]
    is_strange = len(_not_english(asked)) > len(set(words(asked))) / 2
    return is_strange or len(short) >= max(2, len(set(words(both))) / 10)


def _not_english(text: str) -> list[str]:
    bare = dict.fromkeys(word.partition("'")[0] for word in words(text) if terms_of(word))
    return [word for word in bare if word.isalpha() and not (word.isascii() and _is_english(word))]


def _is_english(word: str) -> bool:
    halves = (
        (word[:cut], word[cut:]) for cut in range(SHORT, min(len(word), 20) - 1)
    )  # "timeline", "standup"
    is_compound = (all(lemmas(half) or not terms_of(half) for half in pair) for pair in halves)
    return len(word) < 40 and bool(is_ordinary(word) or language().classes(word) or any(is_compound))
