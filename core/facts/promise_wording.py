"""What was promised, worded for whoever reads it. The stored words stay as they were said.

Whose "I" they have is told from the source's author and layout, since a list can't afford to parse each.
"""

from collections.abc import Sequence
from typing import NamedTuple

from core.folding import words
from core.language.grammar.retelling import Person, pronouns_in, retold
from core.language.speakers import turns
from core.language.speakers.quotations import quotations
from core.language.text.letters import letter_in
from core.language.words.lexicon import language_of
from core.language.words.tokens import is_han
from core.memory.records import OWNER, Fact, Page, Source
from core.memory.repository import Memory
from core.values import Span


class Speech(NamedTuple):
    """Who said a promise's words."""

    speaker: Page | str  # a party or the reader, or else a name; empty if nothing shows who
    is_spoken: bool = False  # in a conversation or a quotation, and so not to the brain's owner as such
    has_a_listener: bool = True  # the "you" of a note to the bot is nobody


def worded_for(memory: Memory, promise: Fact, debtor: Page, creditor: Page | None, me: str) -> str:
    """Gives the promise's words with each "me" and "you" as the reader with the page `me` should see it."""
    pronouns = pronouns_in(promise.value, promise.quote)
    if not (pronouns and (source := memory.get(Source, promise.source))):
        return promise.value
    parties = [page for page in (debtor, creditor) if page]
    speech = _speech(source, promise, debtor, [*parties, *memory.pages([me]).values()])

    def person(who: Page | str | None) -> Person | None:
        if not isinstance(who, Page):
            return Person(who, "other") if who else None
        return Person(who.title, "reader" if me in who.ids else "debtor" if who == debtor else "other")

    listener = _listener(speech, promise, debtor, creditor, me)
    return retold(promise.value, pronouns, person(speech.speaker), person(listener))


def _speech(source: Source, promise: Fact, debtor: Page, pages: Sequence[Page]) -> Speech:
    text, sentence = source.visible, promise.span
    start = max(text.find(promise.value.split()[0], *sentence), sentence.start)
    if quoted := next((one for one in quotations(text) if one.start <= start < one.end), None):
        is_own = _is_undertaken(Span(max(quoted.start, sentence.start), sentence.end).of(text))
        return Speech(debtor if is_own else "", is_spoken=True)
    letter = letter_in(text)
    if not (letter and letter.sender):
        if label := turns.turn_at(turns.turns(text), start).speaker:
            return Speech(_called(label, pages, label.title()), is_spoken=True)
        line = text[text.rfind("\n", 0, start) + 1 : sentence.end]
        for one in turns.before_colons(line):  # "Dana: ..." may quote her, or only be about her
            if _called(one.speaker, pages):
                return Speech(debtor if _is_undertaken(line[one.span.end :]) else "", is_spoken=True)
    author = source.author or (letter.sender if letter else "")
    if author or source.kind == "forward":
        return Speech(_called(" ".join(words(author)), pages, author))
    return Speech(_called(turns.OWNER, pages), has_a_listener=source.form == "mail")


def _is_undertaken(said: str) -> bool:
    """Whether the words open as "I'll ..." does, so that whoever said them is the one who owes."""
    language = language_of(said)
    tokens = [one for one in language.tokens(said) if one.norm.isalnum()]
    commits = is_han(said) or language.at(tokens, 1, "future", "obligation", "commit", "owe")
    return bool(language.at(tokens, 0, "speaker", "speakers") and commits)


def _called(label: str, pages: Sequence[Page], otherwise: str = "") -> Page | str:
    """Finds the page that a speaker's folded label means. A full name comes before a first name."""
    if label in (turns.OWNER, turns.BOT):
        return next((page for page in pages if label == turns.OWNER and OWNER in page.ids), "")
    in_full = (page for page in pages if label == " ".join(words(page.title)))
    in_short = (page for page in pages if label in turns.labels_for(page.title, *page.aliases))
    return next(in_full, None) or next(in_short, otherwise)


def _listener(speech: Speech, promise: Fact, debtor: Page, creditor: Page | None, me: str) -> Page | None:
    """Finds whom one party's "you" means: the other party, unless that one is spoken of by name.

    The "you" of somebody else's mail or forward is the reader already.
    """
    speaker = speech.speaker
    if not (isinstance(speaker, Page) and speech.has_a_listener and (speech.is_spoken or me in speaker.ids)):
        return None
    other, said = (creditor, promise.value) if speaker == debtor else (debtor, promise.quote)
    is_named = other and f" {' '.join(words(other.title)[:1])} " in f" {' '.join(words(said))} "
    return other if speaker in (debtor, creditor) and not is_named else None
