"""Downloading a link within limits of size, time and redirects, and never from this machine's network."""

import re
import socket
import ssl
import threading
import time
import zlib
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import httpx

from core.errors import FarleyError, Unavailable, Unreadable

MAX_BYTES = 10 * 1024 * 1024
MAX_SECONDS = 20.0
MAX_REDIRECTS = 8
MAX_URL = 8192
CONNECT_SECONDS = 5.0

_HEADERS = {
    "User-Agent": "Mozilla/5.0 (compatible; Farley/0.2; saves a page that its user asked for)",
    "Accept": "text/html,application/xhtml+xml,text/plain;q=0.9,*/*;q=0.5",
    "Accept-Encoding": "gzip",
}
_REDIRECTS = (301, 302, 303, 307, 308)

_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
_PROTOCOL_ASSIGNMENTS = ip_network("192.0.0.0/24")  # older Pythons call most of it global


@dataclass(frozen=True, slots=True)
class Fetched:
    url: str  # after redirects
    data: bytes
    media_type: str
    charset: str


@cache
def _certificates() -> ssl.SSLContext:
    return httpx.create_ssl_context()


def _direct_transport() -> httpx.BaseTransport:
    # No proxy, which would resolve the name again, and no reuse of one site's connection for another.
    return httpx.HTTPTransport(verify=_certificates(), limits=httpx.Limits(max_keepalive_connections=0))


def _resolve(host: str, port: int) -> list[str]:
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except UnicodeError:
        raise Unreadable("its site's name is not a valid one. Check the link.") from None
    except OSError as error:
        if error.errno == socket.EAI_AGAIN:
            raise Unavailable("the site's name can't be looked up now. Check the network.") from None
        raise Unreadable("no site of that name was found. Check the link and the network.") from None
    return list(dict.fromkeys(str(entry[4][0]) for entry in found))


@dataclass(frozen=True, slots=True)
class Fetcher:
    allow_private: bool = False
    max_bytes: int = MAX_BYTES
    max_seconds: float = MAX_SECONDS
    resolver: Callable[[str, int], list[str]] = _resolve
    make_transport: Callable[[], httpx.BaseTransport] = _direct_transport

    def fetch(self, url: str) -> Fetched:
        outcome: Future[Fetched] = Future()

        def download() -> None:
            try:
                outcome.set_result(self._follow(transport, url, time.monotonic() + self.max_seconds))
            except Exception as error:
                outcome.set_exception(error)

        # Socket timeouts bound neither a name look-up nor headers that trickle in, hence the thread.
        with self.make_transport() as transport:
            threading.Thread(target=download, name="fetch", daemon=True).start()
            try:
                return outcome.result(self.max_seconds)
            except (TimeoutError, httpx.TimeoutException):
                raise Unavailable(f"the site didn't answer within {self.max_seconds:g} seconds.") from None
            except httpx.TransportError as error:
                raise _connection_failure(error) from None

    def _follow(self, transport: httpx.BaseTransport, link: str, deadline: float) -> Fetched:
        url = _checked(httpx.URL(), link)
        for _ in range(MAX_REDIRECTS + 1):
            with closing(self._open(transport, url, deadline)) as response:
                if response.status_code in _REDIRECTS and "location" in response.headers:
                    url = _checked(url, response.headers["location"])
                    continue
                _check_status(response.status_code)
                media_type = response.headers.get("content-type", "").partition(";")[0].strip().lower()
                data = self._body(response, deadline)
                return Fetched(str(url), data, media_type, response.charset_encoding or "")
        raise Unreadable(
            f"the link redirects more than {MAX_REDIRECTS} times. Send the page's final address."
        )

    def _open(self, transport: httpx.BaseTransport, url: httpx.URL, deadline: float) -> httpx.Response:
        host = url.raw_host.decode()
        addresses = self.resolver(host, url.port or (443 if url.scheme == "https" else 80))
        if not self.allow_private and not all(map(_is_public, addresses)):
            raise Unreadable(
                "it leads to a private network address. To allow those, set FARLEY_FETCH_PRIVATE_ADDRESSES=1."
            )
        failure: Exception = httpx.ConnectError("no address")
        for address in sorted(addresses, key=lambda address: ":" in address):  # Lambda has no IPv6
            left = _seconds_left(deadline)
            timeout = httpx.Timeout(left, connect=min(left, CONNECT_SECONDS)).as_dict()
            # Connecting to the checked address leaves the name no second chance to resolve elsewhere.
            request = httpx.Request(
                "GET",
                url.copy_with(host=address),
                headers={"Host": url.netloc.decode(), **_HEADERS},
                extensions={"sni_hostname": host, "timeout": timeout},
            )
            try:
                return transport.handle_request(request)
            except (httpx.ConnectError, httpx.ConnectTimeout) as error:
                failure = error
        raise failure

    def _body(self, response: httpx.Response, deadline: float) -> bytes:
        too_large = Unreadable(
            f"it is larger than {self.max_bytes / 2**20:g} MB. Paste the part that matters."
        )
        if int(response.headers.get("content-length", "0").partition(",")[0]) > self.max_bytes:
            raise too_large
        body = bytearray()
        for chunk in _inflated(response.iter_raw(), response.headers.get("content-encoding", "")):
            _seconds_left(deadline)
            body += chunk
            if len(body) > self.max_bytes:
                raise too_large
        return bytes(body)


def _inflated(chunks: Iterable[bytes], encoding: str) -> Iterator[bytes]:
    """Inflates a little at a time, since a small download can hold gigabytes."""
    if encoding.lower() not in ("gzip", "x-gzip", "deflate"):
        yield from chunks
        return
    inflater = zlib.decompressobj(zlib.MAX_WBITS | 32)
    try:
        for chunk in chunks:
            while chunk and not inflater.eof:
                yield inflater.decompress(chunk, 65536)
                chunk = inflater.unconsumed_tail
            if inflater.eof:
                return
        yield inflater.flush()
    except zlib.error:
        raise Unreadable("the site sent damaged data. Paste the text here instead.") from None


def _checked(base: httpx.URL, link: str) -> httpx.URL:
    if len(link) > MAX_URL:
        raise Unreadable(f"its address is longer than {MAX_URL:,} characters.")
    try:
        url = base.join(link.strip()).copy_with(userinfo=b"", fragment=None)
        named = re.fullmatch(rb"[\w.:-]+", url.raw_host) and 0 <= (url.port or 0) < 65536
        valid = bool(named) and url.scheme in ("http", "https")
    except (httpx.InvalidURL, ValueError):
        valid = False
    if not valid:
        raise Unreadable("it doesn't lead to a valid http or https address. Check the link.")
    return url


def _check_status(status: int) -> None:
    if status in (408, 425, 429) or status >= 500:
        raise Unavailable(f"the site is busy or down (HTTP {status}).")
    if status in (404, 410):
        raise Unreadable(f"the page doesn't exist (HTTP {status}). Check the link.")
    if status >= 300:
        raise Unreadable(f"the site refused to show the page (HTTP {status}). Paste the text here instead.")


def _connection_failure(error: httpx.TransportError) -> FarleyError:
    if "CERTIFICATE_VERIFY_FAILED" in str(error):
        return Unreadable("the site's security certificate is not valid. Paste the text here instead.")
    return Unavailable("the connection to the site failed.")


def _seconds_left(deadline: float) -> float:
    if (left := deadline - time.monotonic()) <= 0:
        raise TimeoutError
    return left


def _is_public(address: str) -> bool:
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        carried = IPv4Address(int(ip) & 0xFFFFFFFF) if ip in _NAT64 else ip.ipv4_mapped or ip.sixtofour
        return _is_public(str(carried)) if carried else ip in _GLOBAL_UNICAST and ip.is_global
    return ip.is_global and not ip.is_multicast and ip not in _PROTOCOL_ASSIGNMENTS
