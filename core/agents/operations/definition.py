"""How an operation is defined, and the kinds of value that several of them take and give."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from inspect import cleandoc
from math import ceil
from typing import Annotated, Any, Generic, Literal, TypeVar, get_args, get_type_hints

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    StringConstraints,
    ValidationError,
)
from pydantic.json_schema import WithJsonSchema

from core.brain import Brain
from core.errors import BadInput
from core.facts.claims import SHORT
from core.facts.visibility import whole
from core.memory.records import derived_id
from core.repair.expiry import expire_due

In = TypeVar("In", bound=BaseModel)
Out = TypeVar("Out", bound=BaseModel)

Code = Literal[
    "invalid_params", "provenance_required", "not_found", "scope_denied", "unavailable", "internal"
]

CHARACTERS_A_TOKEN = 4
SLUG = r"^\w[\w .-]*(/\w[\w .-]*)*$"
EARLIEST, LATEST = datetime(1, 1, 3, tzinfo=UTC), datetime(9999, 12, 28, tzinfo=UTC)  # in any zone


class Refusal(BadInput):
    """Bad input, with its cause, its fix and a code kept apart for a program to act on."""

    def __init__(self, cause: str, fix: str, code: Code = "invalid_params") -> None:
        super().__init__(f"{cause} {fix}".strip())
        self.cause, self.fix, self.code = cause, fix, code


@dataclass(frozen=True, slots=True)
class Operation(Generic[In, Out]):
    """Something that can be asked of a brain. Calling it validates the arguments, and then runs it."""

    name: str
    description: str
    input: type[In]
    writes: bool
    run: Callable[[Brain, In, datetime], Out]

    @property
    def outputs(self) -> tuple[type[BaseModel], ...]:
        """The shapes that its result may have."""
        output = get_type_hints(self.run)["return"]
        return get_args(output) or (output,)

    def __call__(self, brain: Brain, now: datetime, /, **arguments: object) -> Out:
        request = _validated(self.input, arguments)
        expire_due(whole(brain), now)
        return self.run(brain, request, now)


def operation(
    input: type[In], *, writes: bool
) -> Callable[[Callable[[Brain, In, datetime], Out]], Operation[In, Out]]:
    """Makes an Operation of a function, with the function's name and its docstring as the description."""
    return lambda run: Operation(run.__name__, cleandoc(run.__doc__ or ""), input, writes, run)


def _validated(shape: type[In], arguments: Mapping[str, Any]) -> In:
    try:
        return shape.model_validate(arguments)
    except ValidationError as error:
        if unknown := [str(one["loc"][0])[:40] for one in error.errors() if one["type"] == "extra_forbidden"]:
            fix = f"Nothing was written. The fields are: {', '.join(shape.model_fields)}."
            raise Refusal(f"{', '.join(unknown[:5])}: there is no such field.", fix) from None
        first = error.errors()[0]
        field = shape.model_fields.get(str(first["loc"][0])) if first["loc"] else None
        cause = first["msg"].removeprefix("Value error, ").rstrip(".")
        where = ".".join(map(str, first["loc"]))
        raise Refusal(
            f"{where}: {cause}." if where else f"{cause}.", (field and field.description) or ""
        ) from None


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
