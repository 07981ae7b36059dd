"""The bot behind its real wiring, talked to as the terminal does."""

import json
import os
import socket
from contextlib import suppress
from functools import cache
from itertools import cycle, islice

from click.testing import CliRunner

from core.agents.operations import maintenance, page_operations, searches
from core.memory.records import Fact
from handlers.cli import main
from handlers.cli.chat import tell
from handlers.cli.terminal import now, open_farley
from infra.settings import Settings


@cache
def _default_models():
    farley = open_farley(_env_prefix="UNSET_")
    return farley.embedder, farley.reranker, farley.checker


# Below the range that the system hands out, and apart for each worker, so that none is taken before its use.
_FIRST_PORT = 20_000 + 100 * (int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw")) % 100)
_PORTS = cycle(range(_FIRST_PORT, _FIRST_PORT + 100))


def spare_port():
    for port in islice(_PORTS, 100):
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
    raise OSError(f"The 100 ports from {_FIRST_PORT} are all in use.")


class Bot:
    def __init__(self, **settings):
        self.farley = open_farley(**settings)
        self.at = "2026-04-01T10:00"
        chosen, default = self.farley.settings, Settings.model_fields
        if not chosen.cohere_key and chosen.embedding_model == default["embedding_model"].default:
            # Loading the models takes longer than most tests do.
            self.farley.embedder, self.farley.reranker, self.farley.checker = _default_models()

    @property
    def brain(self):
        return self.farley.brain()

    @property
    def now(self):
        return now(self.farley, self.at)

    def say(self, text, at=None, forwarded_from=None):
        """`at` holds until the next one."""
        self.at = at or self.at
        return tell(self.farley, text, self.now, forwarded_from)

    def dream(self, at=None):
        self.at = at or self.at
        return maintenance.dream(self.brain, self.now)

    def search(self, query):
        return searches.search(self.brain, self.now, query=query).results

    def pages(self, type=""):
        return page_operations.list_pages(self.brain, self.now, type=type).pages

    def titles(self, type):
        return sorted(page.title for page in self.pages(type))

    def show(self, slug):
        return page_operations.show(self.brain, self.now, slug=slug).body

    def facts(self):
        return [fact for fact in self.brain.memory.every(Fact) if not fact.hidden_by]


def run(*arguments, input=None):
    """The `farley` command, in this process."""
    return CliRunner().invoke(main, [str(one) for one in arguments], input=input, catch_exceptions=False)


def run_json(*arguments, input=None):
    return json.loads(run(*arguments, "--json", input=input).stdout)
