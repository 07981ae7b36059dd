"""Where each record lives, and the pointer items that lead to it.

A pointer's key ends in its record's id and is worked out from the record alone. A change writes the
difference between the old and the new pointers in the record's own commit, so none can dangle.
"""

import re
from datetime import UTC, date, datetime

from core.memory.records import (
    PROMISE,
    Fact,
    Finding,
    Page,
    Record,
    Repair,
    Source,
    Stamped,
    Summary,
    derived_id,
)
from core.ports.storage import Json

FORMAT = "format"
OPEN_PROMISES = "open/"
ERASABLE = "erasable/"
UNCLEAR = "unclear/"
CLOCK = "clock"
CHANGED = "changed/"
DUE = "due/"
DEADLINES = "deadline/"
REPEATING = "repeating/"
EXPIRING = "expiring/"
GUARDED = "guarded/"
PRIVATE_UPDATES = "private-updates/"
AWAITED = "awaited/"
HELD = "held/"
LASTING = "lasting/"
UNSETTLED = "unsettled/"

STEMS = 12  # of one promise
POINTERS = 96  # of one fact, which leaves room in its commit for itself, its stamps and the clock
# A number, a word's first three letters, or a Chinese character. No stemmer's upgrade can change these.
_STEM = re.compile(r"(\d+)|([^\W\d_\u3400-\u9fff]{3})[^\W\d_\u3400-\u9fff]*|([\u3400-\u9fff])")


def records(kind: type[Record]) -> str:
    return f"{kind.__name__.lower()}/"


def record(kind: type[Record], id: str) -> str:
    return records(kind) + id


def id_in(pointer: str) -> str:
    return pointer.rpartition("/")[2]


def slug(slug: str) -> str:
    return f"slug/{slug}"


def handle(handle: str) -> str:
    """The key of the item that lists all the pages with a name.

    With one item for each name, one request looks up every name in a message.
    """
    return f"name/{handle}"


def listed(type: str = "") -> str:
    return f"listed/{type}/" if type else "listed/"


def tagged(tag: str) -> str:
    return f"tagged/{tag}/"


def addressed(address: str) -> str:
    return f"address/{address}/"


def giving(address: str) -> str:
    """Leads to the facts whose sentences give a phone number or an email address."""
    return f"giving/{address}/"


def lasting(last_day: date) -> str:
    """Leads to the events that end on that day, and began on an earlier one."""
    return f"{LASTING}{last_day.isoformat()}/"


def recurring(month: int) -> str:
    """Leads to the series that only fall in that month, or for 0 to the others, by their last day."""
    return f"recurring/{month:02}/"


def held(day: date) -> str:
    """Leads to the pages of the meetings held that day."""
    return f"{HELD}{day.isoformat()}/"


def read_from(origin: str) -> str:
    """Leads to the current source that was read from a file's location."""
    return f"origin/{origin}/"


def sources_of(page: str) -> str:
    return f"sources/{page}/"


def facts_of(source: str) -> str:
    return f"facts/{source}/"


def timeline(page: str) -> str:
    return f"timeline/{page}/"


def loose(handle: str) -> str:
    """Leads to the facts that used a name before it had a page."""
    return f"loose/{handle}/"


def outgoing(page: str, predicate: str = "") -> str:
    return f"out/{page}/{predicate}/" if predicate else f"out/{page}/"


def incoming(page: str, predicate: str = "") -> str:
    return f"in/{page}/{predicate}/" if predicate else f"in/{page}/"


def open_with(page: str) -> str:
    """Leads to the open promises that involve a page."""
    return f"open-with/{page}/"


def due(day: date) -> str:
    """Leads to the promises due that day or made then with no date, and to updates dated then."""
    return f"{DUE}{day.isoformat()}/"


def deadline(day: date) -> str:
    """Leads to the open promises due that day. Those that were moved are filed under `date.min`."""
    return f"{DEADLINES}{day.isoformat()}/"


def open_worded(text: str) -> list[str]:
    """Leads to the open promises that share a word with the text. Numbers come first, then long words."""
    found = sorted(_STEM.finditer(text.casefold()), key=lambda word: (not word[1], -len(word[0])))
    stems = dict.fromkeys(word[1] or word[2] or word[3] for word in found)
    return [f"open-worded/{derived_id(stem)[:8]}/" for stem in stems]


def updates_of(promise: str) -> str:
    return f"updates/{promise}/"


def days(day: date | None = None) -> str:
    return f"day/{day.isoformat()}/" if day else "day/"


def hidden_by(repair: str, kind: type[Record]) -> str:
    return f"hidden/{repair}/{records(kind)}"


def guarded(page: str) -> str:
    """Leads to the private facts and sources that touch a page."""
    return f"{GUARDED}{page}/"


def guarding(page: str, kind: type[Record]) -> str:
    """Leads to the private records of one kind that touch a page."""
    return guarded(page) + records(kind)


def guards_a_source(pointer: str) -> bool:
    return f"/{records(Source)}" in pointer


def occasion(day: str) -> str:
    """Leads to the summaries with something to bring up on a day, such as a birthday."""
    return f"occasion/{day}/"


def expiring(moment: datetime) -> str:
    return f"{EXPIRING}{_instant(moment)}/"


def changed(kind: type[Record], stamp: int | None = None) -> str:
    """Leads to the records of a kind in the order of their last change, or to those with one stamp."""
    return CHANGED + records(kind) + ("" if stamp is None else f"{stamp:015}/")


def change_of(record: Stamped) -> str:
    """The key of a record's place on the list of changes. The facts of one sentence sort together."""
    sentence = f"{record.source}-{record.span.start:09}/" if isinstance(record, Fact) else ""
    return changed(type(record), record.stamp) + sentence + record.id


def pointers(of: Record) -> dict[str, Json]:
    """Gives the pointer items that should lead to a record, by key."""
    match of:
        case Page():
            return _page_pointers(of)
        case Source():
            prefixes = _source_prefixes(of)
        case Fact():
            prefixes = _fact_prefixes(of) | _guards(of)
            prefixes |= set(_promise_prefixes(of)[: POINTERS - len(prefixes)])
        case Repair() if of.state in ("done", "undoing") and of.hides:
            prefixes = {f"{ERASABLE}{_instant(of.at)}/"}
        case Summary():
            prefixes = set(map(occasion, of.occasions))
        case Finding() if not of.settled:
            prefixes = {f"{UNSETTLED}{_instant(of.at)}/"}
        case _:
            prefixes = set()
    return {prefix + of.id: {} for prefix in prefixes}


def _page_pointers(page: Page) -> dict[str, Json]:
    if page.hidden_by:
        return {hidden_by(page.hidden_by, Page) + page.id: {}}
    # An address outlasts a merge, and then leads through the redirect.
    addresses: dict[str, Json] = {addressed(address) + page.id: {} for address in page.addresses}
    if page.merged_into:
        return addresses
    entry = {"slug": page.slug, "title": page.title, "type": page.type}
    return {
        listed(page.type) + page.id: entry,
        **addresses,
        **({held(page.held) + page.id: {}} if page.held else {}),
        **{tagged(tag) + page.id: {} for tag in (*page.tags, *page.topics)},
    }


def _source_prefixes(source: Source) -> set[str]:
    prefixes = {hidden_by(hidden.repair, Source) for hidden in source.hidden}
    prefixes.add(f"{sources_of(source.page)}{_instant(source.learned)}/")
    if source.origin and not source.replaced_by:
        prefixes.add(read_from(source.origin))
    if source.private:
        prefixes.add(guarding(source.page, Source))
    if source.expires and source.live:
        prefixes.add(expiring(source.expires))
    if source.ends and not source.replaced_by and source.ends.date() > source.said.date():
        prefixes.add(lasting(source.ends.date()))
    if source.series and source.live and not source.cancelled:
        prefixes.add(f"{recurring(source.series.month)}{source.series.last.isoformat()}/")
    if source.awaited and not source.replaced_by:
        prefixes.add(f"{AWAITED}{_instant(source.said)}/")
    return prefixes


def _fact_prefixes(fact: Fact) -> set[str]:
    prefixes = {facts_of(fact.source)}
    if fact.hidden_by:
        return prefixes | {hidden_by(fact.hidden_by, Fact)}
    order = f"{fact.day.isoformat()}/{_instant(fact.said)}/"
    in_time = f"{date.min}/{_instant(fact.said)}/" if fact.is_undated else order
    prefixes |= {timeline(page) + in_time for page in fact.about}
    prefixes |= {loose(handle) for handle in fact.loose} | set(map(giving, fact.addresses))
    if fact.origin == "said" and not fact.is_undated:
        prefixes.add(f"{days(fact.day)}{_instant(fact.said)}/")
    if fact.candidates:
        prefixes.add(UNCLEAR + order)
    if fact.target:
        prefixes.add(updates_of(fact.target) + order)
    elif fact.predicate == PROMISE and not fact.settled:
        prefixes.add(OPEN_PROMISES + order)
        prefixes |= {open_with(page) + order for page in (fact.subject, fact.object, *fact.about) if page}
    if (fact.predicate == PROMISE and not fact.settled) or (fact.target and fact.when):
        prefixes.add(due(fact.when.last if fact.when else fact.said.date()))
    if fact.predicate and fact.subject:
        prefixes.add(outgoing(fact.subject, fact.predicate) + order)
    if fact.predicate and fact.object:
        prefixes.add(incoming(fact.object, fact.predicate) + order)
    return prefixes


def _promise_prefixes(fact: Fact) -> list[str]:
    """Gives the prefixes that find an open promise by its deadline and by its words.

    A promise that was moved has its date in another fact, so it is filed before every date.
    """
    if fact.predicate != PROMISE or fact.settled or fact.hidden_by or fact.target:
        return []
    due = date.min if fact.updated else fact.when and fact.when.last
    return [
        *([REPEATING] if fact.repeats else [deadline(due)] if due else []),
        *open_worded(fact.value)[:STEMS],
    ]


def _guards(fact: Fact) -> set[str]:
    if fact.visibility == "world":
        return set()
    prefixes = {guarding(page, Fact) for page in (*fact.about, fact.subject, fact.object) if page}
    return prefixes | ({PRIVATE_UPDATES} if fact.target else set())


def _instant(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="microseconds")[:26]
