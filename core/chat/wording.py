"""The lines in lines.toml."""

import tomllib
from functools import cache
from importlib.resources import files


def line(name: str, /, **values: object) -> str:
    return _lines()[name].format(**values)


@cache
def _lines() -> dict[str, str]:
    return tomllib.loads((files("core.chat") / "lines.toml").read_text("utf-8"))
