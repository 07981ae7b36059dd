"""OAuth, as the directory keeps it: a client asks, a person agrees, and a code buys a token."""

import hmac
import secrets
from datetime import datetime, timedelta
from typing import NamedTuple

from core.agents.access_tokens import MAX_NAME, Renewal, Stranger, Token, digest_of, id_in, secret_for
from core.memory.directory import Directory, Expiring
from core.values import Frozen

READ, WRITE = SCOPES = ("read", "write")
PER_MINUTE = 120
UNUSED_LIFE, ASKING_LIFE, CODE_LIFE = timedelta(days=1), timedelta(minutes=30), timedelta(minutes=5)
ACCESS_LIFE, IDLE_LIFE = timedelta(hours=1), timedelta(days=90)
RACE = timedelta(minutes=1)  # within which a second use of a refresh token is a retry, and no theft


class Client(Expiring):
    """An application that has registered itself. Anybody may, so one that gets no grant soon expires."""

    metadata: str  # as JSON


class Petition(Frozen):
    """What a client has asked for."""

    client: str
    name: str
    redirect: str
    names_its_redirect: bool
    state: str | None
    challenge: str
    resource: str
    writes: bool


class Asking(Expiring):
    """A petition that waits for somebody to answer it."""

    petition: Petition


class Consent(Expiring):
    """A petition that has been agreed to. It is stored under the hash of its code."""

    petition: Petition
    holder: str
    account: tuple[str, str] | None
    token: str  # the id that its token gets
    spent: bool = False


class Pair(NamedTuple):
    access: str
    refresh: str
    writes: bool


RECORDS = (Client, Asking, Consent)


def register(directory: Directory, id: str, metadata: str, now: datetime) -> None:
    directory.update(Client, (id,), lambda _: Client(metadata=metadata, expires=now + UNUSED_LIFE))


def registered(directory: Directory, id: str, now: datetime) -> str | None:
    client = directory.get(Client, (id,))
    return client.metadata if client and now <= client.expires else None


def ask(directory: Directory, petition: Petition, now: datetime) -> str:
    """Stores a petition, and returns the id by which the consent page finds it."""
    id = secrets.token_hex(16)
    directory.update(Asking, (id,), lambda _: Asking(petition=petition, expires=now + ASKING_LIFE))
    return id


def waiting(directory: Directory, id: str, now: datetime) -> Petition | None:
    asking = directory.get(Asking, (id,))
    return asking.petition if asking and now <= asking.expires else None


def withdraw(directory: Directory, id: str) -> bool:
    """Takes a petition away to answer it. Of two who race, one gets True."""
    return directory.update(Asking, (id,), lambda _: None) is not None


def agree(
    directory: Directory, petition: Petition, holder: str, account: tuple[str, str] | None, now: datetime
) -> str:
    """Returns the code that buys a token for the holder's brain."""
    code, token = secrets.token_hex(24), secrets.token_hex(6)
    consent = Consent(petition=petition, holder=holder, account=account, token=token, expires=now + CODE_LIFE)
    directory.update(Consent, (digest_of(code),), lambda _: consent)
    return code


def consent_for(directory: Directory, code: str) -> Consent | None:
    return directory.get(Consent, (digest_of(code),))


def redeem(directory: Directory, code: str, now: datetime) -> Pair:
    """Spends a code. One that comes twice may have been stolen, so its token goes. Raises Stranger."""
    consent = directory.update(Consent, (digest_of(code),), lambda old: old and old.but(spent=True))
    if consent and consent.spent:
        end(directory, consent.token)
    if not consent or consent.spent:
        raise Stranger("The code has been used.")
    petition = consent.petition
    token = Token(
        id=consent.token,
        name=" ".join(filter(str.isprintable, petition.name.split()))[:MAX_NAME],
        digest="",
        brain=directory.brain_of(consent.holder),
        holder=consent.holder,
        account=consent.account,
        writes=petition.writes,
        per_minute=PER_MINUTE,
        made=now,
        resource=petition.resource,
    )
    pair = Pair(secret_for(token.id), secret_for(token.id), token.writes)
    directory.update(Token, (token.id,), lambda _: _with_secrets(token, petition.client, pair, now))
    _keep_registered(directory, petition.client, now)
    return pair


def renewable(directory: Directory, refresh: str, now: datetime) -> Token | None:
    """The token that this refresh token renews. One that was spent a while ago ends the grant."""
    token = directory.get(Token, (id_in(refresh),))
    if not (token and token.renewal) or now - token.renewal.made > IDLE_LIFE:
        return None
    if _is(refresh, token.renewal.spent) and now - token.renewal.made > RACE:
        end(directory, token.id)
    is_admitted = not token.account or directory.holder(*token.account) == token.holder
    return token if is_admitted and _is(refresh, token.renewal.digest) else None


def renew(directory: Directory, client: str, refresh: str, writes: bool, now: datetime) -> Pair:
    """Replaces both secrets. Raises Stranger if another request has just done so."""
    token = directory.get(Token, (id := id_in(refresh),))
    pair = Pair(secret_for(id), secret_for(id), writes and bool(token and token.writes))

    def renewed(old: Token | None) -> Token:
        if not (old and old.renewal and _is(refresh, old.renewal.digest)):
            raise Stranger("The refresh token has been used.")
        return _with_secrets(old.but(writes=old.writes and writes), client, pair, now)

    directory.update(Token, (id,), renewed)
    _keep_registered(directory, client, now)
    return pair


def granted_by(directory: Directory, access: str) -> Token | None:
    token = directory.get(Token, (id_in(access),))
    return token if token and _is(access, token.digest) else None


def end(directory: Directory, token: str) -> None:
    directory.update(Token, (token,), lambda _: None)


def _with_secrets(token: Token, client: str, pair: Pair, now: datetime) -> Token:
    spent = token.renewal.digest if token.renewal else ""
    renewal = Renewal(client=client, digest=digest_of(pair.refresh), spent=spent, made=now)
    return token.but(digest=digest_of(pair.access), until=now + ACCESS_LIFE, renewal=renewal)


def _keep_registered(directory: Directory, client: str, now: datetime) -> None:
    """A client's own metadata document is fetched again each day instead."""
    if "://" not in client:
        directory.update(Client, (client,), lambda old: old and old.but(expires=now + IDLE_LIFE))


def _is(secret: str, digest: str) -> bool:
    return hmac.compare_digest(digest_of(secret), digest)
