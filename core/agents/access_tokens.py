"""Tokens: each opens one brain, to read or to write, at a limited rate. Only a hash of it is kept."""

import hashlib
import hmac
import secrets
from dataclasses import dataclass
from datetime import datetime

from pydantic import AwareDatetime, BaseModel

from core.errors import BadInput, FarleyError, NotFound
from core.memory.directory import OWNER, Directory, Entry
from core.values import Frozen

PREFIX = "farley"
MAX_NAME = 60


@dataclass(frozen=True, slots=True)
class Grant:
    """What a caller may do, however they have shown who they are."""

    caller: str
    brain: str
    writes: bool


class Renewal(Frozen):
    """What lets an OAuth client replace a token's secret. It changes each time that it is used."""

    client: str
    digest: str
    spent: str = ""  # the digest before this one
    made: AwareDatetime


class Token(Entry):
    id: str
    name: str
    digest: str
    brain: str
    holder: str
    account: tuple[str, str] | None = None  # it works only while this one is admitted
    writes: bool
    per_minute: int
    made: AwareDatetime
    minute: AwareDatetime | None = None  # in which it was last used
    calls: int = 0  # within that minute
    resource: str = ""  # the one address at which it works, if it came by OAuth
    until: AwareDatetime | None = None  # when its secret must have been renewed
    renewal: Renewal | None = None


class Issued(BaseModel):
    id: str
    token: str


class Listed(BaseModel):
    id: str
    name: str
    scope: str
    account: str  # empty for the owner's
    per_minute: int
    used: datetime | None


class Tokens(BaseModel):
    tokens: list[Listed]


class Stranger(FarleyError):
    """The token is missing, wrong or revoked, or its account is no longer admitted."""


class TooMany(FarleyError):
    """The token has used up this minute's requests. `wait` is the seconds until the next minute."""

    def __init__(self, limit: int, wait: int) -> None:
        super().__init__(f"This token may make {limit} requests a minute.")
        self.wait = wait


def issue(
    directory: Directory,
    name: str,
    now: datetime,
    *,
    writes: bool,
    per_minute: int,
    account: tuple[str, str] | None = None,
) -> tuple[Token, str]:
    """Makes a token for the owner's brain, or an account's. Returns it with its secret.

    The secret isn't stored, and so can't be had again.
    """
    if not (name.strip() and name.isprintable() and len(name) <= MAX_NAME):
        raise BadInput(f"A token's name is one line of up to {MAX_NAME} characters, such as phone.")
    if not (holder := directory.holder(*account) if account else OWNER):
        raise NotFound("No such account may write. `farley accounts` lists those that may.")
    secret = secret_for(id := secrets.token_hex(6))
    token = Token(
        id=id,
        name=name,
        digest=digest_of(secret),
        brain=directory.brain_of(holder),
        holder=holder,
        account=account,
        writes=writes,
        per_minute=per_minute,
        made=now,
    )
    directory.update(Token, (id,), lambda _: token)
    return token, secret


def listing(directory: Directory, holder: str | None = None) -> Tokens:
    """One holder's tokens, or else everybody's."""
    listed = [
        Listed(
            id=one.id,
            name=one.name,
            scope="write" if one.writes else "read",
            account=":".join(one.account or ()),
            per_minute=one.per_minute,
            used=one.minute,
        )
        for one in sorted(directory.every(Token), key=lambda one: one.made)
        if holder in (None, one.holder)
    ]
    return Tokens(tokens=listed)


def revoke(directory: Directory, which: str) -> list[Token]:
    """Deletes the token with that id, or all with that name, and returns them."""
    if not (tokens := [one for one in directory.every(Token) if which in (one.id, one.name)]):
        raise NotFound("There is no token with that id or name. `farley token list` shows them.")
    for token in tokens:
        directory.update(Token, (token.id,), lambda _: None)
    return tokens


def admit(directory: Directory, secret: str, now: datetime, resource: str = "") -> Grant:
    """Checks a token, counts one request against its rate, and returns what it may do.

    The count is in the Store, so every process shares it.
    """
    minute = now.replace(second=0, microsecond=0)

    def counted(token: Token | None) -> Token:
        if not token or not hmac.compare_digest(token.digest, digest_of(secret)):
            raise Stranger("The token is missing, wrong or revoked.")
        if token.until and now > token.until:
            raise Stranger("The token has expired. Refresh it.")
        if token.resource not in ("", resource):
            raise Stranger("The token is for another address.")
        if token.account and directory.holder(*token.account) != token.holder:
            raise Stranger("The token's account is no longer admitted.")
        # A request that was overtaken by the next minute's counts in that one.
        latest = max(minute, token.minute or minute)
        calls = token.calls if token.minute == latest else 0
        if calls >= token.per_minute:
            raise TooMany(token.per_minute, 60 - now.second)
        return token.but(minute=latest, calls=calls + 1)

    token = directory.update(Token, (id_in(secret),), counted)
    assert token is not None
    return Grant(token.id, token.brain, token.writes)


def secret_for(id: str) -> str:
    return f"{PREFIX}_{id}_{secrets.token_hex(24)}"


def id_in(secret: str) -> str:
    return secret.removeprefix(f"{PREFIX}_").partition("_")[0]


def digest_of(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
