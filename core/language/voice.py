"""The bot's own words, in the language that it was spoken to in."""

import tomllib
from collections.abc import Iterable
from datetime import date
from functools import cache

from core.language.words.lexicon import DATA, DEFAULT, language_of
from core.values import When


class Voice:
    """The bot's reply lines in one language. Call it with a line's name and the values to fill in."""

    def __init__(self, code: str, lines: dict[str, str]) -> None:
        self.code, self._lines = code, lines

    def line(self, name: str) -> str:
        """Gives the named line as written, with nothing filled in, or "" if there is none."""
        return self._lines.get(name, "")

    def __call__(self, line: str, /, **values: object) -> str:
        return self._lines[line].format(**values)

    def date(self, day: date, line: str = "date") -> str:
        name = self._lines["month_names"].split()[day.month - 1]
        return self(line, day=day.day, month=day.month, month_name=name, year=day.year)

    def period(self, when: When) -> str:
        """Words a date as precisely as it is known: as a day, a week, a month or a year."""
        if when.precision == "week":
            return self("week", date=self.date(when.day))
        if when.precision == "year":
            return str(when.day.year)
        return self.date(when.day, "date" if when.precision == "day" else "month")

    def duration(self, days: int) -> str:
        """Words a number of days as days, weeks or months, rounding down."""
        unit, size = ("days", 1) if days < 14 else ("weeks", 7) if days < 90 else ("months", 30)
        return self(unit, count=days // size)

    def roughly(self, days: int) -> str:
        """Words a number of days as "about" so many of the largest unit that fits twice."""
        sizes = {"years": 365.25, "months": 30.44, "weeks": 7}
        unit = next((unit for unit, size in sizes.items() if days >= 2 * size), "days")
        return self("about", span=self(unit, count=round(days / sizes.get(unit, 1))))

    def listed(self, items: Iterable[str], joiner: str = "and") -> str:
        """Joins the items with commas, and with the `joiner` line before the last: "a, b and c"."""
        *first, last = list(items) or [""]
        return self(joiner).join(filter(None, [self("comma").join(first), last]))


def voice_for(text: str) -> Voice:
    """Gives the voice for the language that the text is written in."""
    return voice(language_of(text).code)


@cache
def voice(code: str = DEFAULT) -> Voice:
    """Loads a language's reply lines. English fills in any that it lacks.

    Each language has a folder, with a file for each part of the product.
    """
    folders = [DATA / "replies" / one for one in (DEFAULT, code)]
    files = [file for folder in folders if folder.is_dir() for file in folder.iterdir()]
    return Voice(
        code, {key: line for file in files for key, line in tomllib.loads(file.read_text("utf-8")).items()}
    )


def clipped(text: str, limit: int) -> str:
    """Puts the text on one line of at most `limit` characters, ending in "…" if it was cut."""
    line = " ".join(text.split())
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"
