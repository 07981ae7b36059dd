"""Finding pages."""

from datetime import datetime
from typing import Annotated

from pydantic import BaseModel, Field

from core.agents.operations.definition import operation
from core.answer.page_search import search as run_search
from core.brain import Brain


class Query(BaseModel):
    query: Annotated[
        str, Field(max_length=4000, description="Words or a question, of up to 4,000 characters.")
    ]
    limit: Annotated[int, Field(ge=1, le=100)] = 10


class Result(BaseModel):
    slug: str
    title: str
    snippet: str
    score: float
    why: list[str]
    private: bool = False  # the snippet is from words that agents can't see


class Results(BaseModel):
    results: list[Result]
    degraded: str = ""


@operation(Query, writes=False)
def search(brain: Brain, request: Query, now: datetime) -> Results:
    """Finds pages by words, meaning, dates and relations. Gives one result a page, best first."""
    found, degraded = (
        run_search(brain, request.query, now, request.limit) if request.query.strip() else ([], "")
    )
    results = [
        Result(
            slug=f.page.slug,
            title=f.page.title,
            snippet=f.snippet,
            score=round(f.score, 4),
            why=list(f.why),
            private=f.private,
        )
        for f in found
    ]
    return Results(results=results, degraded=degraded)
