"""The look-up clients, when a service misbehaves."""

import logging
import time

import pytest

from core.errors import Unavailable
from core.ports.lookups import Query, RateLimited
from infra.lookups import json_service, services_from
from infra.settings import Settings
from tests.support.lookups import SERVICES, Lookups
from tests.support.site import Site


@pytest.fixture(scope="module")
def server():
    with Lookups() as services:
        yield services


@pytest.fixture
def web(server):
    server.mend()
    server.requests.clear()
    return server


def find(web, name, person="Alice Wang", accounts=(), **settings):
    [service] = services_from(Settings(**web.settings, lookup_services=name, **settings))
    return service.find(Query(person, "person", service.topics("person")[0], "Tarn Labs", accounts))


@pytest.mark.parametrize("name", SERVICES)
@pytest.mark.parametrize(
    ("status", "body"),
    [
        (500, b"Alice Wang"),
        (200, b"<html>"),
        (200, b"[]"),
        (200, b'{"results": [{}], "search": 7, "items": [3]}'),
    ],
)
def test_a_bad_answer_is_unavailable_and_repeats_no_name_or_key(web, caplog, name, status, body):
    caplog.set_level(logging.INFO)
    web.fail(name, status, body=body)
    with pytest.raises(Unavailable) as failure:
        find(web, name, openalex_key="secret-key")
    assert not any(word in str(failure.value) + caplog.text for word in ("Alice", "secret-key"))


@pytest.mark.parametrize(
    ("name", "status", "headers", "seconds"),
    [
        ("wikipedia", 429, {"Retry-After": "120"}, 120),
        ("wikidata", 429, {"Retry-After": "9" * 5000}, 86_400),
        ("openalex", 429, {}, 60),
        ("search", 432, {}, 86_400),
    ],
)
def test_a_limit_says_how_long_to_wait(web, name, status, headers, seconds):
    web.fail(name, status, headers)
    with pytest.raises(RateLimited) as limit:
        find(web, name)
    assert limit.value.seconds == seconds


def test_githubs_limit_comes_as_a_refusal_with_the_time_of_its_end(web):
    web.fail("github", 403, {"x-ratelimit-remaining": "0", "x-ratelimit-reset": int(time.time()) + 3000})
    with pytest.raises(RateLimited) as limit:
        find(web, "github")
    assert 60 < limit.value.seconds <= 3000


def test_openalex_gives_the_seconds_until_its_limit_ends(web):
    web.fail("openalex", 429, {"x-ratelimit-remaining": "0", "x-ratelimit-reset": 3000})
    with pytest.raises(RateLimited) as limit:
        find(web, "openalex")
    assert limit.value.seconds == 3000


def test_a_redirect_to_another_host_is_not_followed(web):
    with Site() as elsewhere:
        web.fail("github", 302, {"Location": elsewhere.serve("/users", "{}")})
        with pytest.raises(Unavailable):
            find(web, "github", github_token="secret")
    assert elsewhere.requests == []


def test_an_answer_that_is_too_long_is_refused(web, monkeypatch):
    monkeypatch.setattr(json_service, "MAX_BYTES", 1000)
    web.fail("search", 200, body=b'{"results": []}' + b" " * 2000)
    with pytest.raises(Unavailable, match="too long"):
        find(web, "search")


def test_a_name_stays_a_name(web):
    for name in ("github", "wikipedia"):
        find(web, name, 'A" type:org/../x?y')
    assert 'q="A type:org/../x?y" in:name type:user' in web.heard
    assert web.requests[-1].path.endswith("/summary/A%22_type%3Aorg%2F..%2Fx%3Fy")


def test_each_service_gets_only_its_own_accounts_and_only_wikimedia_the_contact(web):
    accounts = ("https://github.com/awang", "https://x.com/alice_w")
    for name in SERVICES:
        find(web, name, accounts=accounts, lookup_contact="me@example.com")
    assert [one.service for one in web.sent if "awang" in one.text] == ["github"]
    assert "alice_w" not in web.heard
    told = {one.path.split("/")[1] for one in web.requests if "me@example.com" in one.headers["User-Agent"]}
    assert told == {"wikidata", "wikipedia"}
