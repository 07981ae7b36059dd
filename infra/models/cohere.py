"""Cohere's models, through version 2 of its API.

A JSON Schema is cut down to what Cohere accepts. The core validates the answer against the whole of it.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import cohere
import numpy as np

from core.ports.models import MAX_OUTPUT_TOKENS, Vectors
from infra.models.remote import asking_for_json, calling, cut_off, json_object

TIMEOUT_SECONDS = 60.0
LONGEST_ANSWER = 4000  # tokens; the Command R models refuse to be allowed more
TEXTS_PER_EMBED = 96
TEXTS_PER_RERANK = 1000

_PLAIN_KEYWORDS = ("type", "description", "enum", "const", "$ref", "required")
_FORMATS = ("date-time", "date", "time", "uuid")


def cohere_client(
    api_key: str, base_url: str | None = None, timeout: float = TIMEOUT_SECONDS
) -> cohere.ClientV2:
    # The SDK waits up to a minute between retries. The queue retries jobs, and a question can't wait.
    return cohere.ClientV2(api_key, base_url=base_url or None, timeout=timeout, max_retries=0)


class CohereEmbedder:
    def __init__(self, client: cohere.ClientV2, model: str, dimensions: int) -> None:
        self._client, self._model, self._dimensions = client, model, dimensions

    @property
    def space(self) -> str:
        return f"cohere/{self._model}/{self._dimensions}"

    def embed(self, texts: Sequence[str], *, query: bool = False) -> Vectors:
        vectors = np.empty((len(texts), self._dimensions), np.float32)
        # Version 3 models have one size, and refuse to be given one.
        size: dict[str, Any] = {} if "-v3" in self._model else {"output_dimension": self._dimensions}
        for start, batch in _batches(texts, TEXTS_PER_EMBED):
            with calling(f"Cohere's {self._model}"):
                answer = self._client.embed(
                    model=self._model,
                    texts=batch,
                    input_type="search_query" if query else "search_document",
                    embedding_types=["float"],
                    truncate="END",
                    **size,
                )
                rows = np.array(answer.embeddings.float_, np.float32)
                lengths = np.linalg.norm(rows, axis=1, keepdims=True)
                if rows.shape != (len(batch), self._dimensions) or not np.all(
                    np.isfinite(lengths) & (lengths > 0)
                ):
                    raise ValueError("not one vector for each text")
                vectors[start : start + len(batch)] = rows / lengths
        return vectors


class CohereReranker:
    def __init__(self, client: cohere.ClientV2, model: str) -> None:
        self._client, self._model = client, model

    def relevance(self, question: str, texts: Sequence[str]) -> list[float]:
        scores: list[float] = []
        for _, batch in _batches(texts, TEXTS_PER_RERANK):
            with calling(f"Cohere's {self._model}"):
                answer = self._client.rerank(model=self._model, query=question, documents=batch)
                by_position = {result.index: float(result.relevance_score) for result in answer.results}
                if not all(0 <= score <= 1 for score in by_position.values()):
                    raise ValueError("a score is out of range")
                scores += [by_position[position] for position in range(len(batch))]
        return scores


class CohereModel:
    def __init__(self, client: cohere.ClientV2, model: str) -> None:
        self._client, self._model, self.name = client, model, f"Cohere's {model}"

    def extract(self, instructions: str, text: str, schema: Mapping[str, Any]) -> Mapping[str, Any]:
        with calling(self.name):
            answer = self._client.chat(
                model=self._model,
                messages=[
                    cohere.SystemChatMessageV2(
                        content=asking_for_json(instructions, _accepted_schema(schema))
                    ),
                    cohere.UserChatMessageV2(content=text),
                ],
                temperature=0,
                max_tokens=min(MAX_OUTPUT_TOKENS, LONGEST_ANSWER),
                response_format=cohere.JsonObjectResponseFormatV2(json_schema=_accepted_schema(schema)),
            )
            # A reasoning model's first item is its thinking.
            said = "".join(item.text for item in answer.message.content or () if item.type == "text")
            if answer.finish_reason != "COMPLETE" or not said.strip():
                raise cut_off(self.name)
            return json_object(said)


def _batches(texts: Sequence[str], size: int) -> Iterator[tuple[int, list[str]]]:
    """The SDK doesn't split a long list, and one blank text would fail all the others."""
    for start in range(0, len(texts), size):
        yield start, [text if text.strip() else "-" for text in texts[start : start + size]]


def _accepted_schema(schema: Mapping[str, Any]) -> dict[str, Any]:
    accepted: dict[str, Any] = {}
    for part in schema.get("allOf", ()):
        accepted |= _accepted_schema(part)
    accepted |= {keyword: schema[keyword] for keyword in _PLAIN_KEYWORDS if keyword in schema}
    for keyword in ("properties", "$defs"):
        if keyword in schema:
            accepted[keyword] = {name: _accepted_schema(part) for name, part in schema[keyword].items()}
    if choices := schema.get("anyOf") or schema.get("oneOf"):
        accepted["anyOf"] = [_accepted_schema(choice) for choice in choices]
    if isinstance(schema.get("items"), Mapping):
        accepted["items"] = _accepted_schema(schema["items"])
    if schema.get("format") in _FORMATS:
        accepted["format"] = schema["format"]
    if accepted.get("type") == "object" and not accepted.get("required"):
        accepted["required"] = list(accepted.get("properties", ()))
    return accepted
