"""The ways in and out: the pages that a link opens, signing out, and letting an assistant into a brain."""

from urllib.parse import urlencode, urlsplit

from starlette.responses import Response

from core.agents import authorizations
from core.agents.authorizations import ASKING_LIFE, READ, WRITE, Petition, waiting
from core.answer.briefs.dossier import excerpt_at
from core.chat.access import passes
from core.chat.access.passes import LINK_LIFE, granted
from core.errors import NotFound
from handlers.mcp.paths import CONSENT
from handlers.web.guards import LOOPBACK
from handlers.web.rendering import POLICY, notice, redirect, render
from handlers.web.visiting import COOKIE, RETURN, Call, Visitor, visitor_of


def door(call: Call) -> Response:
    """It only shows a button, because previews and mail scanners open links too."""
    if passes.ticket_for(call.farley.directory, call.field("token"), call.now):
        return render("door", days=passes.VISIT_LIFE.days)
    return _spent(call)


def enter(call: Call) -> Response:
    if not (token := passes.begin_visit(call.farley.directory, call.field("token"), call.now)):
        return _spent(call)
    request, asking = call.request, call.request.cookies.get(RETURN, "")
    response = redirect(f"{CONSENT}/{asking}" if waiting(call.farley.directory, asking, call.now) else "/")
    # Behind a tunnel, only the browser may know that it came over TLS.
    secure = request.url.scheme == "https" or request.headers.get("origin", "").startswith("https://")
    response.set_cookie(COOKIE, token, int(passes.VISIT_LIFE.total_seconds()), secure=secure, httponly=True)
    return response


def leave(visitor: Visitor) -> Response:
    directory, visit = visitor.farley.directory, visitor.visit
    if visitor.field("everywhere"):
        passes.revoke_all(directory, visit.bearer.holder)
    else:
        passes.revoke(directory, visit)
    response = redirect("/")
    response.delete_cookie(COOKIE)
    return response


def cited(call: Call) -> Response:
    seal, source, spans, signature = map(call.field, ("seal", "source", "spans", "signature"))
    if not (quotation := granted(call.farley.directory, seal, source, spans, signature, call.now)):
        advice = f"A citation opens for {LINK_LIFE.days} days. Ask your question again for a new one."
        return notice(404, "This link no longer works", advice)
    start = call.number("from")
    if not (
        excerpt := excerpt_at(call.open(quotation.brain).memory, quotation.source, quotation.spans, start)
    ):
        return notice(410, "This has been forgotten", "The note that this link led to is gone.")
    visitor = visitor_of(call)
    owner = visitor if visitor and visitor.brain.id == quotation.brain else None
    return render("source", visitor=owner, excerpt=excerpt, spans=quotation.spans, start=start, query="")


def _spent(call: Call) -> Response:
    """People open the same link again to get back in."""
    return redirect("/") if visitor_of(call) else render("signed_out", 410, spent=True)


def ask(visitor: Visitor) -> Response:
    petition = _petition(visitor)
    back, client = urlsplit(petition.redirect), urlsplit(petition.client)
    returns_to: str | None = petition.redirect  # an application's own scheme may lead anywhere
    if back.scheme in ("http", "https"):
        returns_to = "" if back.hostname in LOOPBACK else back.hostname
    response = visitor.show("consent", petition=petition, returns_to=returns_to, publisher=client.hostname)
    # A browser holds the answer's redirect to the policy for forms too.
    response.headers["Content-Security-Policy"] = POLICY
    return response


def answer(visitor: Visitor) -> Response:
    directory, petition, scope = visitor.farley.directory, _petition(visitor), visitor.field("scope")
    holder, channel, id = visitor.visit.bearer
    outcome = {"error": "access_denied"}
    if authorizations.withdraw(directory, visitor.field("id")) and scope in (READ, WRITE):
        granted = petition.but(writes=petition.writes and scope == WRITE)
        account = (channel, id) if channel else None
        outcome = {"code": authorizations.agree(directory, granted, holder, account, visitor.now)}
    outcome |= {"iss": visitor.farley.settings.site_url}
    outcome |= {} if petition.state is None else {"state": petition.state}
    return redirect(f"{petition.redirect}{'&' if '?' in petition.redirect else '?'}{urlencode(outcome)}")


def _petition(visitor: Visitor) -> Petition:
    if not (petition := authorizations.waiting(visitor.farley.directory, visitor.field("id"), visitor.now)):
        minutes = ASKING_LIFE.seconds // 60
        raise NotFound(f"That request has been answered, or is over {minutes} minutes old. Connect again.")
    return petition
