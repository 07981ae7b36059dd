"""Wikidata, for employers, education, founders and accounts; and Wikipedia, for an article's opening."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from typing import Any
from urllib.parse import quote, unquote

from core.errors import Unavailable
from core.language.words.tokens import is_han
from core.ports.lookups import Detail, Kind, Query, Result, Topic, Trait
from core.values import When
from infra.lookups.json_service import Api, text

CANDIDATES = 7
VALUES = 5  # of one property
IDS_A_REQUEST, LABELS = 50, 100
HUMAN, INSTANCE_OF, START, END, FOUNDED = "Q5", "P31", "P580", "P582", "P571"
_LANGUAGES = ("en", "mul", "zh")  # "mul" holds a name that is the same in every language

_ITEMS: dict[str, Trait] = {
    "P108": "employer", "P69": "education", "P112": "founder", "P169": "leader",
    "P452": "industry", "P1056": "product", "P159": "location",
}  # fmt: skip
_FILE = "https://commons.wikimedia.org/wiki/Special:FilePath/"
_ADDRESSES: dict[str, tuple[Trait, str]] = {
    "P18": ("picture", _FILE),
    "P154": ("picture", _FILE),
    "P856": ("website", ""),
    "P2037": ("account", "https://github.com/"),
    "P2002": ("account", "https://x.com/"),
    "P6634": ("account", "https://www.linkedin.com/in/"),
    "P496": ("account", "https://orcid.org/"),
}

Entity = Mapping[str, Any]

ARTICLES = "https://en.wikipedia.org/wiki/"


class Wikidata:
    name, price, takes_hint = "Wikidata", 0.0, False

    def __init__(self, url: str, contact: str) -> None:
        self._api = Api(self.name, url, contact=contact)

    def topics(self, kind: Kind) -> tuple[Topic, ...]:
        return ("profile",)

    def find(self, query: Query) -> list[Result]:
        with self._api.reading():
            language = "zh" if is_han(query.name) else "en"
            found = self._action("wbsearchentities", search=query.name, language=language, limit=CANDIDATES)
            ids = [one["id"] for one in found["search"]]
            entities = [
                entity
                for entity in self._entities(ids, "labels|aliases|descriptions|claims|sitelinks")
                if (HUMAN in _item_ids(entity, INSTANCE_OF)) == (query.kind == "person")
            ]
            named = dict.fromkeys(id for one in entities for key in _ITEMS for id in _item_ids(one, key))
            labels = {one["id"]: _first(one, "labels") for one in self._entities([*named][:LABELS], "labels")}
            return [
                Result(f"https://www.wikidata.org/wiki/{one['id']}", (*_details(one, labels),), _names(one))
                for one in entities
            ]

    def _entities(self, ids: Sequence[str], props: str) -> Iterator[Entity]:
        options = {"props": props, "languages": "|".join(_LANGUAGES), "sitefilter": "enwiki"}
        for start in range(0, len(ids), IDS_A_REQUEST):
            answer = self._action(
                "wbgetentities", ids="|".join(ids[start : start + IDS_A_REQUEST]), **options
            )
            yield from (one for one in answer["entities"].values() if "missing" not in one)

    def _action(self, action: str, **params: str | int) -> Any:
        answer = self._api.get("/w/api.php", {"action": action, "format": "json", **params})
        if "error" in answer:  # it comes with HTTP 200
            raise Unavailable("Wikidata rejected the request.")
        return answer


def _part(entity: Entity, name: str) -> Mapping[str, Any]:
    return entity.get(name) or {}  # PHP writes an empty map as []


def _first(entity: Entity, part: str) -> str:
    texts = _part(entity, part)
    return next((texts[language]["value"] for language in _LANGUAGES if language in texts), "")


def _names(entity: Entity) -> tuple[str, ...]:
    aliases = (alias for listed in _part(entity, "aliases").values() for alias in listed)
    return tuple(one["value"] for one in (*_part(entity, "labels").values(), *aliases)) or ("",)


def _statements(entity: Entity, key: str) -> list[tuple[Any, Mapping[str, Any]]]:
    """Each value with its qualifiers. Those that still hold come first."""
    stated = [
        (one["mainsnak"]["datavalue"]["value"], _part(one, "qualifiers"))
        for one in _part(entity, "claims").get(key, ())
        if one.get("rank") != "deprecated" and one["mainsnak"]["snaktype"] == "value"
    ]
    return sorted(stated, key=lambda one: END in one[1])[:VALUES]


def _item_ids(entity: Entity, key: str) -> list[str]:
    return [value["id"] for value, _ in _statements(entity, key)]


def _details(entity: Entity, labels: Mapping[str, str]) -> Iterator[Detail]:
    yield Detail("description", _first(entity, "descriptions"))
    for key, trait in _ITEMS.items():
        for value, qualifiers in _statements(entity, key):
            label = labels.get(value["id"], "")
            starts = (
                _year(one["datavalue"]["value"]) for one in qualifiers.get(START, ()) if "datavalue" in one
            )
            if END not in qualifiers or trait == "education":
                yield Detail(trait, label, next(starts, None))
            elif trait == "employer":
                yield Detail("former_employer", label, next(starts, None))
    for value, _ in _statements(entity, FOUNDED)[:1]:
        if year := _year(value):
            yield Detail("founded", str(year.day.year), year)
    for key, (trait, prefix) in _ADDRESSES.items():
        for value, _ in _statements(entity, key)[:1]:
            yield Detail(trait, prefix + quote(value) if prefix else value)
    if article := _part(entity, "sitelinks").get("enwiki"):
        yield Detail("account", f"https://en.wikipedia.org/wiki/{quote(article['title'].replace(' ', '_'))}")


def _year(time: Mapping[str, Any]) -> When | None:
    """From "+2019-00-00T00:00:00Z". A precision below 9 is a decade or vaguer."""
    year = int(time["time"][1:].partition("-")[0])
    is_exact = time["time"][0] == "+" and time["precision"] >= 9 and 1000 <= year < 3000
    return When(date(year, 1, 1), "year") if is_exact else None


class Wikipedia:
    name, price, takes_hint = "Wikipedia", 0.0, False

    def __init__(self, url: str, contact: str) -> None:
        self._api = Api(self.name, url, contact=contact)

    def topics(self, kind: Kind) -> tuple[Topic, ...]:
        return ("profile",)

    def find(self, query: Query) -> list[Result]:
        # Wikidata knows which of several articles is theirs.
        known = (unquote(url.removeprefix(ARTICLES)) for url in query.accounts if url.startswith(ARTICLES))
        title = quote(next(known, query.name).replace(" ", "_"), safe="")
        with self._api.reading():
            page = self._api.get(f"/api/rest_v1/page/summary/{title}")
            if page is None or page["type"] != "standard":
                return []
            picture = text((page.get("thumbnail") or {}).get("source"))
            details = (Detail("prose", text(page["extract"])), Detail("picture", picture))
            url = ARTICLES + quote(page["title"].replace(" ", "_"))
            return [Result(url, details, names=(page["title"].partition(" (")[0],))]
