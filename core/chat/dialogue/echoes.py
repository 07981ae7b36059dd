"""Recognising the bot's own words when they are pasted back, so that they never become a source.

Only fingerprints are stored: of each cited reply for good, and of the newest lines of any reply.
"""

import re
from collections.abc import Iterator
from functools import partial

from core.brain import Brain
from core.folding import words
from core.language.words.terms import terms
from core.memory.records import Receipt, blank, derived_id
from core.replies import Reply
from core.values import Frozen, Span

LINES_SAID = "lines-said"
KEPT = 400  # lines
LONGEST = 20_000  # characters of a message that is searched for them
SENTENCES = 8  # in one line of a reply

_END = re.compile(r"[.!?:”\]](?=\s|$)|[。！？]|\S(?=[ \t]*$| +•)", re.MULTILINE)
_IS_A_STATEMENT = re.compile(r"\[\d+\]|^[^•].*[.?。？”]$")


class _Said(Frozen):
    lines: list[str] = []  # fingerprints of the bot's latest


def note_reply(brain: Brain, reply: Reply) -> None:
    """Stores fingerprints of a reply, so that it is recognised if it is pasted back."""
    memory = brain.memory
    lines = [line for line in (*reply.text.split("\n"), *(gap.text for gap in reply.gaps)) if line.strip()]
    # Later lines of a receipt, such as "Done: buy milk.", are what a person might well write.
    lines = lines[:1] if reply.intent == "remember" and not reply.gaps else lines
    new, opening = list(map(_line_print, lines)), reply.text.partition("\n\n")[0]
    # People copy the whole of a reply, or its first paragraph.
    copies = {reply.text, *([opening] if "[" in opening else [])} if reply.sources else set()

    def with_new(said: _Said) -> _Said:
        older = (one for one in said.lines if one not in new)
        return said if set(new) <= set(said.lines) else _Said(lines=[*older, *new][-KEPT:])

    memory.together(
        partial(memory.update_state, _Said, LINES_SAID, with_new),
        partial(memory.add_new, *(Receipt(id=_fingerprint(brain, text)) for text in copies)),
    )


def without_own_words(brain: Brain, text: str) -> str:
    """Returns the text less the bot's own lines.

    A heading or a bare quote is dropped only if other lines of the bot's come with it.
    """
    if "[" in text and brain.memory.get(Receipt, _fingerprint(brain, text)):
        return ""
    known = set(brain.memory.state(_Said, LINES_SAID).lines) if len(text) <= LONGEST else set()
    found = list(_lines_in(text, known))
    if len(found) < 3 and not any(_is_telling(span.of(text)) for span in found):
        return text
    return "\n".join(line.strip() for line in blank(text, found).split("\n") if words(line))


def _lines_in(text: str, known: set[str]) -> Iterator[Span]:
    """Yields the spans of a text that match known lines of the bot's.

    A pasted line may have lost its line break, so each run of sentences is tried, the longest first.
    """
    ends = [0, *(end.end() for end in _END.finditer(text))] if known else []
    i = 0
    while i < len(ends) - 1:
        tried = reversed(range(i + 1, min(i + SENTENCES + 1, len(ends))))
        j = next((j for j in tried if _line_print(text[ends[i] : ends[j]]) in known), None)
        if j:
            yield Span(ends[i], ends[j])
        i = j or i + 1


def _is_telling(line: str) -> bool:
    return bool(_IS_A_STATEMENT.search(_normal(line))) and max(len(words(line)), len(terms(line)) // 3) > 2


def _normal(line: str) -> str:
    return " ".join(line.strip().lstrip("> ").replace("’", "'").casefold().split())


def _line_print(line: str) -> str:
    return derived_id(_normal(line))[:10]


def _fingerprint(brain: Brain, reply: str) -> str:
    return derived_id(brain.id, "reply", *words(reply))
