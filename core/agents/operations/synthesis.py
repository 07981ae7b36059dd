"""A cited answer to a question, with what it cost and how it was made."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from core.agents.operations.definition import (
    EARLIEST,
    LATEST,
    Refusal,
    Sentence,
    Since,
    Until,
    operation,
    tokens_in,
)
from core.answer.answer import Answer, as_reply
from core.answer.inquiry import inquire
from core.answer.routes import ask
from core.brain import Brain
from core.errors import Unavailable
from core.memory.agent_view import PeriodMemory
from core.ports.models import LanguageModel
from core.search.retrieval import retrieve


class Asked(BaseModel):
    question: Annotated[Sentence, Field(description="In plain words.")]
    since: Since = None
    until: Until = None


class Cost(BaseModel):
    model: str
    input_tokens: int
    output_tokens: int
    usd_estimate: float


class Synthesis(BaseModel):
    answer: str
    found: bool
    sources: list[str]
    gaps: list[str]
    cost: Cost
    synthesis_status: Literal["ok", "extractive_fallback"]
    pages_gathered: int
    warnings: list[str]


@operation(Asked, writes=False)
def synthesize(brain: Brain, request: Asked, now: datetime) -> Synthesis:
    """[EXPENSIVE: it may call a paid language model] Answers a question with citations, and names the gaps.

    For a plain look-up, use recall or entity.
    """
    model = _Watched(brain.model) if brain.model else None
    brain = replace(brain, model=model)
    if request.since or request.until:
        memory = PeriodMemory(brain.memory, request.since or EARLIEST, request.until or LATEST)
        brain = replace(brain, memory=memory)
    reply = as_reply(answer := ask(inquire(brain, request.question, now)))
    sources = list(dict.fromkeys(one.slug for one in reply.sources))
    if not (gathered := len(sources) or len(retrieve(brain, request.question, now).hits)):
        fix = "Ask in other words or over a longer time, or save something about it first."
        raise Refusal("No page bears on that question.", fix, "unavailable")
    warning = model.why_unused(answer) if model else "NO_LLM: no language model is set, so notes are quoted."
    read, written = (model.read, tokens_in(model.written)) if model else (0, 0)
    return Synthesis(
        answer=reply.text,
        found=reply.found,
        sources=sources,
        gaps=[gap.text for gap in reply.gaps],
        cost=Cost(
            model="configured" if read else "none",
            input_tokens=read,
            output_tokens=written,
            usd_estimate=round((read * brain.prices.read + written * brain.prices.written) / 1e6, 6),
        ),
        synthesis_status="extractive_fallback" if warning else "ok",
        pages_gathered=gathered,
        warnings=[warning] if warning else [],
    )


@dataclass(slots=True)
class _Watched:
    model: LanguageModel
    read: int = 0  # tokens
    written: str = ""
    failed: bool = False

    @property
    def name(self) -> str:
        return self.model.name

    def extract(self, instructions: str, text: str, schema: Mapping[str, Any]) -> Mapping[str, Any]:
        try:
            found = self.model.extract(instructions, text, schema)
        except Unavailable:
            self.failed = True
            raise
        self.read += tokens_in(instructions, text)
        self.written += json.dumps(found, ensure_ascii=False)
        return found

    def why_unused(self, answer: Answer) -> str:
        """Returns a warning that says why the model's words aren't in the answer, or "" if they are."""
        if answer.is_written:
            return ""
        if self.failed:
            return "LLM_CALL_FAILED: provider_error"
        if self.written:
            return "LLM_ANSWER_UNUSED: the model found no answer that the notes bear out."
        return "LLM_NOT_CALLED: this was answered from the facts themselves."
