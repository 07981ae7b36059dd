"""Telling apart two of the same thing by the words that say which: the code at Mill Road, or at the shop."""

from collections.abc import Iterator, Sequence
from itertools import groupby, takewhile

from core.answer.inquiry import Inquiry
from core.facts.name_context import setting_for
from core.language.grammar.parser import parse
from core.language.words.lexicon import WordClasses
from core.language.words.terms import terms
from core.language.words.units import Word, word_at
from core.memory.records import Fact

BEFORE = ""  # in place of a preposition, for the words that stand before the thing
_SAY_WHICH = ("at", "for", "in", "of", "on")
_OF_ANY: WordClasses = ("change", "attribute", "money_noun", "time_noun", "time_word", "newly", "former")


def is_of_another_one(inquiry: Inquiry, earlier: Fact, later: Fact) -> bool:
    """Whether the question says which one it means, and the later sentence names another in that place."""
    asked, known, said = (set(terms(text)) for text in (inquiry.question.text, earlier.quote, later.quote))
    wanted = {place for place, own in _qualifiers(inquiry, earlier, said) if own & asked}
    rivals = {place for place, own in _qualifiers(inquiry, later, known) if own.isdisjoint(asked)}
    return bool(wanted and rivals) and (BEFORE in wanted | rivals or not wanted.isdisjoint(rivals))


def _qualifiers(inquiry: Inquiry, fact: Fact, others: set[str]) -> Iterator[tuple[str, set[str]]]:
    """The terms that only this sentence has beside a thing that both name, each with its preposition."""
    for sentence in parse(fact.quote, setting_for(inquiry.brain, fact.said.date())):
        words, end = sentence.words, 0
        for is_nominal, group in groupby(words, _is_nominal):
            run = list(group)
            end += len(run)
            lead = list(takewhile(lambda word: others.isdisjoint(terms(word.text)), run))
            if not is_nominal or lead == run or all(word.name for word in run[len(lead) :]):
                continue
            link = word_at(words, end)
            after = takewhile(_is_nominal, words[end + 1 + word_at(words, end + 1).has("article") :])
            for place, beside in (
                (BEFORE, lead),
                (link.norm, list(after) if link.norm in _SAY_WHICH else []),
            ):
                if own := _terms(beside) - others:
                    yield place, own


def _is_nominal(word: Word) -> bool:
    return word.tag in ("noun", "name")


def _terms(words: Sequence[Word]) -> set[str]:
    return {term for word in words if not word.has(*_OF_ANY) for term in terms(word.text)}
