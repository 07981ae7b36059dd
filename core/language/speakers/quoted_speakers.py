"""Whose words a quotation gives, and to whom they were said."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import takewhile
from typing import TYPE_CHECKING, NamedTuple

from core.language.grammar.english_clauses import english_clauses
from core.language.grammar.pronouns import Topic
from core.language.speakers.quotations import is_a_verb_of_saying, quotation_at, quotations
from core.language.speakers.turns import speaker_words
from core.language.words.tokens import is_han
from core.language.words.units import Name, Word, word_at
from core.values import Span

if TYPE_CHECKING:
    from core.language.grammar.parser import Sentence

LONGEST_LEAD = 40  # words


class Voice(NamedTuple):
    """Who said a quotation, and to whom if that is known."""

    speaker: Name
    listener: Name | None = None


class Quoting:
    """Works out who says each quotation in one text.

    Give it the sentences in order, once their pronouns are resolved.
    """

    def __init__(self, text: str, sentences: Sequence["Sentence"]) -> None:
        self.text, self.spans = text, quotations(text)
        self.words = [word for sentence in sentences for word in sentence.words] if self.spans else []
        self.voices: dict[Span, Voice] = {}
        self._previous: list[Word] = []

    def attribute(self, sentence: "Sentence", body: Sequence[Word]) -> dict[Word, Name]:
        """Gives each quoted "I" and "you" its meaning. Returns who said each quoted word."""
        said: dict[Word, Voice] = {}
        for i, word in enumerate(body if self.spans else ()):
            if not (span := quotation_at(self.spans, word.span.start)):
                continue
            if span not in self.voices:
                self.voices[span] = self._voice(span, body[:i], sentence.speaker)
            voice = said[word] = self.voices[span]
            if word.has("speaker", "speakers"):
                word.refers = [voice.speaker]
            elif word.has("listener"):
                word.refers = [voice.listener] if voice.listener else []
        if said and all(word in said or word.tag == "mark" for word in body):
            sentence.speaker, listener = next(iter(said.values()))
            sentence.audience = [listener] if listener else []
        self._previous = list(body)
        return {word: voice.speaker for word, voice in said.items()}

    def _voice(self, span: Span, before: Sequence[Word], narrator: Name) -> Voice:
        """Finds who says a quotation, from the words before or after it in its sentence.

        Failing any words before it, a line above that ends in a colon may say.
        """
        lead = [word for word in before if not quotation_at(self.spans, word.span.start)]
        if not lead and word_at(self._previous, len(self._previous) - 1).norm == ":":
            lead = self._previous
        lead = lead[-LONGEST_LEAD:]
        voice = _by_verb(lead, narrator) or _by_sender(lead, narrator) or self._by_tag(span, narrator)
        if voice is None or not voice.speaker.may_be("person", "company"):
            return _nobody()
        return voice

    def _by_tag(self, span: Span, narrator: Name) -> Voice | None:
        """Finds the speaker in a tag after the quotation: '"I quit," Ana said', or 'said Ana'."""
        start = bisect_left(self.words, span.end, key=lambda word: word.span.start)
        after = self.words[start : start + 5]
        after = [word for word in after if "\n" not in self.text[span.end - 1 : word.span.start]]
        has_ended = self.text[span.end - 2] == "."
        tag = list(takewhile(lambda word: word.tag != "mark", after[word_at(after, 0).norm == "," :]))
        first, second, third = (word_at(tag, n) for n in range(3))
        who, verb = (second, first) if is_a_verb_of_saying(first.norm) else (first, second)
        if has_ended or not (who.refers and is_a_verb_of_saying(verb.norm)) or third.has("genitive"):
            return None
        return Voice(who.refers[0], narrator if third.has("speaker", "speakers") else third.name)


def _nobody() -> Voice:
    return Voice(Name("somebody", "", weak=True))  # no handle, so no page


def _by_verb(lead: Sequence[Word], narrator: Name) -> Voice | None:
    """Finds the speaker as the subject of a verb of saying, as in "She told me".

    Its subject spoke, even if that is nobody known.
    """
    if any(is_han(word.norm) and not word.name for word in lead):
        return _by_position(lead)
    clauses = english_clauses(lead, narrator, Topic())
    last = next((one for one in clauses[-1:] if is_a_verb_of_saying(one.verb.norm)), None)
    if last is None:
        return None
    hearer = next(iter(last.objects() or last.objects("to")), None)
    # "Texted Ana" leaves out "I". A bare "said", or "told me", may leave out anybody.
    is_left_open = not last.subject and hearer in (None, narrator)
    if len(last.doers) != 1 or last.passive or is_left_open:
        return _nobody()
    return Voice(last.doers[0], hearer)


def _by_position(lead: Sequence[Word]) -> Voice | None:
    """Finds the speaker and the hearer in Chinese, by word order.

    The speaker comes first, and the hearer on either side of the verb: 王芳对我说, 王芳告诉我.
    """
    words = [word for word in lead if word.tag not in ("mark", "date")]
    if not (any(is_a_verb_of_saying(word.norm) for word in words) and words[0].refers):
        return None
    following = word_at(words, 1)
    if (following.tag == "noun" and not is_a_verb_of_saying(following.norm)) or following.has("genitive"):
        return None
    return Voice(words[0].refers[0], next((word.refers[0] for word in words[1:] if word.refers), None))


def _by_sender(lead: Sequence[Word], narrator: Name) -> Voice | None:
    """Finds the speaker in a label: "Message from Ana:", "From Ana:", or only "Ana:"."""
    if word_at(lead, len(lead) - 1).norm != ":":
        return None
    if len(lead) == 2 and lead[0].name and lead[0].name.seems("person"):
        return Voice(lead[0].name)
    for i, word in enumerate(lead):
        if word.has("from") and (not i or lead[i - 1].norm in speaker_words("says_in")):
            name, after = word_at(lead, i + 1).name, word_at(lead, i + 2)
            return Voice(name, narrator) if name and not after.has("genitive", "and") else None
    return None
