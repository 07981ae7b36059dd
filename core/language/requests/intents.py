"""What a message can be for, and the fitted model that tells a note from a request by its wording.

Grammar misses a request that has no question mark, or that comes after a lead-in.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple, get_args

from core.language.requests.enquiries import asks
from core.language.requests.instructions import Instructing
from core.language.requests.segments import COMMAND, segments
from core.language.words.lexicon import language_of
from core.language.words.wording import WordingModel, features
from core.values import Span

Repairing = Literal["forget", "correct", "undo", "restore", "merge", "split", "rename", "alias"]
Chatting = Literal["help", "thanks", "chat", "okay", "yes", "no"]
Kind = Literal["remember", "ask", "look_up", "hide_note", "show_note"] | Repairing | Chatting | Instructing

Request = Literal["fact", "list", "status", "brief", "todos", "draft", "recap"]
REQUESTS: tuple[Request, ...] = get_args(Request)
TELLS, ASKS, PLAINLY_ASKS = 0.05, 0.65, 0.98  # chances that a message is a request
MESSAGES = WordingModel[Request | Literal["note"]]("messages", ("note", *REQUESTS))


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


class Guess(NamedTuple):
    asks: float  # the chance that the message is a request
    request: Request  # the likeliest kind, if it is one
    chance: float  # of that kind, among the requests


@lru_cache(maxsize=64)
def guess_kind(text: str) -> Guess:
    chances = MESSAGES.chances(message_features(text[:COMMAND]))
    best, asking = max(REQUESTS, key=chances.__getitem__), sum(chances[one] for one in REQUESTS)
    return Guess(asking, best, chances[best] / asking)


def message_features(text: str) -> set[str]:
    language = language_of(text)
    parts = list(segments(text, language))
    found = features(language.tokens(text), language)
    if parts[1:]:  # a request mostly comes last, after its scene is set
        found |= {
            f"last {one}" for one in features(parts[-1].tokens, language) if "^" in one or "<wh>" in one
        }
    return found | ({"<asks>"} if any(asks(one.tokens, language) for one in parts) else set())
