"""One brain, with everything that reading and writing it needs."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from zoneinfo import ZoneInfo

from core.memory.records import OWNER, UNNAMED_OWNER, Page
from core.memory.repository import Memory
from core.memory.schema import Schema, load_schema
from core.ports.documents import Reader, Web
from core.ports.feeds import AgentLog
from core.ports.index import Index
from core.ports.lookups import LookupService
from core.ports.models import Embedder, LanguageModel, Prices, Reranker
from core.ports.queue import Queue


@dataclass(frozen=True, slots=True)
class Brain:
    memory: Memory
    index: Index
    web: Web
    reader: Callable[[], Reader]
    zone: ZoneInfo
    owner_name: str = ""  # from the settings
    is_owners: bool = False  # as against an invited person's, or a room's
    embedder: Embedder | None = None
    reranker: Reranker | None = None
    checker: Reranker | None = None  # a slower one, which tells an answer from a near miss
    model: LanguageModel | None = None
    quick_model: LanguageModel | None = None  # the same model, given up on unless it answers at once
    patience: float = 120  # seconds; past them, an answer makes no call that it can do without
    multilingual: bool = False  # whether the embedder and the reranker read more than English
    queues: Callable[[], Mapping[str, Queue]] = dict  # by name, for the health report
    site_url: str = ""  # where its pages are served, for links in replies
    lookups: Callable[[], Sequence[LookupService]] = tuple  # their clients are slow to import
    agent_logs: Callable[[], Sequence[AgentLog]] = tuple  # those that the night may harvest
    prices: Prices = field(default_factory=Prices)
    daily_budget: float = 0  # in dollars, for the paid calls that nobody is waiting for
    schema: Schema = field(default_factory=load_schema)
    day_first: bool = False  # whether 03/06 is the third of June

    @property
    def id(self) -> str:
        return self.memory.brain

    @property
    def owner_names(self) -> tuple[str, ...]:
        """Their name, which is empty until they set it or say it, and then what else they go by."""
        page = self.memory.get(Page, OWNER)
        said = page.title if page and page.title != UNNAMED_OWNER else ""
        return self.owner_name or said, *(page.aliases if page else ())

    def reading_once(self) -> "Brain":
        """The same brain, which reads nothing twice. It is for one message or one question."""
        return replace(self, memory=self.memory.reading_once())

    def without_language_model(self) -> "Brain":
        return replace(self, model=None, quick_model=None)
