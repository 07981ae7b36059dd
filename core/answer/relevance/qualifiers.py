"""Telling apart two of the same thing by the words that say which: the code at Mill Road, or at the shop."""

from collections.abc import Iterator, Sequence
from itertools import groupby, takewhile

from core.answer.inquiry import Inquiry
from core.facts.name_context import setting_for
from core.language.grammar.parser import parse
from core.language.words.dictionary import lemmas
from core.language.words.lexicon import WordClasses
from core.language.words.terms import terms
from core.language.words.units import Word, word_at
from core.memory.records import Fact

BEFORE = ""  # in place of a preposition, for the words that stand before the thing
_SAY_WHICH = ("at", "for", "in", "of", "on")
_OF_ANY: WordClasses = ("change", "attribute", "money_noun", "time_noun", "time_word", "newly", "former")


def is_of_another_one(inquiry: Inquiry, earlier: Fact, later: Fact) -> bool:
    """Whether the question says which one it means, and the later sentence names another in that place.

    An adjective names none: "the revised quote" may well be the roof's.
    """
    asked, known, said = (set(terms(text)) for text in (inquiry.question.text, earlier.quote, later.quote))
    meant = known if inquiry.question.leans_back else asked  # its "it" is the earlier sentence's
    wanted = {place for place, word in _qualifiers(inquiry, earlier, said) if _is_among(word, meant)}
    rivals = {
        place
        for place, word in _qualifiers(inquiry, later, known)
        if not _is_among(word, asked) and "ADJ" not in lemmas(word.norm)
    }
    return bool(wanted and rivals) and (BEFORE in wanted | rivals or not wanted.isdisjoint(rivals))


def _qualifiers(inquiry: Inquiry, fact: Fact, others: set[str]) -> Iterator[tuple[str, Word]]:
    """The words that only this sentence has beside a thing that both name, each with its preposition."""
    for sentence in parse(fact.quote, setting_for(inquiry.brain, fact.said.date())):
        for place, word in _beside_shared_things(sentence.words, others):
            if terms(word.text) and not (word.has(*_OF_ANY) or _is_among(word, others)):
                yield place, word


def _beside_shared_things(words: Sequence[Word], others: set[str]) -> Iterator[tuple[str, Word]]:
    end = 0
    for is_nominal, group in groupby(words, _is_nominal):
        run = list(group)
        end += len(run)
        lead = list(takewhile(lambda word: not _is_among(word, others), run))
        if is_nominal and not all(word.name for word in run[len(lead) :]):
            yield from ((BEFORE, word) for word in lead)
            if (link := word_at(words, end).norm) in _SAY_WHICH:
                after = words[end + 1 + word_at(words, end + 1).has("article") :]
                yield from ((link, word) for word in takewhile(_is_nominal, after))


def _is_nominal(word: Word) -> bool:
    return word.tag in ("noun", "name") or word.has("genitive")


def _is_among(word: Word, known: set[str]) -> bool:
    return not known.isdisjoint(terms(word.text))
