"""Sentences that say the last one again of somebody else: "So did Raj", "Raj does too"."""

from dataclasses import replace

from core.language.clauses import heads
from core.language.parse import Sentence
from core.language.slots import fill
from core.language.vocabulary import Vocabulary
from core.language.words import Claim, Name, phrases, word_at


def echoes(sentence: Sentence, before: Sentence, vocabulary: Vocabulary) -> list[Claim]:
    """Without the role or the date, which were the first one's."""
    doers = [name for clause in before.clauses[-1:] for name in clause.doers]
    return [
        replace(claim, subject=name, span=sentence.span, value="", when=None)
        for name in _others(sentence)
        for claim in before.claims
        if claim.subject in doers and claim.object and claim.object is not name
        if not (predicate := vocabulary.predicates[claim.predicate]).mutual
        if fill(predicate, name, claim.object)
    ]


def _others(sentence: Sentence) -> list[Name]:
    words = sentence.words
    if sentence.is_question or sentence.says("hedge", "condition", "negation"):
        return []
    opening = next(phrases(sentence.language, words, "so_did"), None)
    if opening and not opening.start:
        return heads(words[opening.stop :])
    closing = next(phrases(sentence.language, words, "did_too"), None)
    is_all_it_says = closing and closing.start == 1 and word_at(words, closing.stop).tag == "mark"
    return heads(words[:1]) if is_all_it_says and words[0].name else []
