"""An agent: the MCP SDK's own client, with every answer checked against the protocol's schemas.

The schemas are GBrain's (github.com/garrytan/gbrain), and their licence lies beside them.
"""

import json
import os
import sys
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path

import httpx2
import jsonschema
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from core.agents.access_tokens import Grant
from handlers.mcp.server import server_for

PROTOCOL = json.loads((Path(__file__).parents[1] / "agents/memory_verbs/memory-verbs-v1.json").read_text())
NO_MODELS = {"FARLEY_EMBEDDING_MODEL": "off", "FARLEY_RERANK_MODEL": "off"}


class Agent:
    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def __getattr__(self, tool):
        def call(**arguments):
            failed, body = self.call(tool, arguments)
            assert not failed, body
            return body

        return call

    def call(self, tool, arguments):
        result = self.portal.call(self.client.call_tool, tool, arguments)
        body = json.loads(result.content[0].text)
        assert body["protocol_version"] == 1
        if result.is_error:
            jsonschema.validate(body, PROTOCOL["error_schema"])
            assert body["suggestion"].strip()
        elif tool in PROTOCOL["verbs"]:
            jsonschema.validate(body, PROTOCOL["verbs"][tool]["response_schema"])
        return result.is_error, body

    def refused(self, tool, **arguments):
        """The error's code."""
        failed, body = self.call(tool, arguments)
        assert failed, body
        return body["error"]

    def tell(self, fact, **arguments):
        return self.remember(fact=fact, provenance="a test", **arguments)

    def facts(self, **arguments):
        return [one["fact"] for one in self.recall(**arguments)["facts"]]

    def tools(self):
        return {tool.name: tool for tool in self.portal.call(self.client.list_tools).tools}


@contextmanager
def connected(server, mode="auto"):
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(server, mode=mode)) as client,
    ):
        yield Agent(portal, client)


def in_process(farley):
    return connected(server_for(farley, Grant("test", farley.brain().id, writes=True)))


def over_stdio(*options, mode="auto"):
    arguments = ["-m", "handlers.cli", "mcp", *options]
    return launched({"command": sys.executable, "args": arguments, "env": os.environ | NO_MODELS}, mode)


def launched(entry, mode="auto"):
    """As an agent starts the server that its settings name."""
    return connected(StdioServerParameters(**entry), mode)


def over_http(farley, token, mode="auto"):
    @asynccontextmanager
    async def transport():
        async with (
            httpx2.AsyncClient(
                headers={"Authorization": f"Bearer {token}"}, trust_env=False, timeout=60
            ) as http,
            streamable_http_client(f"{farley.settings.site_url}/mcp", http_client=http) as streams,
        ):
            yield streams

    return connected(transport(), mode)
