"""From a browser's request to a visitor: whose brain it is, and whether a write came from our own page."""

import hmac
from collections.abc import AsyncGenerator, Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime
from urllib.parse import parse_qsl, urlsplit

from starlette.concurrency import run_in_threadpool
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import Request
from starlette.responses import Response

from core.agents.authorizations import ASKING_LIFE
from core.brain import Brain
from core.chat.access.passes import Visit, visit_for
from core.errors import BadInput, FarleyError, NotFound, report
from core.repair.expiry import expire_due
from handlers.mcp.paths import CONSENT
from handlers.web.guards import body_within
from handlers.web.rendering import notice, page_path, render
from infra.wiring import Farley

MAX_FORM_BYTES = 100_000
MAX_UPLOAD, MAX_UPLOAD_ON_AWS, MAX_FILES = 200_000_000, 4_000_000, 20_000  # Lambda takes 6 MB of base64
COOKIE, RETURN = "farley", "farley_return"  # the visit, and the page to go back to after signing in
PROOF = "proof"  # the form field that only our own pages can fill in

_LISTS = ("/", "/promises", "/questions")
_SEND_LESS = "Send less at a time, or use `farley import`."
_TOO_LARGE = f"A form holds at most {{limit:,}} bytes. {_SEND_LESS}"


@dataclass(frozen=True, slots=True)
class Call:
    """One request, from anybody."""

    farley: Farley
    request: Request
    fields: Mapping[str, str]  # of the path, and of the form or else the query
    now: datetime
    files: Sequence[tuple[str, bytes]]  # each with its path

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

    @property
    def holder(self) -> str:
        return self.visit.bearer.holder

    def path_of(self, *ids: str, otherwise: str) -> str:
        """Of the first of these pages that is still there."""
        pages = self.brain.memory.pages(ids)
        return next((page_path(pages[id].slug) for id in ids if id in pages), otherwise)

    def back(self, otherwise: str) -> str:
        """Where the form was: its field `back` is one of the lists, or a page's id."""
        return back if (back := self.field("back")) in _LISTS else self.path_of(back, otherwise=otherwise)

    def show(self, template: str, /, **values: object) -> Response:
        return render(template, visitor=self, **values)


View = Callable[[Call], Response]


def endpoint(farley: Farley, view: View) -> Callable[[Request], Awaitable[Response]]:
    async def respond(request: Request) -> Response:
        call, writes = Call(farley, request, {}, datetime.now(UTC), ()), request.method == "POST"
        if writes and call.from_elsewhere:
            return _forged()
        is_an_upload = writes and request.headers.get("content-type", "").startswith("multipart/")
        if is_an_upload and not await run_in_threadpool(
            _visit_of, call
        ):  # nothing large is read for a stranger
            return render("signed_out", 401, spent=False)
        limit = upload_limit(farley) if is_an_upload else MAX_FORM_BYTES
        if (body := await body_within(request, limit) if writes else b"") is None:
            return notice(413, "Nothing was changed", _TOO_LARGE.format(limit=limit))
        given = dict(
            parse_qsl(body.decode(errors="replace")) if writes and not is_an_upload else request.query_params
        )
        try:
            given, files = await _parts(request, body) if is_an_upload else (given, [])
        except MultiPartException as error:
            return notice(400, "Nothing was changed", f"{error.message} {_SEND_LESS}")
        return await run_in_threadpool(
            _answer, view, replace(call, fields=given | request.path_params, files=files)
        )

    return respond


def upload_limit(farley: Farley) -> int:
    return MAX_UPLOAD_ON_AWS if farley.settings.backend == "aws" else MAX_UPLOAD


async def _parts(request: Request, body: bytes) -> tuple[dict[str, str], list[tuple[str, bytes]]]:
    async def stream() -> AsyncGenerator[bytes, None]:
        yield body

    form = await MultiPartParser(request.headers, stream(), max_files=MAX_FILES).parse()
    try:
        uploads = (one for _, one in form.multi_items() if not isinstance(one, str))
        files = [(one.filename, await one.read()) for one in uploads if one.filename]
        return {name: one for name, one in form.items() if isinstance(one, str)}, files
    finally:
        await form.close()


def signed_in(view: Callable[[Visitor], Response]) -> View:
    def admit(call: Call) -> Response:
        if not (visitor := visitor_of(call)):
            return _signed_out(call)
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
    if not (visit := _visit_of(call)):
        return None
    proof = hmac.new(token.encode(), PROOF.encode(), "sha256").hexdigest()
    brain = call.open(visit.brain)
    return Visitor(
        farley, call.request, call.fields, call.now.astimezone(brain.zone), call.files, visit, brain, proof
    )


def _visit_of(call: Call) -> Visit | None:
    return visit_for(call.farley.directory, call.request.cookies.get(COOKIE, ""), call.now)


def _signed_out(call: Call) -> Response:
    """Somebody who is connecting an assistant comes back to its request once they have signed in."""
    response = render("signed_out", 401, spent=False)
    if call.request.url.path.startswith(f"{CONSENT}/") and call.field("id").isalnum():
        response.set_cookie(RETURN, call.field("id"), ASKING_LIFE.seconds, httponly=True)
    return response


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
