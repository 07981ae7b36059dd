"""The pages that a bare name or a slug stands for."""

from core.brain import Brain
from core.language.handles import handle
from core.language.labels import slugify
from core.memory.records import OWNER, Page


def pages_called(brain: Brain, name: str) -> list[Page]:
    """By slug, or else by name or alias, or else by the end of a slug. The likeliest comes first."""
    memory = brain.memory
    if pages := _at(brain, [name]):
        return pages
    type, written = type_and_name(brain, name)
    key = handle(written)
    if key and key == handle(brain.owner_names[0]) and type in ("", "person"):
        return list(memory.pages([OWNER]).values())
    named = [page for page in memory.named([key]).get(key, []) if type in ("", page.type)] if key else []
    in_full = [page for page in named if key in map(handle, (page.title, *page.aliases))]
    if type or "/" in name:  # people/nora is not Nora Quist
        return in_full
    folders = brain.schema.types.values()
    return in_full or named[::-1] or _at(brain, [f"{folder}/{slugify(name)}" for folder in folders])


def type_and_name(brain: Brain, name: str) -> tuple[str, str]:
    """people/alice-wang is a person called Alice Wang. The type is empty where no folder gives it."""
    folder, slash, last = name.rpartition("/")
    if not slash:
        return "", name
    type = next((type for type, one in brain.schema.types.items() if one == folder), "")
    return type, " ".join(word[:1].upper() + word[1:] for word in last.split("-"))


def _at(brain: Brain, slugs: list[str]) -> list[Page]:
    return list(brain.memory.pages(brain.memory.slugged(slugs).values()).values())
