"""The kinds of value that several operations take and give."""

from datetime import UTC, date, datetime, time
from math import ceil
from typing import Annotated, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    StringConstraints,
)
from pydantic.json_schema import WithJsonSchema

from core.facts.claims import SHORT
from core.memory.records import derived_id

CHARACTERS_A_TOKEN = 4
SLUG = r"^\w[\w .-]*(/\w[\w .-]*)*$"
EARLIEST, LATEST = datetime(1, 1, 3, tzinfo=UTC), datetime(9999, 12, 28, tzinfo=UTC)  # in any zone


def moment(written: object, otherwise: time = time.min) -> datetime:
    """Parses an ISO 8601 date or time. No offset means UTC, and a bare date gets the time `otherwise`."""
    text = written.strip() if isinstance(written, str) else ""
    try:
        is_date = len(text) <= len("2026-04-22")
        at = (
            datetime.combine(date.fromisoformat(text), otherwise) if is_date else datetime.fromisoformat(text)
        )
    except ValueError:
        raise ValueError("this is not an ISO 8601 date or time") from None
    return min(max(at if at.tzinfo else at.replace(tzinfo=UTC), EARLIEST), LATEST)


def iso(at: datetime) -> str:
    return at.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def tokens_in(*texts: str) -> int:
    """Estimates the number of tokens in the texts from their length."""
    return sum(ceil(len(text) / CHARACTERS_A_TOKEN) for text in texts)


def session_of(id: str) -> str:
    """Returns the hash that is stored in place of a session's id, or "" for no session."""
    return derived_id("session", id) if id else ""


def storable(text: str) -> str:
    """Replaces NUL characters and Windows line ends, and trims the text."""
    return text.replace("\0", " ").replace("\r\n", "\n").strip()


_AS_TEXT = WithJsonSchema({"type": "string"})
_WHEN = "An ISO 8601 date or time, such as 2026-04-22T15:00Z."

Name = Annotated[str, StringConstraints(strip_whitespace=True, max_length=250)]
Sentence = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=SHORT), AfterValidator(storable)
]
Session = Annotated[str, Field(max_length=200, description="Any name for your session.")]
Since = Annotated[
    datetime | None,
    BeforeValidator(lambda written: None if written == "" else moment(written)),
    Field(description=_WHEN),
    _AS_TEXT,
]
Until = Annotated[
    datetime | None,
    BeforeValidator(lambda written: None if written == "" else moment(written, time.max)),
    Field(description=_WHEN),
    _AS_TEXT,
]
Budget = Annotated[
    float,
    Field(le=1e9, allow_inf_nan=False, description="The most to return, at four characters a token."),
]
Instant = Annotated[datetime, PlainSerializer(iso, return_type=str)]


class Write(BaseModel):
    """A write refuses a field that it doesn't know, which may have been meant to protect it."""

    model_config = ConfigDict(extra="forbid")


class Words(Write):
    """A write that saves words. It takes either spelling of privacy, and one that says private wins."""

    private: Annotated[bool, Field(description="The same as a visibility of private.")] = False
    visibility: Annotated[
        Literal["world", "private"], Field(description="No agent can read what is private, not even you.")
    ] = "world"

    @property
    def is_private(self) -> bool:
        return self.private or self.visibility == "private"


class Budgeted(BaseModel):
    """These appear only where a budget was given."""

    budget_tokens: int | None = None
    budget_used: int | None = None
    dropped_count: int | None = None


def spending(budget: float, used: int, dropped: int) -> dict[str, int]:
    """Returns the budget's fields for a result, or none if no budget was given."""
    return {"budget_tokens": int(budget), "budget_used": used, "dropped_count": dropped} if budget > 0 else {}
