"""What the upkeep has to ask, and how it is doing."""

from urllib.parse import urlencode

from starlette.responses import Response

from core.language.voice import voice
from core.memory.records import Repair
from core.upkeep.health import status, status_lines
from core.upkeep.open_questions import pending_questions, repair_id, settle
from handlers.web.rendering import redirect
from handlers.web.visiting import Visitor


def questions(visitor: Visitor) -> Response:
    brain, settled = visitor.brain, visitor.field("settled")
    repair = brain.memory.get(Repair, repair_id(settled)) if settled else None
    return visitor.show(
        "questions",
        questions=pending_questions(brain, voice()),
        repair=repair.id if repair and repair.state == "done" else "",
    )


def answer(visitor: Visitor) -> Response:
    question = visitor.field("question")
    settle(visitor.brain, question, visitor.field("choice"), visitor.now, voice())
    return redirect(f"/questions?{urlencode({'settled': question})}")


def health(visitor: Visitor) -> Response:
    brain = visitor.brain
    report = status(brain, visitor.now, brain.queues())
    lines = [line.partition(": ") for line in status_lines(report, brain.zone, voice())]
    return visitor.show("health", troubles=report.troubles, lines=lines)
