"""Answers to "would Ana like Vivaldi?", where Vivaldi never came up, but Ana's love of Bach did."""

from collections.abc import Sequence
from dataclasses import replace

from core.language.words import Word
from core.recall.citing import Answer
from core.recall.inquiry import Inquiry
from core.recall.mentions import as_evidence, mentions_for

SHOWN = 2


def hinted(inquiry: Inquiry, topic: Sequence[Word]) -> Answer | None:
    """An unknown name is taken for its meaning, and needn't be in the sentence."""
    question, known = inquiry.question, {name: pages for name, pages in inquiry.named.items() if pages}
    if not (known and inquiry.unknown and question.says("supposes")) or _is_of_a_stranger(inquiry):
        return None
    about = replace(inquiry, named=known)
    wider = [word for word in question.words if word in topic or word.name in inquiry.unknown]
    found = mentions_for(about, wider)[:SHOWN]
    return as_evidence(about, found, inquiry.voice("only_a_hint")) if found else None


def _is_of_a_stranger(inquiry: Inquiry) -> bool:
    """Ana's tastes say nothing of whether Zed would like Ana."""
    first = next(iter(inquiry.named))
    return first in inquiry.unknown and (first.guess == "person" or not inquiry.question.says("is_for"))
