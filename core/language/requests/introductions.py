"""The names that a message gives its own speaker: "my name is Ana Ruiz", "call me Ana"."""

from collections.abc import Iterator
from dataclasses import dataclass

from core.language.requests.segments import Phrasing
from core.language.words.dictionary import is_ordinary, surnames
from core.language.words.lexicon import WordClasses
from core.language.words.shapes import Shapes
from core.language.words.tokens import is_han
from core.values import Span

LONGEST_MESSAGE = 200  # characters; a longer one, or one of several lines, may be somebody's pasted letter
LONGEST_NAME, LONGEST_IN_HAN = 5, 4  # tokens
_CUES: WordClasses = ("own_name", "own_nickname", "i_am")
_NO_NAME: WordClasses = ("grammar_words", "weekday", "named_day", "named_time", "time_word", "jargon")


@dataclass(frozen=True, slots=True)
class OwnName:
    text: str
    is_nickname: bool


def own_names(text: str) -> list[OwnName]:
    """Finds the names that the speaker gives themselves in a short message.

    Only an introduction that opens the message counts, so "he said: my name is Tom" gives none.
    """
    text = text.strip()
    if len(text) > LONGEST_MESSAGE or "\n" in text or text.startswith(('"', "“", ">", "「")):
        return []
    return list(_Introduction(text).names())


class _Introduction(Phrasing):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.shapes = Shapes(self.tokens, (), self.language, (), (), casual=True)

    def names(self) -> Iterator[OwnName]:
        i = self.skip(0, "filler", "greeting", "second_thought")
        while length := self.at(i, *_CUES):
            cue = next(cue for cue in _CUES if self.at(i, cue) == length)
            start = self.skip(i + length)
            end = self.han_end(start) if is_han(self.norm(start)) else self.spaced_end(start, cue)
            if end == start or self.norm(end) == "?":
                return
            name = Span(self.tokens[start].span.start, self.tokens[end - 1].span.end).of(self.text)
            yield OwnName(name.title() if name.islower() else name, cue == "own_nickname")
            i = self.skip(end, "filler", "conjunction")

    def spaced_end(self, start: int, cue: str) -> int:
        """Gives where a name written with spaces ends, or `start` if no name stands there."""
        at, end = self.shapes, start
        while end - start < LONGEST_NAME and self.is_part(end, start, cue):
            end += 1 + (len(self.norm(end)) == 1 and self.norm(end + 1) == "." and at.capital(end + 2))
        is_mark = not self.norm(end)[:1].isalnum() and not at.has(end, "genitive")
        stops = is_mark or self.at(end, "conjunction", "filler", "from_now_on")
        if cue == "i_am":  # "I'm Ana", but not "I'm Polish" or "I'm frank"
            is_plain_word = is_ordinary(self.norm(start)) and not (end > start + 1 and at.capital(start))
            stops = stops and at.given(start) and not is_plain_word
        return end if stops else start

    def is_part(self, i: int, start: int, cue: str) -> bool:
        at = self.shapes
        if not at.usable(i):
            return False
        if i > start and (at.has(i, "particle") or (len(at.norm(i)) == 1 and at.norm(i + 1) == ".")):
            return True
        is_listed = at.given(i) or (i > start and at.norm(i) in surnames())
        if at.has(i, *_NO_NAME):
            return is_listed and at.capital(i)
        # In lower case "call me crazy" and "my name is misspelt" have to be told from a name.
        is_word = at.has(i, "month") or is_ordinary(at.norm(i))
        return is_listed or (at.capital(i) and not at.has(i, "month")) or (not is_word and cue == "own_name")

    def han_end(self, start: int) -> int:
        """Gives where a Chinese name ends, or `start` if no name stands there.

        It must open with a surname or 小 and have no verb after it: 我叫王芳, but not 我叫王芳来 or 我叫外卖.
        """
        end = start
        while is_han(self.norm(end)) and not self.at(end, "particle_word", "from_now_on"):
            end += 1
        lead = self.at(start, "surname", "familiar")
        says_more = any(self.at(i, "genitive", "stative", "deliver", "wh") for i in range(start + lead, end))
        fits = lead and lead < end - start <= min(lead + 2, LONGEST_IN_HAN) and not says_more
        is_asking = self.at(end, "question_particle")
        return end if fits and not is_asking else start
