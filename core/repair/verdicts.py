"""Carrying out the answer to "Your notes disagree". Only the disputed value changes."""

from collections.abc import Sequence

from core.brain import Brain
from core.capture.saving import save
from core.facts.name_context import sentence_at
from core.language.grammar.parser import Sentence
from core.language.grammar.sentence_parts import entries_in, pieces
from core.language.requests.contrasts import Edit, content, edited
from core.language.words.terms import terms
from core.language.words.units import Word, extent, word_at
from core.memory.records import Fact, Repair, Source, derived_id
from core.repair.correction import patched
from core.repair.hiding import hide
from core.repair.word_matches import kind_of, runs
from core.values import Span


def overrule(brain: Brain, repair: Repair, wrong: Fact, right: Fact) -> tuple[str, str]:
    """Hides or patches the wrong one of two facts that disagree.

    Gives the words that were wrong, and those that stand in their place.
    """
    memory = brain.memory
    sources = memory.get_many(Source, [wrong.source, right.source])
    old, true = (sentence_at(brain, sources[one.source], one.span) for one in (wrong, right))
    source, span, now = sources[wrong.source], wrong.span, right.quote
    if old and true:
        edit = _disputed_value(brain, old, true, wrong, right)
        span = _clause(old, true, edit)
        if edit and _has_details(old, true, span, edit):
            stamp = Source(
                id=derived_id(repair.id, "patched"),
                page="",
                kind="note",
                text="",
                channel=source.channel,
                said=source.said,
                learned=repair.at,
                private=sources[right.source].private,
            )
            copy, (_, span) = patched(brain, source, wrong.span, [edit], stamp)
            save(brain, copy, repeats=True)
            repair, now = (
                repair.but(added=copy.id),
                edited(source.text[: wrong.span.end], [edit])[wrong.span.start :],
            )
    memory.add_missing(Repair, [repair := repair.but(spans=((source.id, span),))])
    hide(brain, repair)
    return wrong.quote if repair.added else span.of(source.text).strip(" ,;"), now


def _disputed_value(brain: Brain, old: Sentence, true: Sentence, wrong: Fact, right: Fact) -> Edit | None:
    """Finds the value on which two sentences differ, and gives the edit that puts the old one right.

    It pairs two employers or homes; or else the figures, dates or names with most alike around them.
    """
    mine, theirs = _own_values(old, true), _own_values(true, old)
    if wrong.predicate == right.predicate and wrong.object and right.object:
        pages = brain.memory.pages([wrong.object, right.object])
        mine, theirs = (
            [[word] for word in sentence.words if word.name and pages.get(fact.object) in word.name.pages]
            or values
            for sentence, fact, values in ((old, wrong, mine), (true, right, theirs))
        )
    pairs = [(one, other) for one in mine for other in theirs if kind_of(one[0]) == kind_of(other[0])]
    if not pairs:
        return None
    was, now = max(pairs, key=lambda pair: len(_around(old, pair[0]) & _around(true, pair[1])))
    return Edit(extent(was), extent(now).of(true.source))


def _own_values(sentence: Sentence, other: Sentence) -> list[list[Word]]:
    said = {word.norm for word in other.words}
    values = [word for word in content(sentence.words) if kind_of(word) != "word" and word.norm not in said]
    return runs(values, sentence.words)


def _around(sentence: Sentence, run: Sequence[Word]) -> set[tuple[int, str]]:
    first, last = sentence.words.index(run[0]), sentence.words.index(run[-1])
    steps = [(step, (first if step < 0 else last) + step) for step in (-3, -2, -1, 1, 2, 3)]
    return {(step, norm) for step, i in steps if (norm := word_at(sentence.words, i).norm)}


def _clause(old: Sentence, true: Sentence, edit: Edit | None) -> Span:
    """Gives the old sentence's clause with the disputed value, or else the one most like the right one."""
    parts = [entry for piece in pieces(old) for entry in entries_in(old, piece)]
    matter = set(terms(true.span.of(true.source)))
    holding = [part for part in parts if edit and part.overlaps(edit.span)]
    return max(holding or parts, key=lambda part: len(matter.intersection(terms(part.of(old.source)))))


def _has_details(old: Sentence, true: Sentence, clause: Span, edit: Edit) -> bool:
    """Whether the clause says anything that the right sentence doesn't, or is needed by the rest."""
    said = set(terms(true.span.of(true.source)))
    others = (word for word in old.words if not edit.span.overlaps(word.span))
    return clause != old.span or any(not said.issuperset(terms(word.text)) for word in others)
