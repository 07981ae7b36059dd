"""What a message is for: something to keep, a question, a repair, a setting, or small talk."""

from dataclasses import dataclass
from typing import Literal

from core.language.requests.instructions import Instructing
from core.values import Span

Repairing = Literal["forget", "correct", "undo", "restore", "merge", "split", "rename", "alias"]
Chatting = Literal["help", "thanks", "chat", "okay", "yes", "no"]
Kind = Literal["remember", "ask", "look_up", "hide_note", "show_note"] | Repairing | Chatting | Instructing


@dataclass(frozen=True, slots=True)
class Intent:
    kind: Kind
    body: Span  # the message without the words that signal the intent
    tentative: bool = False  # it is a note after all, unless the brain holds what it seems to refer to
    also_tells: bool = False  # it comes with other words, which are news
    requests: tuple[Span, ...] = ()  # the parts of such a message that tell nothing
    private: bool = False
    for_good: bool = False
    otherwise: "Intent | None" = None  # what "look up ..." means if it names no person or company

    @property
    def is_only_a_mark(self) -> bool:
        """Whether all that it says is to keep something private, as "keep that private" does."""
        return self.kind == "hide_note" and self.body.start == self.body.end
