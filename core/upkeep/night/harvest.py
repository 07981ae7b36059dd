"""The night's harvest: decisions, lessons and fixes from coding agents' logs, in their own words."""

from contextlib import suppress
from datetime import datetime

from core.brain import Brain
from core.capture.saving import filed_under, page_to_file_under, save_statement
from core.capture.steps import QUICK_STEPS, run_steps
from core.capture.tombstones import with_forgotten_hidden
from core.errors import BadInput
from core.facts.claims import claims_like, wording
from core.folding import words
from core.language.names.handles import MAX_NAME, handle
from core.language.statements.lessons import Lesson, lessons_in
from core.language.words.terms import terms
from core.memory.records import AGENT, Page, Receipt, Source, derived_id
from core.ports.feeds import AgentLog, Remark, Transcript
from core.upkeep.agent_sessions import LIFE, Progress, SessionNote, drop_idle_sessions

LOGS = 200  # in one night, the oldest first
FROM_ONE_LOG = 20  # in one night, the latest
KNOWN = 0.8  # of a sentence's terms, those that one saved sentence must hold


def harvest(brain: Brain, now: datetime) -> tuple[int, int]:
    """Saves the decisions, lessons and fixes in the agents' logs that have changed.

    Returns how many sentences were kept, and how many logs wait for another night.
    """
    drop_idle_sessions(brain.memory, now)
    recent = sorted(
        (log for log in brain.agent_logs() if now - log.changed <= LIFE), key=lambda log: log.changed
    )
    notes = ((log, SessionNote(brain.memory, "harvest", log.path)) for log in recent)
    waiting = [(log, note) for log, note in notes if note.read().changed != log.changed.isoformat()]
    return sum(_harvest_log(brain, log, note, now) for log, note in waiting[:LOGS]), len(waiting[LOGS:])


def _harvest_log(brain: Brain, log: AgentLog, note: SessionNote, now: datetime) -> int:
    kept, read = 0, note.read().remarks
    with suppress(BadInput):  # a log in which nobody speaks, or some other program's file
        transcript = log.read()
        found = [
            (one, lesson) for one in transcript.remarks[read:] for lesson in lessons_in(one.text, one.by_user)
        ]
        kept = sum(_keep(brain, transcript, one, lesson, now) for one, lesson in found[-FROM_ONE_LOG:])
        read = len(transcript.remarks)
    note.write(now, Progress(changed=log.changed.isoformat(), remarks=read))
    return kept


def _keep(brain: Brain, transcript: Transcript, remark: Remark, lesson: Lesson, now: datetime) -> bool:
    project = transcript.project[:MAX_NAME]
    source = Source(
        id=derived_id(brain.id, "harvested", wording(lesson.text)),
        page="",
        kind="note" if remark.by_user else "forward",  # an agent's "I" is not the owner
        text=lesson.text,
        channel=AGENT,
        said=min(remark.at, now).astimezone(brain.zone),
        learned=now,
        provenance=f"a {lesson.kind} in {transcript.agent}{f', {project}' if project else ''}",
        category="fact",
    )
    was_forgotten = with_forgotten_hidden(brain, source).visible != source.text
    if brain.memory.get(Receipt, source.id) or was_forgotten or _is_known(brain, lesson.text):
        return False
    if page := _project_page(brain, project, now):
        source = filed_under(source, page, project)
    save_statement(brain, source)
    run_steps(brain, [source.id], QUICK_STEPS)
    return True


def _project_page(brain: Brain, folder: str, now: datetime) -> Page | None:
    """Finds or makes the page for a project's folder. None if the name is the owner's or a person's.

    A second page with a known name would make that name unclear, and a home folder has its owner's.
    """
    if not (key := handle(folder)) or key in handle(brain.owner_names[0]).split():
        return None
    if namesakes := brain.memory.named([key]).get(key):
        return next((page for page in namesakes if page.type != "person" and page.handles[0] == key), None)
    return page_to_file_under(brain, "project", folder, now)


def _is_known(brain: Brain, text: str) -> bool:
    """Whether a saved sentence already has most of these terms, in order, and the same figures.

    Private facts count, so that a session which quotes one doesn't make it public. Order tells
    "picked A over B" from "picked B over A", and figures "port 80" from "port 81".
    """
    own, figures = terms(text), {word for word in words(text) if any(map(str.isdigit, word))}
    for claim in claims_like(brain, text):
        theirs = iter(terms(claim.text))
        shared = set(own) & set(terms(claim.text))
        in_order = all(term in theirs for term in dict.fromkeys(own) if term in shared)
        if in_order and len(shared) >= KNOWN * len(set(own)) and figures <= set(words(claim.text)):
            return True
    return False
