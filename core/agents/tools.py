"""The operations that agents and tokens may call, and the one door through which they call them."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import datetime
from typing import Any, NamedTuple

from pydantic import BaseModel

from core.agents.access_tokens import Grant
from core.agents.operations import fact_repairs, page_operations, searches
from core.agents.operations.cautions import precheck
from core.agents.operations.changes import delta
from core.agents.operations.definition import Code, Operation, Refusal, operation
from core.agents.operations.entities import context_pack, entity
from core.agents.operations.page_operations import put_page
from core.agents.operations.recall import recall
from core.agents.operations.remember import remember
from core.agents.operations.searches import Query, Results
from core.agents.operations.synthesis import synthesize
from core.brain import Brain
from core.errors import BadInput, FarleyError, NotFound, report
from core.facts.visibility import public

PROTOCOL_VERSION = 1  # of MEMORY_VERBS

Tool = Operation[Any, Any]


@operation(Query, writes=False)
def search(brain: Brain, request: Query, now: datetime) -> Results:
    """Finds pages by words, meaning, dates and relations. Gives one result a page, best first."""
    found = searches.search.run(brain.without_language_model(), request, now)
    for rank, result in enumerate(found.results, 1):
        result.score = round(1 / rank, 4)  # the real one moves with how often private notes use a word
    return found


TOOLS: dict[str, Tool] = {
    tool.name: tool
    for tool in list[Tool](
        [
            *(recall, remember, entity, synthesize, fact_repairs.forget, context_pack, delta),
            *(search, replace(page_operations.show, name="get_page"), put_page),
            *(page_operations.timeline, page_operations.commitments, fact_repairs.correct, precheck),
        ]
    )
}


class Failure(BaseModel):
    error: Code
    message: str
    suggestion: str


class Outcome(NamedTuple):
    """A tool's JSON result, with an error code if it failed."""

    body: dict[str, Any]
    error: Code | None = None


def call(
    tool: Tool, arguments: Mapping[str, Any], grant: Grant, open_brain: Callable[[str], Brain], now: datetime
) -> Outcome:
    """Runs a tool for a caller, and turns any error into a failure that suggests a fix.

    The tool sees only what is public in the grant's brain. A null counts as an argument left out.
    """
    if tool.writes and not grant.writes:
        fix = "Ask the owner to connect you again and allow writing, or for a token made with --write."
        return failure("scope_denied", f"{tool.name} writes, and this connection may only read.", fix)
    given = {name: value for name, value in arguments.items() if value is not None}
    given |= {"caller": grant.caller} if "caller" in tool.input.model_fields else {}
    try:
        return Outcome(_stamped(tool(public(open_brain(grant.brain)), now, **given)))
    except Refusal as error:
        return failure(error.code, error.cause, error.fix or "Check the arguments against the tool's schema.")
    except NotFound as error:
        return failure("not_found", str(error), "Use search or entity to find a page's slug.")
    except BadInput as error:
        return failure("invalid_params", str(error), "Change the input; the same call will fail again.")
    except Exception as error:
        report(error)
        if isinstance(error, FarleyError):
            return failure("unavailable", str(error), "Try again later. If it lasts, run `farley doctor`.")
        return failure("internal", "That ran into a fault in Farley.", "The server's log describes it.")


def failure(code: Code, message: str, suggestion: str) -> Outcome:
    return Outcome(_stamped(Failure(error=code, message=message, suggestion=suggestion)), code)


def input_schema(tool: Tool) -> dict[str, Any]:
    """Returns a tool's JSON schema, flat and with one type a field, as some clients accept no more."""
    schema = tool.input.model_json_schema()
    return {
        "type": "object",
        "properties": {name: _plain(field) for name, field in schema["properties"].items()},
        "required": schema.get("required", []),
    }


def _plain(field: dict[str, Any]) -> dict[str, Any]:
    merged = field.get("anyOf", [{}])[0] | field
    # Python's patterns aren't JavaScript's, and an empty default says nothing.
    left_out = ("anyOf", "title", "pattern", "format", *(() if merged.get("default") else ("default",)))
    return {key: value for key, value in merged.items() if key not in left_out}


def _stamped(result: BaseModel) -> dict[str, Any]:
    """Turns a result into JSON with the protocol's version.

    An optional field with no value is left out, since the protocol allows no null there.
    """
    fields = type(result).model_fields
    absent = {name for name, value in result if value is None and not fields[name].is_required()}
    return {"protocol_version": PROTOCOL_VERSION, **result.model_dump(mode="json", exclude=absent)}
