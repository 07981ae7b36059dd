"""Where MCP and its authorization server are. This imports no SDK, since every cold start reads it."""

MCP, CONSENT = "/mcp", "/consent"
SERVER_METADATA = "/.well-known/oauth-authorization-server"
RESOURCE_METADATA = (f"/.well-known/oauth-protected-resource{MCP}", "/.well-known/oauth-protected-resource")
OAUTH = ("/authorize", "/token", "/register", "/revoke", SERVER_METADATA, *RESOURCE_METADATA)


def resource_at(site_url: str) -> str:
    return site_url + MCP
