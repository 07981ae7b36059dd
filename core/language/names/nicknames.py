"""A second name that a sentence states: "Robert goes by Bob", "王丽 (Lily Wang)"."""

from collections.abc import Iterator, Sequence

from core.language.grammar.parser import Sentence
from core.language.words.dictionary import is_ordinary
from core.language.words.units import Name, Word, phrases, word_at


def take_nicknames(sentence: Sentence) -> None:
    """Makes each second name in the sentence an alias of the first, and points its mentions there."""
    for main, alias in [*_stated(sentence), *_in_another_script(sentence.words)]:
        second = alias.name
        if alias.name and alias.name.pages and not main.pages:  # it is the nickname that has a page
            main.pages, main.kind = alias.name.pages, alias.name.kind
            main.aliases.append(main.text)
        main.aliases.append(alias.name.text if alias.name else alias.text.title())
        main.kind = main.kind or main.guess or "person"
        sentence.affiliations = [one for one in sentence.affiliations if one.company is not alias.name]
        for word in sentence.words:
            word.refers = [main if name is second else name for name in word.refers]
        alias.tag, alias.refers = "name", [main]


def _stated(sentence: Sentence) -> Iterator[tuple[Name, Word]]:
    words = sentence.words
    for cue in phrases(sentence.language, words, "nickname"):
        at = cue.stop + bool(word_at(words, cue.stop).has("pronoun"))
        if (
            words[cue[-1]].lemma == "call"
            and word_at(words, at).name
            and _is_spelled_name(_unquoted(words, at + 1))
        ):
            at += 1  # "everyone calls Katarzyna Kasia"
        alias = _unquoted(words, at)
        named = [
            word
            for word in words[:at]
            if word.refers and word.refers[0] not in (sentence.speaker, alias.name)
        ]
        if named and _is_spelled_name(alias) and (words[cue[-1]].lemma != "call" or at > cue.stop):
            is_short_for = alias.name and any(word.norm == "short" for word in words[cue.start : cue.stop])
            yield (alias.refers[0], named[0]) if is_short_for else (named[0].refers[0], alias)


def _unquoted(words: Sequence[Word], i: int) -> Word:
    return word_at(words, i + (word_at(words, i).norm in ('"', "'")))


def _is_spelled_name(word: Word) -> bool:
    return word.tag == "name" or (word.tag == "noun" and not is_ordinary(word.norm))


def _in_another_script(words: Sequence[Word]) -> Iterator[tuple[Name, Word]]:
    for i, word in enumerate(words):
        inner = word_at(words, i + 2)
        bracketed = word_at(words, i + 1).norm == "(" and word_at(words, i + 3).norm == ")"
        if (
            word.name
            and bracketed
            and word.norm.isascii() != inner.norm.isascii()
            and _is_spelled_name(inner)
        ):
            same_kind = not inner.name or inner.name.seems("company") == word.name.seems("company")
            yield from [(word.name, inner)] if same_kind else []
