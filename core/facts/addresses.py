"""Web and email addresses, as far as they show who somebody is."""

import re
from urllib.parse import unquote, urlsplit

MAX_URL = 500
EMAIL = re.compile(r"[\w.+-]{1,64}@((?:[a-z0-9-]{1,63}\.){1,4}[a-z]{2,24})\b", re.IGNORECASE | re.ASCII)
DOMAIN = re.compile(r"(?<![\w.-])(?:[a-z0-9-]{1,63}\.){1,4}[a-z]{2,24}\b", re.IGNORECASE | re.ASCII)
_UNSAFE = re.compile(r"[\s<>\[\]\"`\\]")
# Anybody can have an address at these, under whatever country's ending.
_MAIL_PROVIDERS = frozenset({
    "126", "163", "aol", "comcast", "fastmail", "foxmail", "gmail", "gmx", "googlemail", "hey", "hotmail",
    "icloud", "live", "mac", "mail", "me", "msn", "naver", "orange", "outlook", "pm", "proton", "protonmail",
    "qq", "sina", "tutanota", "web", "yahoo", "yandex", "zoho",
})  # fmt: skip


def linkable(url: str) -> str:
    """The address as a page can link to it, or empty if it is not plainly one on the web."""
    is_plain = len(url) <= MAX_URL and url.isprintable() and not _UNSAFE.search(url)
    if not (is_plain and url.startswith(("http://", "https://")) and place(url)):
        return ""
    return url.replace("(", "%28").replace(")", "%29")


def place(url: str) -> str:
    """Gives an address's host and path in one standard spelling, or "" if it has no host."""
    try:
        parts = urlsplit(url if "://" in url else f"//{url}")
    except ValueError:
        return ""
    name = (parts.hostname or "").removeprefix("www.")
    return name and ("x.com" if name == "twitter.com" else name) + unquote(parts.path).rstrip("/").lower()


def host(url: str) -> str:
    return place(url).partition("/")[0]


def is_under(name: str, domain: str) -> bool:
    """Whether the host name is the domain or one of its subdomains."""
    return f".{name}".endswith(f".{domain}")


def is_mail_provider(domain: str) -> bool:
    """Whether anybody can have an address at this domain, as at gmail.com."""
    return domain.partition(".")[0] in _MAIL_PROVIDERS
