"""GitHub: a person's public profile."""

import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

from core.ports.lookups import Detail, Kind, Query, Result, Topic
from infra.lookups.json_service import Api, text

CANDIDATES = 3  # each is a request, and without a token there are 60 an hour
_PROFILE = re.compile(r"https?://(?:www\.)?github\.com/([\w-]{1,39})/?", re.ASCII)


class GitHub:
    name, price, takes_hint = "GitHub", 0.0, False

    def __init__(self, url: str, token: str) -> None:
        self._api = Api(self.name, url, token=token)

    def topics(self, kind: Kind) -> tuple[Topic, ...]:
        return ("profile",) if kind == "person" else ()

    def find(self, query: Query) -> list[Result]:
        known = [found[1] for url in query.accounts if (found := _PROFILE.fullmatch(url))]
        with self._api.reading():
            logins = (known or self._search(query.name))[:CANDIDATES]
            users = (self._api.get(f"/users/{quote(login, safe='')}") for login in logins)
            return [_result(user) for user in users if user and user["type"] == "User"]

    def _search(self, name: str) -> list[str]:
        phrase = " ".join(re.sub(r'["\\]', " ", name).split())  # so that a name can't add a qualifier
        found = self._api.get("/search/users", {"q": f'"{phrase}" in:name type:user', "per_page": CANDIDATES})
        return [item["login"] for item in found["items"]]


def _result(user: Mapping[str, Any]) -> Result:
    site, handle = text(user.get("blog")), text(user.get("twitter_username"))
    details = (
        Detail("bio", text(user.get("bio"))),
        Detail("employer", text(user.get("company")).replace("@", "")),
        Detail("location", text(user.get("location"))),
        Detail("picture", text(user.get("avatar_url"))),
        Detail("website", f"https://{site}" if site and "://" not in site else site),
        Detail("account", handle and f"https://x.com/{quote(handle)}"),
    )
    return Result(text(user["html_url"]), details, (text(user.get("name")),), email=text(user.get("email")))
