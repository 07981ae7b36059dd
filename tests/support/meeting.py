"""One meeting's records, and what an import made of them."""

from core.memory.records import Source
from core.values import Span
from tests.support.files import calendar, captions

TEAM = ["Mia Torres", "Noah Berg", "Olga Petrov"]
EVENT = """UID:one
SUMMARY:Pricing review
DTSTART;TZID=Europe/Berlin:20260304T160000
DTEND;TZID=Europe/Berlin:20260304T170000
ORGANIZER;CN=Sam Carter:mailto:sam@home.test
ATTENDEE;CN="Torres, Mia":mailto:mia@helix.test
ATTENDEE;CN=Noah Berg:mailto:noah@helix.test
ATTENDEE:mailto:olga.petrov@helix.test
ATTENDEE;CN=Ivo Brandt;PARTSTAT=DECLINED:mailto:ivo@helix.test
ATTENDEE;CN=Room Four;CUTYPE=ROOM:mailto:four@helix.test"""
RECORDS = {
    "invite.ics": calendar(EVENT),
    "GMT20260304-150212_Recording.transcript.vtt": captions(
        "Mia Torres: The quota is fine.", "Noah Berg: Agreed.", "Olga Petrov: Good.", "Mia Torres: Done."
    ),
    "2026-03-04 Pricing review.md": (
        "Attendees: Mia Torres, Noah Berg, Olga Petrov\n\nAction items\n- Noah Berg to send the quote"
    ),
}


def people(bot):
    return [title for title in bot.titles("person") if title != "Sam Carter"]


def relations(bot, predicate):
    facts = [fact for fact in bot.facts() if fact.predicate == predicate]
    pages = bot.brain.memory.pages(id for fact in facts for id in (fact.subject, fact.object))
    return sorted((pages[fact.subject].title, pages[fact.object].title) for fact in facts)


def where(bot, words):
    [source] = [one for one in bot.brain.memory.every(Source) if words in one.text]
    start = source.text.index(words)
    return source.where(Span(start, start + len(words)))
