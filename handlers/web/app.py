"""The one ASGI application, the same on a laptop and on Lambda."""

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import Response

from handlers.mcp import transport as mcp
from handlers.web import api, meetings, site
from handlers.web.guards import KnownHosts, QuietFaults
from infra.wiring import Farley


def create_app(farley: Farley) -> Starlette:
    routes = [route for part in (site, api, mcp, meetings) for route in part.routes(farley)]
    guards = [Middleware(QuietFaults), Middleware(KnownHosts, farley.settings.site_url)]
    return Starlette(routes=routes, middleware=guards, exception_handlers={404: _no_such_address})


def _no_such_address(request: Request, _: Exception) -> Response:
    return api.no_such_tool() if request.url.path.startswith("/api/") else site.no_such_page()
