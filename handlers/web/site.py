"""The site's addresses, and who may open each."""

from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from core.chat.access.passes import CITED, ENTRANCE
from handlers.mcp.paths import CONSENT
from handlers.web import browsing, entrance, home, repairs, settings_page, talk
from handlers.web.rendering import GO, STATIC, notice, static_file
from handlers.web.visiting import endpoint, signed_in
from infra.wiring import Farley

_FOR_WHOEVER_HAS_THE_LINK = [
    ("GET", f"{ENTRANCE}/{{token}}", entrance.door),
    ("POST", f"{ENTRANCE}/{{token}}", entrance.enter),
    ("GET", f"{CITED}/{{seal}}/{{source}}/{{spans}}/{{signature}}", entrance.cited),
]
_FOR_VISITORS = [
    ("GET", "/", home.today),
    ("GET", "/talk", talk.begin),
    ("POST", "/talk", talk.say),
    ("GET", "/search", browsing.search),
    ("GET", GO, browsing.go),
    ("GET", "/pages", browsing.listing),
    ("GET", "/pages/{slug:path}", browsing.page),
    ("GET", "/sources/{id}", browsing.source),
    ("POST", "/rename", repairs.rename),
    ("POST", "/job", repairs.set_job),
    ("POST", "/merge", repairs.merge),
    ("POST", "/retype", repairs.retype),
    ("GET", "/promises", home.listing),
    ("POST", "/promises", home.change),
    ("GET", "/questions", home.questions),
    ("POST", "/questions", home.answer),
    ("GET", "/health", home.health),
    ("GET", "/settings", settings_page.show),
    ("POST", "/settings", settings_page.save),
    ("POST", "/settings/link", settings_page.link),
    ("POST", "/settings/revoke", settings_page.revoke),
    ("GET", f"{CONSENT}/{{id}}", entrance.ask),
    ("POST", f"{CONSENT}/{{id}}", entrance.answer),
    ("GET", "/forgotten", repairs.forgotten),
    ("POST", "/forget", repairs.forget),
    ("POST", "/undo", repairs.undo),
    ("POST", "/leave", entrance.leave),
]


def routes(farley: Farley) -> list[BaseRoute]:
    guarded = [(method, path, signed_in(view)) for method, path, view in _FOR_VISITORS]
    return [
        *(Route(f"/static/{name}", static_file) for name in STATIC),
        *(
            Route(path, endpoint(farley, view), methods=[method])
            for method, path, view in [*_FOR_WHOEVER_HAS_THE_LINK, *guarded]
        ),
    ]


def no_such_page() -> Response:
    return notice(404, "Not here", "Farley has no page at this address. Check the link.")
