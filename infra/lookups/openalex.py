"""OpenAlex: an author's institutions and latest papers."""

from collections.abc import Mapping
from datetime import date
from typing import Any

from core.ports.lookups import Detail, Kind, Query, Result, Topic
from core.values import When
from infra.lookups.json_service import Api, text

AUTHORS, CANDIDATES = 25, 3  # those that are listed, and those whose works are read
WORKS, SHOWN = 25, 6  # the older ones only give co-authors
INSTITUTIONS = 4


class OpenAlex:
    name, price, takes_hint = "OpenAlex", 0.0, False

    def __init__(self, url: str, key: str) -> None:
        self._api, self._key = Api(self.name, url), {"api_key": key} if key else {}

    def topics(self, kind: Kind) -> tuple[Topic, ...]:
        return ("papers",) if kind == "person" else ()

    def find(self, query: Query) -> list[Result]:
        with self._api.reading():
            authors = self._list("/authors", AUTHORS, search=query.name)
            # A common name has hundreds of authors, so those at the right place go first.
            hint = query.hint.casefold()
            authors.sort(key=lambda author: hint not in " ".join(_institutions(author)).casefold())
            return [self._result(author) for author in authors[:CANDIDATES]]

    def _result(self, author: Mapping[str, Any]) -> Result:
        works = self._list(
            "/works",
            WORKS,
            filter=f"author.id:{author['id'].rpartition('/')[2]}",
            sort="publication_date:desc",
            select="title,publication_date,authorships",
        )
        details = [
            *(Detail("affiliation", name) for name in _institutions(author)[:INSTITUTIONS]),
            Detail("account", text(author.get("orcid"))),
            *(Detail("paper", text(work["title"]), _day(work["publication_date"])) for work in works[:SHOWN]),
        ]
        names = (author["display_name"], *(author.get("display_name_alternatives") or ()))
        coauthors = (text(one["author"].get("display_name")) for work in works for one in work["authorships"])
        return Result(
            author["id"], (*details,), (*map(text, names),), associates=(*dict.fromkeys(coauthors),)
        )

    def _list(self, path: str, count: int, **params: str) -> list[Any]:
        return list(self._api.get(path, {**params, "per-page": count, **self._key})["results"])


def _institutions(author: Mapping[str, Any]) -> list[str]:
    """The latest first."""
    earlier = (one["institution"] for one in author.get("affiliations") or ())
    institutions = (*(author.get("last_known_institutions") or ()), *earlier)
    return list(dict.fromkeys(text(one.get("display_name")) for one in institutions))


def _day(published: str | None) -> When | None:
    return When(date.fromisoformat(published)) if published else None
