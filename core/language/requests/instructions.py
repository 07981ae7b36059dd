"""Messages about the bot itself: what it sends, when and where, and how it is doing.

Each must consist of nothing else, so that "stop the reminders going to Ana's old address" stays a note.
"""

from datetime import date, time
from typing import Literal

from core.language.dates.clock import clock_times
from core.language.requests.list_edits import list_edits
from core.language.requests.segments import Phrasing
from core.language.words.dictionary import lemmas
from core.language.words.lexicon import WordClasses

Listing = Literal["show_people", "show_companies", "show_notes", "show_name", "show_self"]
Showing = Listing | Literal["status", "show_digest", "show_weekly", "show_questions", "site", "export"]
Instructing = Showing | Literal["switch", "digest_time", "zone", "home", "did_it", "edit_list"]

LONGEST_ZONE = 6  # tokens
_SHOWN: tuple[Showing, ...] = (
    "show_weekly",
    "show_digest",
    "show_questions",
    "status",
    "show_people",
    "show_companies",
    "show_notes",
    "show_name",
    "show_self",
    "site",
    "export",
)
_POLITE: WordClasses = ("filler", "thanks")
_SWITCHING: WordClasses = ("switch", "switch_on", "switch_off", "switch_talk", "and", *_POLITE)


def instruction_in(said: Phrasing) -> Instructing | None:
    """Gives the kind of instruction to the bot that the message is, or None if it is none."""
    for kind in _SHOWN:
        if said.says(kind) and said.only_left(0, kind, "showing", *_POLITE):
            return kind
    if said.says("did_it") and said.only_left(0, "did_it", "yes", *_POLITE):
        return "did_it"
    if list_edits(said.text, date(2000, 1, 1)):  # any day will do to tell its shape
        return "edit_list"
    if zone_named(said):
        return "zone"
    if not said.says("switch"):
        return None
    listens = switches(said) == ["listening"]
    if (
        said.says("home")
        and said.only_left(0, "home", *_SWITCHING)
        and not said.says("switch_off")
        and not listens
    ):
        return "home"
    if said.says("switch_on", "switch_off") and said.only_left(0, "home", *_SWITCHING):
        return "switch"
    return "digest_time" if switches(said) == ["digest"] and time_named(said) else None


def ticks_off(said: Phrasing) -> bool:
    """Whether the message marks a task as done: "tick off the rent", "mark the rent as done".

    "Check the oven is off" and "Mark got it done" don't.
    """
    verb = said.start
    if not said.at(verb, "ticks"):
        return False
    if (after := said.norm(verb + 1)) == "off":
        return True
    ends = (i for i in range(verb + 2, len(said.tokens)) if said.only_left(i, "ticked", "filler"))
    end = next((i for i in ends if said.at(i, "ticked")), None)
    if end is None or said.at(end - 1, "be") or said.at(verb + 1, "modal", "genitive"):
        return False
    # In "mark bins done" a verb would have no object, so the word is a noun.
    is_the_thing = end == verb + 2 and said.norm(end) != "off" and "NOUN" in lemmas(after)
    has_own_verb = lemmas(after).get("VERB", after) != after and not is_the_thing
    return said.norm(verb) != "mark" or said.norm(end) == "as" or not has_own_verb


def edits_list(said: Phrasing) -> bool:
    """Whether the message adds a task to the list or ticks one off."""
    return ticks_off(said) or bool(said.at(said.start, "adds") and said.says("onto_list"))


def switches(said: Phrasing) -> list[str]:
    """Gives the names of the on-or-off settings that the message mentions, such as "digest"."""
    found, i = [], 0
    while i < len(said.tokens):
        length, name = said.language.value(said.tokens, i, "switch")
        found += [name] if length else []
        i += length or 1
    return list(dict.fromkeys(found))


def time_named(said: Phrasing) -> time | None:
    """Gives the time of day in a message that otherwise only names what is to be sent then."""
    for at, tokens in clock_times(said.tokens, said.language, bare=True, morning=True):
        before = said.skip(0, "moving", *_SWITCHING)
        if before >= tokens.start and said.only_left(tokens.stop, "moving", *_SWITCHING):
            return at
    return None


def zone_named(said: Phrasing) -> str:
    """Gives the words after a phrase such as "my time zone is", or "" if the message sets no zone."""
    i = said.skip(0, "moving", *_POLITE)
    length = said.at(i, "zone")
    fits = length and 0 < len(said.tokens) - i - length <= LONGEST_ZONE and not said.ends_asking
    return said.after(i + length).of(said.text).strip(" .。") if fits else ""
