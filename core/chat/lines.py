"""The chat's fixed wording, which is read from lines.toml."""

import tomllib
from functools import cache
from importlib.resources import files


def line(name: str, /, **values: object) -> str:
    """Returns the named line of wording, with its values filled in."""
    return _lines()[name].format(**values)


@cache
def _lines() -> dict[str, str]:
    return tomllib.loads((files("core.chat") / "lines.toml").read_text("utf-8"))
