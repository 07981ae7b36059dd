"""From a browser's request to a visitor: whose brain it is, and whether a write came from our own page."""

import hmac
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime
from urllib.parse import parse_qsl, urlsplit

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response

from core.brain import Brain
from core.chat.access.passes import Visit, visit_for
from core.errors import BadInput, FarleyError, NotFound, report
from core.repair.expiry import expire_due
from handlers.web.guards import body_within
from handlers.web.rendering import notice, render
from infra.wiring import Farley

MAX_FORM_BYTES = 100_000
COOKIE = "farley"
PROOF = "proof"  # the form field that only our own pages can fill in


@dataclass(frozen=True, slots=True)
class Call:
    """One request, from anybody."""

    farley: Farley
    request: Request
    fields: Mapping[str, str]  # of the path, and of the form or else the query
    now: datetime

    def field(self, name: str) -> str:
        return self.fields.get(name, "")

    def open(self, id: str) -> Brain:
        """Only with an id that a pass gave."""
        expire_due(brain := self.farley.brain(id), self.now)
        return brain

    def number(self, name: str) -> int | None:
        text = self.field(name)
        return int(text) if text.isdecimal() and len(text) < 10 else None

    @property
    def from_elsewhere(self) -> bool:
        """Whether another site made the browser send it. One on another port of this machine counts."""
        headers = self.request.headers
        if site := headers.get("sec-fetch-site"):
            return site not in ("same-origin", "none")
        ours = (headers.get("host"), urlsplit(self.farley.settings.site_url).netloc)
        return "origin" in headers and headers["origin"].partition("://")[2] not in ours


@dataclass(frozen=True, slots=True)
class Visitor(Call):
    """One request, from somebody who is signed in. The brain comes from their visit and from nothing else."""

    visit: Visit
    brain: Brain
    proof: str

    @property
    def today(self) -> date:
        return self.now.date()

    def show(self, template: str, /, **values: object) -> Response:
        return render(template, visitor=self, **values)


View = Callable[[Call], Response]


def endpoint(farley: Farley, view: View) -> Callable[[Request], Awaitable[Response]]:
    async def respond(request: Request) -> Response:
        writes = request.method == "POST"
        if (body := await body_within(request, MAX_FORM_BYTES) if writes else b"") is None:
            limit = f"A form holds at most {MAX_FORM_BYTES:,} bytes. Reload the page, and try again."
            return notice(413, "Nothing was changed", limit)
        given = parse_qsl(body.decode(errors="replace")) if writes else request.query_params
        call = Call(farley, request, dict(given) | request.path_params, datetime.now(UTC))
        return _forged() if writes and call.from_elsewhere else await run_in_threadpool(_answer, view, call)

    return respond


def signed_in(view: Callable[[Visitor], Response]) -> View:
    def admit(call: Call) -> Response:
        if not (visitor := visitor_of(call)):
            return render("signed_out", 401, spent=False)
        proven = hmac.compare_digest(call.field(PROOF).encode(), visitor.proof.encode())
        if call.request.method == "POST" and not proven:
            return _forged()
        try:
            return view(visitor)
        except NotFound as error:
            return notice(404, "Not here", str(error), visitor=visitor)
        except BadInput as error:
            return notice(400, "That didn’t work", str(error), visitor=visitor)

    return admit


def visitor_of(call: Call) -> Visitor | None:
    farley, token = call.farley, call.request.cookies.get(COOKIE, "")
    if not (visit := visit_for(farley.directory, token, call.now)):
        return None
    proof = hmac.new(token.encode(), PROOF.encode(), "sha256").hexdigest()
    brain = call.open(visit.brain)
    return Visitor(farley, call.request, call.fields, call.now.astimezone(brain.zone), visit, brain, proof)


def _answer(view: View, call: Call) -> Response:
    try:
        return view(call)
    except FarleyError as error:
        report(error)
        return notice(503, "Try again shortly", "Something that Farley needs has failed. Its log says what.")


def _forged() -> Response:
    return notice(
        403, "Nothing was changed", "That didn’t come from a current page here. Reload, and try again."
    )
