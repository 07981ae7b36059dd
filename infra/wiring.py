"""The one place where settings choose adapters. Each is imported and made only when it is first needed."""

import os
from collections.abc import Callable
from datetime import datetime
from functools import cached_property, partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from core.chat.access.admission import accept
from core.errors import BadInput
from core.memory.directory import Directory
from core.memory.timetable import WakingStore
from core.ports.documents import Document, Once, Reader, at_once
from core.ports.feeds import Feed
from core.ports.models import Prices
from core.ports.queue import Queue
from core.ports.storage import Blobs, Store
from core.signals import Message
from infra.services import RESERVE, Service
from infra.settings import OFF, Settings, revealed, save_settings

if TYPE_CHECKING:
    import cohere

    from core.brain import Brain
    from core.chat.consumer import Consumer
    from core.memory.schema import Schema
    from core.ports.channel import Channel
    from core.ports.feeds import AgentLog
    from core.ports.index import Index
    from core.ports.lookups import LookupService
    from core.ports.models import Embedder, LanguageModel, Reranker, Transcriber
    from infra.channels.slack import SlackChannel
    from infra.channels.telegram import TelegramChannel
    from infra.channels.twilio import TwilioChannel
    from infra.deployment import Stack
    from infra.feeds.google.account import Account
    from infra.feeds.google.grant import Grant
    from infra.readers.pictures import Vision

SCHEMA_FILE = "schema.toml"
MESSAGE_SECONDS = 90  # of the 120 that the consumer's function has
PROVIDERS = {
    "openai": "https://api.openai.com/v1",
    "anthropic": "https://api.anthropic.com/v1",
    "gemini": "https://generativelanguage.googleapis.com/v1beta/openai",
    "ollama": "http://localhost:11434/v1",
}


class Farley:
    def __init__(self, settings: Settings, *, hurried: bool = False) -> None:
        """A webhook is hurried: it would rather fail soon than wait for AWS."""
        self.settings, self._hurried = settings, hurried
        self._on_aws = settings.backend == "aws"
        self.sockets: dict[str, Callable[[str], None]] = {}  # of the calls that this process holds
        self._awake: dict[str, datetime] = {}
        self._cohere_search = Service("Cohere")

    def brain(self, id: str | None = None, *, waking: bool = True) -> "Brain":
        """The owner's, unless another is named. A write to it makes its upkeep due, if it is `waking`."""
        from core.brain import Brain
        from core.language.dates.zones import puts_the_day_first
        from core.memory.repository import Memory
        from core.upkeep.preferences import chosen_zone

        settings, owners = self.settings, self._owners_brain
        memory = Memory(
            WakingStore(self.store, self._awake) if waking else self.store, self.blobs, id or owners
        )
        _, chosen = memory.both(memory.open, partial(chosen_zone, memory))
        zone, order = chosen or settings.zone, settings.date_order
        return Brain(
            memory=memory,
            index=self.index,
            web=_LazyWeb(self),
            reader=lambda: self.reader,
            zone=zone,
            day_first=puts_the_day_first(zone.key) if order == "auto" else order == "day",
            owner_name=settings.owner_name if id in (None, owners) else "",
            is_owners=id in (None, owners),
            embedder=self.embedder,
            reranker=self.reranker,
            checker=self.checker,
            model=self.model,
            quick_model=self._quick_model,
            patience=settings.llm_timeout,
            multilingual=settings.cohere_key is not None,
            queues=lambda: {"messages": self.signals, "jobs": self.jobs},
            site_url=settings.site_url,
            lookups=lambda: self.lookups,
            agent_logs=self._agent_logs if id in (None, owners) else tuple,
            prices=self._prices,
            daily_budget=settings.daily_budget,
            schema=self.schema,
        )

    def warm_up(self) -> None:
        """Loads a local embedder on another core, while a command is still importing."""
        if not self.settings.cohere_key and self.embedder:
            from infra.models.local_embedder import LocalEmbedder

            if isinstance(self.embedder, LocalEmbedder):
                self.embedder.load_ahead()

    def accept(self, message: Message) -> None:
        accept(self.directory, self.signals, message)

    @cached_property
    def consumer(self) -> "Consumer":
        from core.chat.consumer import Consumer
        from core.chat.conversation import Conversation
        from core.chat.messages.attachments import Errands
        from core.chat.outbox import Outbox
        from core.chat.scheduled.rounds import Rounds

        conversation = Conversation(
            self.directory, self.brain, Outbox(self.directory, self.channels, self.jobs)
        )
        errands = Errands(conversation, lambda: self.transcriber)
        rounds = Rounds(conversation, partial(self.brain, waking=False), lambda: self.feeds)
        patience = MESSAGE_SECONDS if self._on_aws else None
        return Consumer(conversation, errands, rounds, patience)

    @cached_property
    def directory(self) -> Directory:
        settings = self.settings
        allowed = {
            "telegram": settings.telegram_users,
            "slack": settings.slack_users,
            "phone": settings.phone_users,
        }
        return Directory(self.store, allowed)

    @cached_property
    def store(self) -> Store:
        if self._on_aws:
            from infra.stores.dynamodb import DynamoStore

            return DynamoStore(self._aws("dynamodb"), self.settings.table)
        from infra.stores.sqlite import SqliteStore

        return SqliteStore(self.settings.home / "store.sqlite")

    @cached_property
    def blobs(self) -> Blobs:
        if self._on_aws:
            from infra.blobs.s3 import S3Blobs

            return S3Blobs(self._aws("s3"), self.settings.bucket)
        from infra.blobs.folder import FolderBlobs

        return FolderBlobs(self.settings.home / "blobs")

    @cached_property
    def signals(self) -> Queue:
        return self._queue("signals", self.settings.signals_queue)

    @cached_property
    def jobs(self) -> Queue:
        return self._queue("jobs", self.settings.jobs_queue)

    @cached_property
    def index(self) -> "Index":
        settings = self.settings
        if not settings.qdrant_url:
            from infra.indexes.local import LocalIndex

            return LocalIndex(settings.home / "index.sqlite")
        from infra.indexes.qdrant import QdrantIndex, connect

        key = revealed(settings.qdrant_key) or None
        is_remote = "://" in settings.qdrant_url
        index = QdrantIndex(connect(settings.qdrant_url, key), settings.qdrant_collection, is_remote)
        return Service("Qdrant").guarding(index) if is_remote else index

    @cached_property
    def embedder(self) -> "Embedder | None":
        settings = self.settings
        if self._cohere:
            from infra.models.cohere import CohereEmbedder

            embedder = CohereEmbedder(self._cohere, settings.cohere_embed_model, settings.cohere_dimensions)
            return self._cohere_search.guarding(embedder)
        if settings.embedding_model == OFF:
            return None
        from infra.models.local_embedder import LocalEmbedder

        return LocalEmbedder(settings.embedding_model)

    @cached_property
    def reranker(self) -> "Reranker | None":
        settings = self.settings
        if self._cohere:
            from infra.models.cohere import CohereReranker

            return self._cohere_search.guarding(CohereReranker(self._cohere, settings.cohere_rerank_model))
        if settings.rerank_model == OFF:
            return None
        from infra.models.local_reranker import LocalReranker

        return LocalReranker(settings.rerank_model)

    @cached_property
    def checker(self) -> "Reranker | None":
        if self._cohere or self.settings.check_model == OFF:
            return None
        from infra.models.local_reranker import LocalReranker

        return LocalReranker(self.settings.check_model)

    @cached_property
    def model(self) -> "LanguageModel | None":
        model = self._chosen_model()
        return Service(model.name, self.settings.llm_timeout, RESERVE).guarding(model) if model else None

    def _chosen_model(self) -> "LanguageModel | None":
        settings = self.settings
        if settings.llm_provider == "bedrock":
            from infra.models.bedrock import BedrockModel

            return BedrockModel(lambda: self._bedrock, settings.llm_model)
        if url := settings.llm_url or PROVIDERS.get(settings.llm_provider):
            from infra.models.openai_compatible import OpenAICompatibleModel

            key = revealed(settings.llm_key)
            return OpenAICompatibleModel(url, settings.llm_model, key, settings.llm_timeout)
        if self._cohere:
            from infra.models.cohere import CohereModel

            return CohereModel(self._cohere, settings.cohere_chat_model)
        return None

    @cached_property
    def reader(self) -> Reader:
        from infra.readers.router import FileReader

        return FileReader(lambda: self.transcriber, self.vision)

    @cached_property
    def vision(self) -> "Vision | None":
        from infra.readers.pictures import vision_from

        return vision_from(self.settings, lambda: self._cohere)

    @cached_property
    def feeds(self) -> list[Feed]:
        from infra.feeds import feeds_from

        return feeds_from(self.settings, lambda: self.reader)

    def google(self, grant: "Grant | None" = None) -> "Account | None":
        """The account that this grant opens, or else the connected one."""
        from infra.feeds.google.account import Account
        from infra.feeds.google.grant import grant_in

        setting = revealed(self.settings.google_grant)
        grant = grant or (grant_in(setting) if setting else None)
        return Account(grant, self.settings.google_url, lambda: self.reader) if grant else None

    def download(self, url: str, max_bytes: int) -> bytes:
        """A small document from exactly that address, through the guard on links."""
        from infra.readers.fetcher import Fetcher

        fetched = Fetcher(self.settings.fetch_private_addresses, max_bytes, max_seconds=5).fetch(url)
        if fetched.url != url:
            raise BadInput("It leads to another address.")
        return fetched.data

    def keep_secret(self, name: str, value: str) -> None:
        """Stores a secret where this installation reads it. An empty one is removed."""
        if self.settings.stack:
            stack_named(self.settings.stack).store_secret(name, value)
        else:
            save_settings({name: value})

    @cached_property
    def lookups(self) -> "list[LookupService]":
        from infra.lookups import services_from

        return services_from(self.settings)

    @cached_property
    def transcriber(self) -> "Transcriber":
        settings, language = self.settings, self.settings.speech_language
        if settings.speech_url:
            from infra.speech.transcribers import OpenAICompatibleTranscriber

            key = revealed(settings.speech_key)
            return OpenAICompatibleTranscriber(settings.speech_url, settings.speech_model, key, language)
        if self._cohere:
            from infra.speech.transcoding import RemoteDecoder, as_wav
            from infra.speech.transcribers import CohereTranscriber

            function = settings.decoder_function
            decode = RemoteDecoder(self._aws("lambda"), function, self.blobs) if function else as_wav
            return CohereTranscriber(self._cohere, settings.cohere_speech_model, language, decode)
        if settings.whisper_model == OFF or not find_spec("faster_whisper"):
            raise BadInput(
                "Nothing is set up to transcribe speech. Set FARLEY_COHERE_KEY or FARLEY_SPEECH_URL, "
                "or on a laptop install Farley with its `speech` extra."
            )
        from infra.speech.whisper import LocalWhisper

        return LocalWhisper(settings.whisper_model, language)

    def decode_stored(self, name: str) -> dict[str, str]:
        from infra.speech.transcoding import decode_in_place

        return decode_in_place(self.blobs, name)

    def _say_into_call(self, connection: str, frame: str) -> None:
        from infra.channels.twilio import post_locally, post_through_gateway

        if self.settings.relay_url:
            return post_through_gateway(self.settings.relay_url, connection, frame)
        return post_locally(self.sockets, connection, frame)

    @cached_property
    def channels(self) -> dict[str, "Channel"]:
        """Those that have credentials."""
        known = {"telegram": self.telegram, "slack": self.slack, "phone": self.phone}
        return {name: channel for name, channel in known.items() if channel}

    @cached_property
    def telegram(self) -> "TelegramChannel | None":
        if not (token := revealed(self.settings.telegram_token)):
            return None
        from infra.channels.telegram import TelegramChannel

        return TelegramChannel(token, self.settings.telegram_url)

    @cached_property
    def slack(self) -> "SlackChannel | None":
        if not (token := revealed(self.settings.slack_token)):
            return None
        from infra.channels.slack import SlackChannel

        return SlackChannel(token, self.settings.slack_url)

    @cached_property
    def phone(self) -> "TwilioChannel | None":
        settings = self.settings
        if not (token := revealed(settings.twilio_token)):
            return None
        from infra.channels.twilio import TwilioChannel

        return TwilioChannel(
            settings.twilio_account, token, settings.twilio_number, settings.twilio_url, self._say_into_call
        )

    @cached_property
    def schema(self) -> "Schema":
        from core.memory.schema import load_schema

        return load_schema(_text_of(self.settings.home / SCHEMA_FILE))

    @cached_property
    def _quick_model(self) -> "LanguageModel | None":
        from infra.services import Impatient

        return Impatient(self.model) if self.model else None

    @cached_property
    def _prices(self) -> Prices:
        settings = self.settings
        # A server that asks for no key is taken to be the owner's own.
        key = settings.llm_key if settings.llm_url or settings.llm_provider else settings.cohere_key
        paid_model = key or settings.llm_provider == "bedrock"
        paid_ears = settings.speech_key if settings.speech_url else settings.cohere_key
        paid_eyes = (
            settings.llm_key if settings.llm_url and settings.llm_vision_model else settings.cohere_key
        )
        return Prices(
            read=settings.llm_input_price if paid_model else 0,
            written=settings.llm_output_price if paid_model else 0,
            embedded=settings.embed_price if settings.cohere_key else 0,
            reranked=settings.rerank_price if settings.cohere_key else 0,
            heard=settings.speech_price if paid_ears else 0,
            seen=settings.picture_price if paid_eyes else 0,
        )

    @cached_property
    def _owners_brain(self) -> str:
        return self.directory.owners_brain()

    @cached_property
    def _cohere(self) -> "cohere.ClientV2 | None":
        if not (key := self.settings.cohere_key):
            return None
        from infra.models.cohere import cohere_client

        return cohere_client(key.get_secret_value(), self.settings.cohere_url, self.settings.cohere_timeout)

    @cached_property
    def _bedrock(self) -> Any:
        import boto3
        from botocore.config import Config

        patience = Config(read_timeout=self.settings.llm_timeout, retries={"total_max_attempts": 1})
        return boto3.Session().client("bedrock-runtime", endpoint_url=self.settings.llm_url, config=patience)

    def _agent_logs(self) -> "list[AgentLog]":
        from infra.readers.agent_logs import logs_in

        return list(logs_in(Path(one) for one in self.settings.agent_logs.split(os.pathsep) if one))

    def _queue(self, name: str, url: str) -> Queue:
        if self._on_aws:
            from infra.queues.sqs import SqsQueue

            return SqsQueue(self._aws("sqs"), url)
        from infra.queues.sqlite import SqliteQueue

        return SqliteQueue(self.settings.home / "queue.sqlite", name)

    def _aws(self, service: Any) -> Any:
        from infra.aws import client

        return client(service, hurried=self._hurried)


def running_models(settings: Settings) -> dict[str, list[str]]:
    """The language models that are being served on this machine, by their server's address."""
    from infra.models.openai_compatible import models_at

    return {url: models for url in settings.llm_search.split(",") if url and (models := models_at(url))}


def sign_in_to_google(client: "Path | Grant", opens_a_browser: bool, port: int) -> "Grant":
    from infra.feeds.google.grant import sign_in

    return sign_in(client, opens_a_browser, port)


def stack_named(name: str) -> "Stack":
    from infra.deployment import Stack

    return Stack(name)


class _LazyWeb:
    """Most messages hold no link, and the article reader is slow to import."""

    def __init__(self, farley: Farley) -> None:
        self._farley = farley

    def read(self, url: str, once: Once = at_once) -> Document:
        from infra.readers.web import WebReader

        farley = self._farley
        allow_private = farley.settings.fetch_private_addresses
        return WebReader(allow_private, lambda: farley.transcriber, vision=farley.vision).read(url, once)


def _text_of(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig") if path.is_file() else ""
    except (OSError, UnicodeDecodeError):
        raise BadInput(f"{path} can't be read. Save it as UTF-8, and check its permissions.") from None
