"""Tavily's web search. Only the passages that it returns are read; no site is visited."""

from collections.abc import Mapping
from datetime import date
from typing import Any

from dateutil.parser import parse

from core.ports.lookups import Detail, Kind, Query, Result, Topic
from infra.lookups.json_service import Api, text

RESULTS = 5
_WORDS: dict[Topic, str] = {
    "posts": "posts talks interviews",
    "funding": "funding",
    "products": "products",
    "competitors": "competitors",
}


class Tavily:
    name, takes_hint = "Tavily", True

    def __init__(self, url: str, key: str, price: float) -> None:
        self._api, self.price = Api(self.name, url, token=key), price

    def topics(self, kind: Kind) -> tuple[Topic, ...]:
        if kind == "person":
            return ("profile", "posts")
        return ("profile", "news", "funding", "products", "competitors")

    def find(self, query: Query) -> list[Result]:
        name = query.name.replace('"', "")
        request = {
            "query": " ".join(filter(None, [f'"{name}"', query.hint, _WORDS.get(query.topic)])),
            "search_depth": "basic",  # one credit
            "max_results": RESULTS,
            **({"topic": "news", "time_range": "year"} if query.topic == "news" else {}),
        }
        with self._api.reading():
            return [_result(one) for one in self._api.post("/search", request)["results"][:RESULTS]]


def _result(found: Mapping[str, Any]) -> Result:
    return Result(
        text(found["url"]),
        (Detail("prose", text(found["content"])),),
        title=text(found.get("title")),
        published=_day(text(found.get("published_date"))),
    )


def _day(written: str) -> date | None:
    try:
        return parse(written, ignoretz=True).date()
    except (ValueError, OverflowError):
        return None
