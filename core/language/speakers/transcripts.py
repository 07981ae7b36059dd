"""Who speaks each sentence of a transcript, and to whom."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from core.language.grammar.lexer import Setting
from core.language.names.handles import handle
from core.language.speakers.quotations import is_quoted
from core.language.speakers.turns import (
    OWNER,
    before_colons,
    is_numbered,
    is_unnamed,
    speakers_in,
    turn_at,
    turns,
)
from core.language.text.letters import letter_in
from core.language.words.units import Name, Word, phrases, word_at

if TYPE_CHECKING:
    from core.language.grammar.parser import Sentence


_BULLETS = " -*>#"


class Utterance(NamedTuple):
    """Who says a sentence, to whom, and the words that they say."""

    speaker: Name
    audience: list[Name]  # empty outside a dialogue
    body: list[Word]  # without a label


class _Label(NamedTuple):
    sentence: "Sentence"  # in which it begins
    words: list[Word]  # without a time or a bracket
    end: int
    written: str = ""
    speaker: str = ""  # as a turn has it
    opens_a_turn: bool = False

    @property
    def name(self) -> Name | None:
        name = next((word.name for word in self.words if word.name and word.name.may_be("person")), None)
        # After a time stamp, the capital of "Caller" passes for a name's.
        is_a_word = name and name.is_plain_words and " " not in name.handle
        return None if is_a_word or is_unnamed(self.speaker) else name

    @property
    def is_an_item(self) -> bool:
        return bool(self.sentence.lead.strip("# "))

    @property
    def is_only_a_name(self) -> bool:
        words = [word for word in self.words if word.tag == "name" or word.norm[0].isalpha()]
        return len(words) == 1 and bool(self.name)


def spoken(text: str, sentences: Sequence["Sentence"], setting: Setting) -> Iterator[Utterance]:
    """Yields who says each sentence, and to whom. Whatever is in nobody's turn is the author's."""
    author, found = setting.speaker, {one.sentence: one for one in _labels(text, sentences)}
    if (mail := letter_in(text)) and mail.sender:  # "Cc:" and a signature's "Mobile:" are nobody
        found = {sentence: one for sentence, one in found.items() if mail.tells(sentence.span)}
    is_a_dialogue = speakers_in(text).are_sure or (
        len(found) > 1 and any(one.is_question or one.says("listener") for one in sentences)
    )
    openings = _speakers(list(found.values()), sentences, setting, is_a_dialogue)
    present = list(dict.fromkeys(openings.values())) if is_a_dialogue else []
    speaker, audience, is_an_item, label_end = author, list(setting.audience), False, 0
    for sentence in sentences:
        body, label = sentence.words, sentence.label
        if sentence in openings:
            speaker, is_an_item = openings[sentence], found[sentence].is_an_item
            audience, label_end = [name for name in present if name is not speaker], found[sentence].end
        if sentence.span.start < label_end:
            body = [word for word in body if word.span.start >= label_end]
        elif len(label) == 1 and not label[0].name:
            body = body[2:]
        if is_an_item and sentence not in openings and not sentence.lead.strip(_BULLETS):
            speaker, audience = author, []  # a turn in a list ends with its line
        if speakers_in(text).are_sure and not turn_at(turns(text), sentence.span.start).speaker:
            speaker, audience = author, list(setting.audience)
        if called := _called(body, set(present) - {speaker}):
            audience, body = called.refers, _without_closing(called, body)
        yield Utterance(speaker, audience, body)


def _called(body: Sequence[Word], others: Collection[Name]) -> Word | None:
    """Finds the name of somebody addressed directly: "Ana, can you?", "thanks Ana", "on Friday, Ana"."""
    for i, word in enumerate(body):
        is_set_off = not i or body[i - 1].norm == "," or body[i - 1].has("small_talk", "thanks")
        if word.name in others and is_set_off and word_at(body, i + 1).tag == "mark":
            return word
    return None


def _without_closing(name: Word, body: list[Word]) -> list[Word]:
    """Drops the addressed name from the end of a sentence, since it is no part of the deed.

    An example is "I'll send it by Friday, Ana".
    """
    at = body.index(name)
    is_last = all(word.tag == "mark" for word in body[at + 1 :])
    return body[: at - 1] + body[at + 1 :] if is_last and word_at(body, at - 1).norm == "," else body


def _speakers(
    found: Sequence[_Label], sentences: Sequence["Sentence"], setting: Setting, is_a_dialogue: bool
) -> dict["Sentence", Name]:
    """Maps the first sentence of each turn to its speaker."""
    # Headings such as "Plan:" and "Result:" recur in a diary too, but ask each other nothing.
    speakers = _in_dialogue(found, sentences) if is_a_dialogue or setting.cast else {}
    me = setting.owner if setting.cast else setting.speaker  # a chat's author is only its first sender
    own = {one.sentence: me for one in found if one.speaker == OWNER}
    speakers |= _taking_turns(found, sentences, {*speakers.values(), *own.values()})
    speakers |= _of_the_cast(found, setting)
    return speakers | own if speakers else {}


def _of_the_cast(found: Sequence[_Label], setting: Setting) -> dict["Sentence", Name]:
    """Finds the turns whose label is in the known cast, and takes each such label for a person.

    An app's sender is somebody, however little "Flat 4B" looks like a name.
    """
    names, speakers = {setting.speaker.handle: setting.speaker, setting.owner.handle: setting.owner}, {}
    for one in found if setting.cast else ():
        if (key := handle(one.written)) in setting.cast and not one.is_an_item:
            as_read = (word.name for word in one.words if word.name and word.name.handle == key)
            name = speakers[one.sentence] = names.setdefault(key, next(as_read, Name(one.written, key)))
            name.kind = "person"
    return speakers


def _labels(text: str, sentences: Sequence["Sentence"]) -> Iterator[_Label]:
    of_turns = speakers_in(text)
    opening = set(of_turns.labels)
    written = sorted({one.span.start: one for one in [*before_colons(text), *opening]}.values())
    previous = None
    for sentence in sentences:
        place = bisect_right(written, sentence.span.start, key=lambda one: one.span.start)
        label = written[place - 1] if place else None
        if label and sentence.span.start < label.span.end:
            if label is not previous:  # one may run over a full stop, or over two lines
                words = [word for word in sentence.words if word.span.overlaps(label.name)]
                yield _Label(
                    sentence, words, label.span.end, label.name.of(text), label.speaker, label in opening
                )
            previous = label
        elif len(sentence.label) == 1 and not sentence.lead and not of_turns.are_sure:
            yield _Label(sentence, sentence.words[:1], sentence.words[1].span.end)  # a long name, or a link


def _in_dialogue(found: Sequence[_Label], sentences: Sequence["Sentence"]) -> dict["Sentence", Name]:
    """Gives each turn of a dialogue its speaker, but for the owner's turns.

    A label that looks like a word is a name if the others use it as one. Otherwise its "I" is nobody
    known.
    """
    in_labels = {word for one in found for word in one.words}
    spoken_of = {
        word.name.handle: word.name
        for sentence in sentences
        for i, word in enumerate(sentence.words)
        if word.name and not word.name.weak and word.name.may_be("person")
        if word not in in_labels and not word_at(sentence.words, i - 1).has("determiner", "possessive")
    }
    recurring = [one for one in found if one.opens_a_turn and one.speaker != OWNER]
    unknown = {one.speaker: Name(one.speaker, "", weak=True) for one in recurring}  # no handle, so no page
    speakers, introduced = {}, _introduced([one for one in found if one.opens_a_turn], sentences)
    for one in recurring:
        if name := one.name or spoken_of.get(one.speaker) or introduced.get(one.speaker):
            name.kind = "person"
        speakers[one.sentence] = name or unknown[one.speaker]
    return speakers


def _introduced(labels: Sequence[_Label], sentences: Sequence["Sentence"]) -> dict[str, Name]:
    """Maps numbered speakers to the names that they give, as in "I'm Ana Ruiz".

    One number with two names is two voices, and so gets neither.
    """
    numbered = {one.sentence: one.speaker for one in labels if is_numbered(one.speaker)}
    openings, speaker, names = {one.sentence for one in labels}, "", defaultdict[str, set[Name]](set)
    for sentence in sentences if numbered else ():
        speaker = numbered.get(sentence, "") if sentence in openings else speaker
        for cue in phrases(sentence.language, sentence.words, "i_am", "own_name") if speaker else ():
            word, after = (word_at(sentence.words, cue.stop + n) for n in (0, 1))
            is_own = not (after.has("genitive") or is_quoted(sentence.source, word.span.start))
            if word.name and word.name.seems("person") and is_own and not sentence.is_question:
                names[speaker].add(word.name)
    return {speaker: found.pop() for speaker, found in names.items() if len(found) == 1}


def _taking_turns(
    found: Sequence[_Label], sentences: Sequence["Sentence"], others: set[Name]
) -> dict["Sentence", Name]:
    """Takes the names that label lines for speakers, if one recurs or somebody says "I".

    A name after a bullet is skipped, since it more often says whom the line is about.
    """
    names = {
        one.sentence: one.name for one in found if one.name and one.is_only_a_name and not one.is_an_item
    }
    speakers = set(names.values())
    in_first_person = (word.has("speaker") for sentence in sentences for word in sentence.words)
    if len(speakers | others) < 2 or not (len(names) > len(speakers) or any(in_first_person)):
        return {}
    for name in speakers:
        name.kind = "person"
    return names
