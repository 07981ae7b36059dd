"""Public services that know about people and companies. Nothing they return is trusted."""

from dataclasses import dataclass
from datetime import date
from typing import Literal, NamedTuple, Protocol

from core.ports.models import NotServed
from core.values import When

Kind = Literal["person", "company"]
Topic = Literal["profile", "papers", "posts", "news", "funding", "products", "competitors"]
Trait = Literal[
    "prose", "description", "bio", "employer", "former_employer", "affiliation", "education", "location",
    "paper", "founder", "leader", "founded", "industry", "product", "picture", "website", "account",
]  # fmt: skip


@dataclass(frozen=True, slots=True)
class Query:
    """All that a service is ever told."""

    name: str
    kind: Kind
    topic: Topic
    hint: str = ""  # an employer, a domain or a colleague; only the web search is sent it
    accounts: tuple[str, ...] = ()  # addresses of their profiles; a service is sent only its own


class Detail(NamedTuple):
    trait: Trait
    value: str
    when: When | None = None


@dataclass(frozen=True, slots=True)
class Result:
    """A profile, or a passage of a web page. It may well be a namesake's."""

    url: str
    details: tuple[Detail, ...]
    names: tuple[str, ...] = ()  # whose profile it is; a passage has none
    title: str = ""  # of the page that a passage is from
    published: date | None = None
    # These two serve only to tell namesakes apart, and are never stored.
    associates: tuple[str, ...] = ()
    email: str = ""


class RateLimited(NotServed):
    def __init__(self, message: str, seconds: float) -> None:
        super().__init__(message)
        self.seconds = seconds  # before the service may be asked again


class LookupService(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def price(self) -> float:
        """In dollars, for one query."""

    @property
    def takes_hint(self) -> bool:
        """Whether it is sent the query's hint, without which it isn't asked."""

    def topics(self, kind: Kind) -> tuple[Topic, ...]: ...

    def find(self, query: Query) -> list[Result]:
        """Raises RateLimited or Unavailable."""
