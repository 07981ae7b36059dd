"""What is stale, disputed, unclear or missing. All of it is computed, and none is left to a model."""

from collections.abc import Sequence
from itertools import combinations

from core.answer.answer import Answer
from core.answer.inquiry import Inquiry
from core.answer.misspellings import nearest_names
from core.answer.statements import statements_of
from core.language.voice import Voice, clipped
from core.memory.records import Fact, Page
from core.memory.repository import Memory
from core.replies import Gap, Intent

STALE_DAYS = 30
OPTIONS = 5  # namesakes that a question offers


def disagreements(inquiry: Inquiry, facts: Sequence[Fact]) -> list[Gap]:
    """Warns of up to two pairs of sentences that clash, unless the later one announces a change."""
    statements = sorted(statements_of(inquiry, facts), key=lambda one: one.fact.said)
    pairs = [(old, new) for old, new in combinations(statements, 2) if old.clashes_with(new)]
    return [
        contradiction(inquiry.voice, old.fact, new.fact) for old, new in pairs if not new.announces_change
    ][:2]


def contradiction(voice: Voice, one: Fact, other: Fact) -> Gap:
    text = voice("disagree_on", one=clipped(one.quote, 110), other=clipped(other.quote, 110))
    return Gap(kind="contradiction", text=text)


def staleness(inquiry: Inquiry, page: Page, facts: Sequence[Fact]) -> list[Gap]:
    """Warns if the newest of the facts on a page is more than STALE_DAYS old."""
    days = (inquiry.today - max(fact.said for fact in facts).date()).days if facts else 0
    text = inquiry.voice("stale", name=page.title, span=inquiry.voice.duration(days))
    return [Gap(kind="stale", text=text)] if days > STALE_DAYS else []


def ambiguity(memory: Memory, voice: Voice, pages: Sequence[Page]) -> Gap:
    """Asks which of several namesakes is meant: "Which Nora do you mean: Nora Quist or Nora Adeyemi?"."""
    common = [word for word in pages[0].title.split() if all(word in page.title.split() for page in pages)]
    options = voice.listed((told_apart(memory, page, pages) for page in pages[-OPTIONS:]), "or")
    return Gap(kind="ambiguous", text=voice("which", name=" ".join(common) or voice("one"), options=options))


def told_apart(memory: Memory, page: Page, among: Sequence[Page]) -> str:
    """Gives a page's title, with a hint if a namesake has it too: their job, or what was last said."""
    if sum(other.title == page.title for other in among) == 1:
        return page.title
    facts = memory.timeline(page, 10)
    employers = memory.pages(fact.object for fact in facts if fact.predicate == "works_at").values()
    hints = [*(one.title for one in employers), *(fact.value for fact in facts if fact.predicate == "is")]
    return f"{page.title} ({clipped([*hints, *(fact.quote for fact in facts), page.slug][0], 50)})"


def missing(text: str, intent: Intent = "ask", about: Sequence[Page] = (), lead: str = "") -> Answer:
    """Makes an answer that only says what is missing."""
    gaps = [Gap(kind="missing", text=text)]
    return Answer(intent, [(f"{lead} {text}".strip(),)], gaps=gaps, about=[page.id for page in about])


def dont_know(inquiry: Inquiry, intent: Intent = "ask") -> Answer:
    """Makes the "I don't know" answer, with the reason and any similar names that the brain has."""
    voice = inquiry.voice
    if strangers := [name.text for name in inquiry.unknown if name.guess in ("person", "company")]:
        why = voice("no_page", name=voice.listed(strangers[:3], "or"))
    else:
        why = voice("no_detail", name=inquiry.pages[0].title) if inquiry.pages else voice("no_note")
    if near := nearest_names(inquiry)[:OPTIONS]:
        why += voice("space") + voice("nearest_name", name=voice.listed((one.title for one in near), "or"))
    return missing(why, intent, inquiry.pages[:1], lead=voice("unknown"))
