"""The bot's own words, in the language that it was spoken to in."""

import tomllib
from collections.abc import Iterable
from datetime import date
from functools import cache

from core.language.words.lexicon import DATA, DEFAULT, language_of
from core.values import When


class Voice:
    def __init__(self, code: str, lines: dict[str, str]) -> None:
        self.code, self._lines = code, lines

    def line(self, name: str) -> str:
        return self._lines.get(name, "")

    def __call__(self, line: str, /, **values: object) -> str:
        return self._lines[line].format(**values)

    def date(self, day: date, line: str = "date") -> str:
        name = self._lines["month_names"].split()[day.month - 1]
        return self(line, day=day.day, month=day.month, month_name=name, year=day.year)

    def period(self, when: When) -> str:
        if when.precision == "week":
            return self("week", date=self.date(when.day))
        if when.precision == "year":
            return str(when.day.year)
        return self.date(when.day, "date" if when.precision == "day" else "month")

    def duration(self, days: int) -> str:
        unit, size = ("days", 1) if days < 14 else ("weeks", 7) if days < 90 else ("months", 30)
        return self(unit, count=days // size)

    def roughly(self, days: int) -> str:
        sizes = {"years": 365.25, "months": 30.44, "weeks": 7}
        unit = next((unit for unit, size in sizes.items() if days >= 2 * size), "days")
        return self("about", span=self(unit, count=round(days / sizes.get(unit, 1))))

    def listed(self, items: Iterable[str], joiner: str = "and") -> str:
        *first, last = list(items) or [""]
        return self(joiner).join(filter(None, [self("comma").join(first), last]))


def voice_for(text: str) -> Voice:
    return voice(language_of(text).code)


@cache
def voice(code: str = DEFAULT) -> Voice:
    """A language has a folder, with a file for each part of the product. English fills what it lacks."""
    folders = [DATA / "replies" / one for one in (DEFAULT, code)]
    files = [file for folder in folders if folder.is_dir() for file in folder.iterdir()]
    return Voice(
        code, {key: line for file in files for key, line in tomllib.loads(file.read_text("utf-8")).items()}
    )


def clipped(text: str, limit: int) -> str:
    line = " ".join(text.split())
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"
