"""Repairs inside a conversation, where one label says whose all the words of a turn are."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from core.brain import Brain
from core.language.sentences import sentences
from core.language.terms import words
from core.language.turns import BOT, OWNER, Turn, labels_for, turn_at, turns
from core.memory.records import Page, Source, Span, blank


def minding_labels(
    brain: Brain, places: Sequence[tuple[str, Span]], page: str = ""
) -> tuple[tuple[str, Span], ...]:
    """A label stays while any of its turn does, or the rest would pass to the speaker before.

    If it names the page that is being forgotten, it can't stay, and so takes its turn along.
    """
    by_source: dict[str, list[Span]] = defaultdict(list)
    for id, span in places:
        by_source[id].append(span)
    gone = brain.memory.get(Page, page) if page else None
    for id, source in brain.memory.get_many(Source, by_source).items():
        by_source[id] = list(_minding_labels(source.visible, by_source[id], gone))
    return tuple(dict.fromkeys((id, span) for id, spans in by_source.items() for span in spans))


def reply_to(source: Source, question: Span) -> Span | None:
    """The first sentence of the next turn, if the question ends its own."""
    text = source.visible
    talk = turns(text)
    turn, rest = turn_at(talk, question.start), talk[-1].span.end
    if turn.span.end == rest or text[question.end : turn.span.end].strip():
        return None
    reply = turn_at(talk, turn.span.end)
    found = (Span(reply.span.start + a, reply.span.start + b) for a, b in sentences(reply.span.of(text)))
    return next(found, None) if reply.speaker != turn.speaker else None


def other_speaker(brain: Brain, source: Source, span: Span) -> tuple[str, Span]:
    """Who said it, unless that is the owner or nobody, and the span without their label."""
    turn = turn_at(turns(source.visible), span.start)
    name = "" if turn.speaker in {OWNER, BOT, *labels_for(*brain.owner_names)} else turn.speaker.title()
    return name, Span(max(span.start, turn.opening), span.end) if name else span


def _minding_labels(text: str, spans: list[Span], gone: Page | None) -> Iterator[Span]:
    talk, left = turns(text), blank(text, spans)
    for span in spans:
        turn = turn_at(talk, span.start)
        if span.start >= turn.opening or span.end > turn.span.end or not words(turn.words.of(left)):
            yield span
        elif gone and _is_by(turn, gone):
            yield Span(span.start, turn.span.start + len(turn.span.of(text).rstrip()))
        elif turn.opening < span.end:
            yield Span(turn.opening, span.end)


def _is_by(turn: Turn, page: Page) -> bool:
    return set(turn.speaker.split()) <= set(words(" ".join([page.title, *page.aliases])))
