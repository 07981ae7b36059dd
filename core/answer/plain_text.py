"""Renders an answer as a reply in plain text, which chats, the terminal and agents get."""

from core.answer.answer import Answer
from core.replies import Mark, Reply


def as_reply(answer: Answer) -> Reply:
    """The reply's marks say where its text cites a source, so that a chat can put a link there."""
    text = _Text(answer.brain)
    for paragraph in answer.paragraphs():
        text.begin_paragraph()
        for position, line in enumerate(paragraph):
            text.write("\n" if position else "")
            for run in line:
                text.write(run) if isinstance(run, str) else text.cite(run)
    if answer.references:
        text.begin_paragraph()
        text.write(answer.voice("sources"))
    for number, description, url in answer.references:
        text.write("\n")
        text.cite(number, f" {description}")  # the whole line is the link, since a finger misses "[1]"
        text.write(f", {url}" if url else "")
    if answer.notice:
        text.begin_paragraph()
        text.write(answer.notice)
    return Reply(
        intent=answer.intent,
        text=text.written,
        marks=text.marks,
        found=answer.found,
        sources=list(answer.sources),
        entities=list(answer.entities),
        commitments=list(answer.commitments),
        gaps=list(answer.gaps),
    )


class _Text:
    def __init__(self, brain: str) -> None:
        self.brain, self.written, self.marks = brain, "", list[Mark]()

    def write(self, words: str) -> None:
        self.written += words

    def begin_paragraph(self) -> None:
        self.write("\n\n" if self.written else "")

    def cite(self, number: int, description: str = "") -> None:
        start = len(self.written)
        self.write(f"[{number}]{description}")
        self.marks.append(Mark(start=start, end=len(self.written), brain=self.brain, number=number))
