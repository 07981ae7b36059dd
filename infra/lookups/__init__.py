"""Clients for the services that people and companies are looked up in."""

from core.ports.lookups import LookupService
from infra.lookups.github import GitHub
from infra.lookups.openalex import OpenAlex
from infra.lookups.tavily import Tavily
from infra.lookups.wikimedia import Wikidata, Wikipedia
from infra.settings import Settings, revealed


def services_from(settings: Settings) -> list[LookupService]:
    """In the order that they are asked: what an earlier one finds helps to recognise a later one's."""
    contact, search_key = settings.lookup_contact, revealed(settings.search_key)
    services: dict[str, LookupService] = {
        "wikidata": Wikidata(settings.wikidata_url, contact),
        "wikipedia": Wikipedia(settings.wikipedia_url, contact),
        "github": GitHub(settings.github_url, revealed(settings.github_token)),
        "openalex": OpenAlex(settings.openalex_url, revealed(settings.openalex_key)),
    }
    if search_key:
        services["search"] = Tavily(settings.search_url, search_key, settings.search_price)
    return [service for name, service in services.items() if name in settings.lookup_services]
