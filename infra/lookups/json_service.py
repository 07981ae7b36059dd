"""One service's JSON API, within limits of size and time. No error repeats a query or a key."""

import json
import logging
import ssl
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from functools import cache, cached_property
from typing import Any

import httpx

from core.errors import Unavailable
from core.ports.lookups import RateLimited
from core.ports.models import NotServed

MAX_BYTES = 8 * 1024 * 1024
MAX_SECONDS = 10.0
MAX_REDIRECTS = 3
USUAL_PAUSE, LONGEST_PAUSE = 60, 86_400  # seconds
_OUT_OF_CREDIT = (432, 433)  # Tavily's own


class Api:
    def __init__(self, service: str, url: str, *, token: str = "", contact: str = "") -> None:
        self._service, self._url = service, url.rstrip("/")
        self._headers = {
            "User-Agent": f"Farley/0.2 ({contact or 'a self-hosted personal assistant'})",
            "Accept": "application/json",
            **({"Authorization": f"Bearer {token}"} if token else {}),
        }

    def get(self, path: str, params: Mapping[str, str | int] | None = None) -> Any:
        """None where there is no such thing."""
        return self._call("GET", path, params=params)

    def post(self, path: str, body: Mapping[str, object]) -> Any:
        return self._call("POST", path, json=body)

    @contextmanager
    def reading(self) -> Iterator[None]:
        """An answer of the wrong shape can fail in any of these ways."""
        try:
            yield
        except (AttributeError, LookupError, TypeError, ValueError, RecursionError):
            raise Unavailable(f"{self._service} gave an answer that makes no sense.") from None

    @cached_property
    def _client(self) -> httpx.Client:
        logging.getLogger("httpx").setLevel(logging.WARNING)  # it logs each address, with the name in it
        return httpx.Client(headers=self._headers, timeout=MAX_SECONDS, verify=_certificates())

    def _call(self, method: str, path: str, **content: Any) -> Any:
        try:
            return self._follow(self._client.build_request(method, self._url + path, **content))
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.UnsupportedProtocol, httpx.InvalidURL):
            raise NotServed(f"{self._service} can't be reached. Check the network and its address.") from None
        except httpx.HTTPError:
            raise Unavailable(f"{self._service} didn't finish its answer.") from None

    def _follow(self, request: httpx.Request) -> Any:
        deadline = time.monotonic() + MAX_SECONDS
        for _ in range(MAX_REDIRECTS + 1):
            with closing(self._client.send(request, stream=True)) as response:
                following = response.next_request
                if following and _origin(following) == _origin(request):
                    request = following
                    continue
                if response.status_code == 404:
                    return None
                self._check(response)
                return json.loads(self._body(response, deadline))
        raise NotServed(f"{self._service} redirects in a circle.")

    def _check(self, response: httpx.Response) -> None:
        status, headers = response.status_code, response.headers
        is_spent = headers.get("x-ratelimit-remaining") == "0"  # GitHub says so with a 403
        if status in _OUT_OF_CREDIT:
            raise RateLimited(f"{self._service} has no credit left (HTTP {status}).", LONGEST_PAUSE)
        if status == 429 or (status >= 400 and (is_spent or "retry-after" in headers)):
            raise RateLimited(f"{self._service} is over its limit (HTTP {status}).", _pause(headers))
        if status in (401, 403):
            raise NotServed(
                f"{self._service} refused the request (HTTP {status}). Check its key, or try later."
            )
        if status >= 300:
            raise NotServed(f"{self._service} failed (HTTP {status}). If it lasts, check its address.")

    def _body(self, response: httpx.Response, deadline: float) -> bytes:
        body = bytearray()
        for chunk in response.iter_bytes():
            body += chunk
            if len(body) > MAX_BYTES or time.monotonic() > deadline:
                raise Unavailable(f"{self._service} gave an answer that is too long or too slow.")
        return bytes(body)


@cache
def _certificates() -> ssl.SSLContext:
    """They are slow to load, so the clients share them."""
    return httpx.create_ssl_context()


def _origin(request: httpx.Request) -> tuple[str, bytes]:
    return request.url.scheme, request.url.netloc


def _pause(headers: httpx.Headers) -> float:
    asked, reset = (headers.get(name, "")[:12] for name in ("retry-after", "x-ratelimit-reset"))
    seconds = float(asked) if asked.isdecimal() else 0
    if not seconds and reset.isdecimal() and headers.get("x-ratelimit-remaining") == "0":
        seconds = int(reset) - time.time() * (int(reset) > 10**9)  # GitHub gives a time, and OpenAlex a wait
    return min(max(seconds, USUAL_PAUSE), LONGEST_PAUSE)


def text(value: object) -> str:
    """A field that may be missing or null."""
    return value if isinstance(value, str) else ""
