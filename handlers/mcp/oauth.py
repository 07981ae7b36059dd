"""The authorization server for /mcp. The SDK speaks the protocol, and the directory keeps its records.

It also checks where a client may be sent back to, and reads those that are known by a metadata document.
"""

import logging
from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial
from typing import Any, Concatenate, ParamSpec, TypeVar

from mcp.server.auth import provider as sdk
from mcp.server.auth.handlers.metadata import MetadataHandler, ProtectedResourceMetadataHandler
from mcp.server.auth.routes import build_metadata, cors_middleware, create_auth_routes
from mcp.server.auth.settings import ClientRegistrationOptions, RevocationOptions
from mcp.shared.auth import OAuthClientInformationFull, OAuthMetadata, OAuthToken, ProtectedResourceMetadata
from pydantic import AnyHttpUrl, AnyUrl, ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.routing import Route, Router

from core.agents import authorizations
from core.agents.access_tokens import Stranger, id_in
from core.agents.authorizations import ACCESS_LIFE, READ, SCOPES, WRITE, Pair, Petition
from core.errors import BadInput, Unavailable
from core.memory.directory import Directory
from handlers.mcp.paths import CONSENT, RESOURCE_METADATA, SERVER_METADATA, resource_at
from handlers.web.guards import LOOPBACK
from infra.wiring import Farley

P = ParamSpec("P")
T = TypeVar("T")

MAX_METADATA, MAX_ADDRESS = 10_000, 2000  # characters
_UNSAFE = ("javascript", "data", "file", "blob", "vbscript", "about", "ftp", "ws", "wss")

log = logging.getLogger(__name__)


def router(farley: Farley) -> Router:
    """Raises ValueError unless the site's address is HTTPS or loopback."""
    site, readable = farley.settings.site_url, ["GET", "OPTIONS"]
    options = (None, ClientRegistrationOptions(enabled=True), RevocationOptions(enabled=True))
    ours = {"issuer": site, "scopes_supported": SCOPES, "client_id_metadata_document_supported": True}
    server = OAuthMetadata.model_validate(build_metadata(AnyHttpUrl(site), *options).model_dump() | ours)
    resource = ProtectedResourceMetadata.model_validate(
        {"resource": resource_at(site), "authorization_servers": [site], "scopes_supported": SCOPES}
    )
    handlers = dict.fromkeys(RESOURCE_METADATA, ProtectedResourceMetadataHandler(resource).handle)
    described = (handlers | {SERVER_METADATA: MetadataHandler(server).handle}).items()
    return Router(
        [
            *(Route(path, cors_middleware(one, readable), methods=readable) for path, one in described),
            *create_auth_routes(Provider(farley), AnyHttpUrl(site), *options),
        ]
    )


class Client(OAuthClientInformationFull):
    def validate_scope(self, requested_scope: str | None) -> list[str] | None:
        """The person decides, so a scope that Farley lacks, such as offline_access, is dropped."""
        return [one for one in (requested_scope or "").split() if one in SCOPES] or None

    def validate_redirect_uri(self, redirect_uri: AnyUrl | None) -> AnyUrl:
        """An application on the person's own machine listens on whichever port is free (RFC 8252)."""
        is_local = redirect_uri is not None and redirect_uri.host in LOOPBACK
        if redirect_uri and is_local and _portless(redirect_uri) in map(_portless, self.redirect_uris or ()):
            return redirect_uri
        return super().validate_redirect_uri(redirect_uri)


def _now() -> datetime:
    return datetime.now(UTC)


def _scopes(writes: bool) -> list[str]:
    return [READ, WRITE] if writes else [READ]


def described_at(farley: Farley, id: str) -> Client | None:
    """The client whose id is the address of its metadata document. None if it is not, or that is unsound."""
    if not id.startswith("https://") or len(id) > MAX_ADDRESS:
        return None
    try:
        client = Client.model_validate_json(farley.download(id, MAX_METADATA))
    except (BadInput, Unavailable, ValidationError) as error:
        log.warning("An OAuth client's metadata document was refused: %s", type(error).__name__)
        return None
    is_sound = client.client_id == id and not fault_in(client)
    public = {"token_endpoint_auth_method": "none", "client_secret": None}  # anybody can read the document
    return client.model_copy(update=public) if is_sound else None


def fault_in(client: OAuthClientInformationFull) -> str:
    """Why a code may not be sent to one of its addresses, or ""."""
    for url in client.redirect_uris or ():
        if url.scheme in _UNSAFE or url.fragment or (url.scheme == "http" and url.host not in LOOPBACK):
            return "A redirect must use HTTPS, loopback or the application's own scheme, with no fragment."
    return ""


class Provider(
    sdk.OAuthAuthorizationServerProvider[sdk.AuthorizationCode, sdk.RefreshToken, sdk.AccessToken]
):
    def __init__(self, farley: Farley) -> None:
        self._farley, self._site = farley, farley.settings.site_url

    async def _run(self, work: Callable[Concatenate[Directory, P], T], *args: P.args, **more: P.kwargs) -> T:
        return await run_in_threadpool(partial(work, self._farley.directory, *args, **more))

    async def get_client(self, client_id: str) -> Client | None:
        if metadata := await self._run(authorizations.registered, client_id, _now()):
            return Client.model_validate_json(metadata)
        if client := await run_in_threadpool(described_at, self._farley, client_id):
            await self._run(authorizations.register, client_id, client.model_dump_json(), _now())
        return client

    async def register_client(self, client_info: OAuthClientInformationFull) -> None:
        if fault := fault_in(client_info):
            raise sdk.RegistrationError("invalid_redirect_uri", fault)
        if len(metadata := client_info.model_dump_json()) > MAX_METADATA:
            raise sdk.RegistrationError("invalid_client_metadata", f"It is over {MAX_METADATA:,} characters.")
        await self._run(authorizations.register, client_info.client_id, metadata, _now())

    async def authorize(self, client: OAuthClientInformationFull, params: sdk.AuthorizationParams) -> str:
        resource = resource_at(self._site)
        if (params.resource or resource).rstrip("/").lower() not in (resource.lower(), self._site.lower()):
            raise sdk.AuthorizeError("invalid_target", f"The only resource here is {resource}.")
        if len(params.model_dump_json()) > MAX_METADATA:
            raise sdk.AuthorizeError("invalid_request", f"It is over {MAX_METADATA:,} characters.")
        petition = Petition(
            client=client.client_id,
            name=client.client_name or params.redirect_uri.host or "An application",
            redirect=str(params.redirect_uri),
            names_its_redirect=params.redirect_uri_provided_explicitly,
            state=params.state,
            challenge=params.code_challenge,
            resource=resource,
            writes=WRITE in (params.scopes or SCOPES),
        )
        return f"{self._site}{CONSENT}/{await self._run(authorizations.ask, petition, _now())}"

    async def load_authorization_code(
        self, client: Any, authorization_code: str
    ) -> sdk.AuthorizationCode | None:
        if not (consent := await self._run(authorizations.consent_for, authorization_code)):
            return None
        return sdk.AuthorizationCode(
            code=authorization_code,
            scopes=_scopes(consent.petition.writes),
            expires_at=consent.expires.timestamp(),
            client_id=consent.petition.client,
            code_challenge=consent.petition.challenge,
            redirect_uri=AnyUrl(consent.petition.redirect),
            redirect_uri_provided_explicitly=consent.petition.names_its_redirect,
        )

    async def exchange_authorization_code(
        self, client: Any, authorization_code: sdk.AuthorizationCode
    ) -> OAuthToken:
        return await self._issued(authorizations.redeem, authorization_code.code, _now())

    async def load_refresh_token(self, client: Any, refresh_token: str) -> sdk.RefreshToken | None:
        token = await self._run(authorizations.renewable, refresh_token, _now())
        if not (token and token.renewal):
            return None
        # A client may send the scopes that it first asked for. Renewing narrows them to those granted.
        askable = [*_scopes(writes=True), "offline_access"]
        return sdk.RefreshToken(token=refresh_token, client_id=token.renewal.client, scopes=askable)

    async def exchange_refresh_token(
        self, client: OAuthClientInformationFull, refresh_token: sdk.RefreshToken, scopes: list[str]
    ) -> OAuthToken:
        return await self._issued(
            authorizations.renew, client.client_id, refresh_token.token, WRITE in scopes, _now()
        )

    async def load_access_token(self, token: str) -> sdk.AccessToken | None:
        """Only for revoking it. A call to /mcp is admitted like any other token's."""
        found = await self._run(authorizations.granted_by, token)
        if not (found and found.renewal):
            return None
        return sdk.AccessToken(token=token, client_id=found.renewal.client, scopes=_scopes(found.writes))

    async def revoke_token(self, token: sdk.AccessToken | sdk.RefreshToken) -> None:
        await self._run(authorizations.end, id_in(token.token))

    async def _issued(
        self, work: Callable[Concatenate[Directory, P], Pair], *args: P.args, **more: P.kwargs
    ) -> OAuthToken:
        try:
            pair = await self._run(work, *args, **more)
        except Stranger as error:
            raise sdk.TokenError("invalid_grant", str(error)) from None
        life, scope = int(ACCESS_LIFE.total_seconds()), " ".join(_scopes(pair.writes))
        return OAuthToken(access_token=pair.access, refresh_token=pair.refresh, expires_in=life, scope=scope)


def _portless(url: AnyUrl) -> tuple[str | None, ...]:
    return url.scheme, url.username, url.host, url.path, url.query, url.fragment
