"""The morning digest with its questions, and the weekly synthesis of what kept coming up."""

from calendar import isleap
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date, datetime, time, timedelta
from functools import partial

from core.answer.answer import as_reply
from core.answer.citations import Citations
from core.answer.graph.connections import Note, bridges, notes_between
from core.answer.inquiry import Inquiry
from core.answer.kinds.history import last_contact
from core.answer.kinds.plans import jotted_plans
from core.answer.kinds.promise_lists import due_by, promise_lines
from core.answer.writers.attribution import undated_title
from core.answer.writers.prose import remarks
from core.capture.meetings.agenda import Event, events_on
from core.capture.spending import spent
from core.memory.heartbeats import pulse
from core.memory.records import Fact, Page
from core.upkeep.notices.notice import Notice, Occasion, question_notice
from core.upkeep.notices.reminders import tasks_on
from core.upkeep.open_questions import Question, pending_questions
from core.upkeep.preferences import digest_time

DAY = timedelta(days=1)
MORNING_WINDOW = timedelta(hours=8)  # for a laptop that wakes late
WAKING = timedelta(minutes=10)  # that laptop's night gets this long to finish first
NUDGES = (0, 1, 3, 7, 14)  # days overdue on which a promise alone is worth a digest
LISTED, QUIET_LISTED = 10, 3

SUNDAY_EVENING = time(18)
WEEKLY_WINDOW = timedelta(days=2)
WEEK, SEASON = timedelta(days=6), timedelta(days=90)
THEME = 3  # notes, of which two are from this week
WEEKLY_LISTED, LINE = 3, 140


def digests(inquiry: Inquiry) -> Iterator[Occasion]:
    """Yields the occasion for today's digest, if it is due now."""
    brain, now = inquiry.brain, inquiry.now
    at = datetime.combine(inquiry.today, digest_time(brain), brain.zone)
    awake, night = pulse(brain.memory, "tick").since or now, pulse(brain.memory, "night").ran
    is_waking = brain.is_owners and now - awake < WAKING and night is not None and now - night > DAY
    if at <= now < at + MORNING_WINDOW and not is_waking:
        yield Occasion(
            f"digest {inquiry.today}",
            partial(morning_digest, inquiry, unprompted=True),
            partial(_questions, inquiry),
        )


def _questions(inquiry: Inquiry) -> Iterator[Occasion]:
    """Yields an occasion for each pending question, so that each is put once.

    Those that go unanswered stay under "questions".
    """
    for question in pending_questions(inquiry.brain, inquiry.voice):
        yield Occasion(f"question {question.id}", partial(question_notice, question))


def morning_digest(inquiry: Inquiry, unprompted: bool = False) -> Notice | None:
    """Writes today's digest, or returns None if there is nothing to say.

    An `unprompted` one that holds only promises is written only on the days in NUDGES.
    """
    brain, voice = inquiry.brain, inquiry.voice
    citations, (tasks, older) = Citations(brain.memory, voice), tasks_on(brain, inquiry.today)
    appointments = _appointments(inquiry, citations)  # first, so that the marks count up
    due = promise_lines(inquiry, citations, tasks, LISTED)
    sections = {
        "digest_meetings": [
            *(_meeting(inquiry, event) for event in events_on(brain, inquiry.today)),
            *appointments,
        ],
        "digest_due": [*due, voice("long_overdue", count=older)] if due and older else due,
        "digest_birthdays": list(_birthdays(inquiry, citations)),
        "digest_quiet": list(_gone_quiet(inquiry, citations)),
        "digest_night": _night(inquiry),
    }
    lines = [line for heading, items in sections.items() if items for line in ("", voice(heading), *items)]
    is_nudged = any(one.due and (inquiry.today - one.due).days in NUDGES for one in tasks)
    has_only_promises = [heading for heading, items in sections.items() if items] == ["digest_due"]
    is_stale_news = has_only_promises and tasks and not is_nudged
    if not lines or (unprompted and is_stale_news):
        return None
    if advice := remarks(inquiry, voice("digest_question"), citations):
        lines += ["", voice("digest_advice"), *advice]
    heading = voice("digest", date=voice.date(inquiry.today))
    answer = citations.answer("digest", [heading, *lines], commitments=[one.commitment for one in tasks])
    return Notice(as_reply(answer), shown=tuple(fact.id for fact in answer.facts))


def days_with_news(inquiry: Inquiry, days: Sequence[date]) -> Iterator[date]:
    """Yields those of the days whose digest may have a promise, a plan or a person to bring up."""
    memory = inquiry.brain.memory
    nudges = {one.due + n * DAY for one in due_by(memory, days[-1]) if one.due for n in NUDGES}
    plans = {plan.day for plan in jotted_plans(inquiry, days[0], days[-1]) if plan.at}
    repeats = [one.repeats for one in memory.repeating() if one.repeats]
    for day in days:
        keys = [day.isoformat(), *_birthday_keys(day), *_birthday_keys(day + DAY)]
        if (
            day in nudges | plans
            or any(one.falls_on(day) for one in repeats)
            or any(map(memory.occasions, keys))
        ):
            yield day


def _meeting(inquiry: Inquiry, event: Event) -> str:
    voice = inquiry.voice
    names = voice.listed(page.title for page in event.attendees[:5] if page.title not in event.page.title)
    when = voice("all_day") if event.all_day else f"{event.start:%H:%M}"
    return f"• {when}  {undated_title(event.page)}{voice('with', names=names) if names else ''}"


def _appointments(inquiry: Inquiry, citations: Citations) -> list[str]:
    """Returns a line for each of today's plans that was told in a message, with a time."""
    timed = [(plan.at, plan.fact) for plan in jotted_plans(inquiry, inquiry.today, inquiry.today) if plan.at]
    return [
        f"• {at:%H:%M}  {citations.quoted(fact)}"
        for at, fact in sorted(timed, key=lambda one: one[0])[:LISTED]
    ]


def _occasions(inquiry: Inquiry, key: str) -> list[tuple[Page, Fact]]:
    """Returns the people to bring up on a day, the most salient first, with the fact that says why."""
    memory = inquiry.brain.memory
    summaries = sorted(memory.occasions(key), key=lambda one: -one.salience)
    pages = memory.pages(one.id for one in summaries)
    facts = memory.get_many(Fact, (one.occasions[key] for one in summaries))
    found = ((pages.get(one.id), facts.get(one.occasions[key])) for one in summaries)
    return list(
        {page.id: (page, fact) for page, fact in found if page and fact and not fact.hidden_by}.values()
    )


def _birthdays(inquiry: Inquiry, citations: Citations) -> Iterator[str]:
    for line, day in {"birthday_today": inquiry.today, "birthday_tomorrow": inquiry.today + DAY}.items():
        for page, fact in (one for key in _birthday_keys(day) for one in _occasions(inquiry, key)):
            yield f"• {inquiry.voice(line, name=page.title)} {citations.mark(fact)}"


def _birthday_keys(day: date) -> list[str]:
    stands_in = (day.month, day.day) == (2, 28) and not isleap(day.year)
    return [f"{day:%m-%d}", *(["02-29"] if stands_in else [])]


def _gone_quiet(inquiry: Inquiry, citations: Citations) -> Iterator[str]:
    voice = inquiry.voice
    for page, fact in _occasions(inquiry, inquiry.today.isoformat())[:QUIET_LISTED]:
        if (last := last_contact(inquiry, page)) and last.day == fact.day:
            span = voice.duration((inquiry.today - fact.day).days)
            yield f"• {voice('gone_quiet', name=page.title, span=span)} {citations.mark(fact)}"


def _night(inquiry: Inquiry) -> list[str]:
    brain, voice, night = inquiry.brain, inquiry.voice, pulse(inquiry.brain.memory, "night")
    jobs = night.jobs.values() if night.ran and inquiry.now - night.ran < DAY else ()
    lines = [
        voice(f"night_{job.phase}", count=job.done)
        for job in jobs
        if job.done and voice.line(f"night_{job.phase}")
    ]
    if (cost := spent(brain, inquiry.today) + spent(brain, inquiry.today - DAY)) >= 0.005:
        lines.append(voice("night_cost", amount=cost))
    return [f"• {line}" for line in lines]


def syntheses(inquiry: Inquiry) -> Iterator[Occasion]:
    """Yields the occasion for the weekly synthesis, for two days from Sunday evening."""
    sunday = inquiry.today - timedelta(days=inquiry.today.isoweekday() % 7)
    at = datetime.combine(sunday, SUNDAY_EVENING, inquiry.brain.zone)
    if at <= inquiry.now < at + WEEKLY_WINDOW:
        yield Occasion(f"weekly {sunday}", partial(weekly_synthesis, inquiry))


def weekly_synthesis(inquiry: Inquiry) -> Notice | None:
    voice, today = inquiry.voice, inquiry.today
    notes = notes_between(inquiry.brain, today - SEASON, today)
    week = [note for note in notes if note.fact.said.date() >= today - WEEK]
    if not week:
        return None
    citations = Citations(inquiry.brain.memory, voice)
    questions = pending_questions(inquiry.brain, voice)
    sections = {
        "weekly_story": remarks(inquiry, voice("weekly_question"), citations),
        "weekly_themes": list(_themes(inquiry, citations, notes, week)),
        "weekly_bridges": list(_bridges(inquiry, citations, notes, week)),
        "weekly_conflicts": _listed(questions, "conflict"),
        "weekly_merges": _listed(questions, "same", "copy"),
    }
    lines = [line for heading, items in sections.items() if items for line in ("", voice(heading), *items)]
    if not lines:
        return None
    lines += ["", voice("weekly_settle")] if sections["weekly_conflicts"] or sections["weekly_merges"] else []
    answer = citations.answer("digest", [voice("weekly", date=voice.date(today)), *lines])
    return Notice(as_reply(answer), shown=tuple(fact.id for fact in answer.facts))


def _themes(
    inquiry: Inquiry, citations: Citations, notes: Sequence[Note], week: Sequence[Note]
) -> Iterator[str]:
    """Yields a line for each tag that kept coming up this week. A tag on most notes is no theme."""
    always, lately = (Counter(tag for note in some for tag in note.tags) for some in (notes, week))
    catch_all = {tag for tag, count in always.items() if count > max(len(notes) / 2, 2 * THEME)}
    themes = [tag for tag, count in lately.items() if count > 1 and always[tag] >= THEME]
    for tag in sorted(set(themes) - catch_all, key=lambda tag: (-lately[tag], tag))[:WEEKLY_LISTED]:
        earlier, newest = always[tag] - lately[tag], next(note for note in week if tag in note.tags)
        line = inquiry.voice(
            "theme_again" if earlier else "theme", tag=tag, count=lately[tag], earlier=earlier
        )
        yield f"• {line} {citations.mark(newest.fact)}"


def _bridges(
    inquiry: Inquiry, citations: Citations, notes: Sequence[Note], week: Sequence[Note]
) -> Iterator[str]:
    for bridge in [one for one in bridges(notes) if one.notes[0] in week][:WEEKLY_LISTED]:
        one, other = bridge.tags
        line = inquiry.voice("bridge", one=one, other=other, count=len(bridge.notes), lift=bridge.lift)
        yield f"• {line} {citations.quoted(bridge.notes[0].fact, LINE)}"


def _listed(questions: Sequence[Question], *kinds: str) -> list[str]:
    found = [question for question in questions if question.kind in kinds]
    return [f"• {question.gist}" for question in found[:WEEKLY_LISTED]]
