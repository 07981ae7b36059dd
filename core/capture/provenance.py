"""What a document says of itself, as a source keeps it: its author, its date, its places and its summary."""

from datetime import UTC, datetime, time
from itertools import groupby

from core.brain import Brain
from core.language.sentences import sentences
from core.memory.records import Mark
from core.ports.documents import Document

MAX_MARKS = 6000
YEARS = range(1000, 3000)
SUMMARY = 300


def provenance(brain: Brain, document: Document, otherwise: datetime) -> dict[str, object]:
    """A source's author and date, as its document states them."""
    said = time_of(brain, document)
    return {"author": "; ".join(document.authors[:10]), "said": said or otherwise, "dated": said is not None}


def time_of(brain: Brain, document: Document) -> datetime | None:
    """A time in UTC tells nothing of where its writer was, so it is given in the owner's zone."""
    written = document.written
    if written is None or written.year not in YEARS:
        return None
    if not isinstance(written, datetime):
        written = datetime.combine(written, time(12))
    return (
        written.astimezone(brain.zone)
        if written.tzinfo is UTC
        else written.replace(tzinfo=written.tzinfo or brain.zone)
    )


def thinned(marks: tuple[Mark, ...]) -> tuple[Mark, ...]:
    """Few enough to fit in the source's record."""
    distinct = [next(group) for _, group in groupby(marks, lambda mark: mark.label)]
    return tuple(distinct[:: len(distinct) // MAX_MARKS + 1])


def summary_of(text: str) -> str:
    """The opening sentences, where a page offers no summary of its own."""
    summary = ""
    for span in sentences(text[:5000]):
        sentence = " ".join(span.of(text).split())
        if sentence[-1] in '.!?。！？"”' and len(summary) + len(sentence) <= SUMMARY:
            summary = f"{summary} {sentence}".strip()
        elif summary:
            break
    return summary or " ".join(text[:SUMMARY].split())
