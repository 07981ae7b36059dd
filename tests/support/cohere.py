"""Cohere's v2 API on loopback. It rejects what Cohere documents as invalid, and fails on request."""

import json
import re
import zlib
from collections import deque

from tests.support.forms import FORMS, able_answer, form_of
from tests.support.loopback import Loopback, Response, as_json

KEY = "loopback-only-key"
CHAT_MODELS = {
    "command-a-03-2025", "command-a-plus-05-2026", "command-a-reasoning-08-2025", "command-a-vision-07-2025",
    "command-r-08-2024", "command-r-plus-08-2024", "command-r7b-12-2024",
}  # fmt: skip
RERANK_MODELS = {"rerank-v5.0-pro", "rerank-v5.0-fast", "rerank-v4.0-pro", "rerank-v4.0-fast", "rerank-v3.5"}
EMBED_SIZES = {  # the default is last
    "embed-v5.0-pro": (256, 512, 768, 1024, 1536, 2048),
    "embed-v5.0-fast": (256, 512, 768, 1024, 1536, 2048),
    "embed-v4.0": (256, 512, 1024, 1536),
    "embed-english-v3.0": (1024,),
    "embed-multilingual-v3.0": (1024,),
}
UNSUPPORTED_KEYWORDS = {
    "allOf", "oneOf", "not", "minimum", "maximum", "minItems", "maxItems", "minLength", "maxLength",
    "uniqueItems",
}  # fmt: skip


class Rejected(Exception):
    pass


def require(condition, complaint):
    if not condition:
        raise Rejected(complaint)


def chat_reply(text, *, finish="COMPLETE", thinking=""):
    content = [{"type": "thinking", "thinking": thinking}] if thinking else []
    message = {"role": "assistant", "content": [*content, {"type": "text", "text": text}]}
    return as_json({"id": "chat", "finish_reason": finish, "message": message})


class Cohere(Loopback):
    """Unscripted, a chat gives `{}`, so the model fails its trial and the rules do the work.

    Once `is_able` is set it passes, finds nothing in a note, and agrees with every claim that it checks.
    Each of the forms in `tests/support/forms.py` is scripted and counted under its own name.
    """

    key = KEY

    def __init__(self):
        super().__init__()
        self.rejections = []
        self.is_able = False
        self._scripts = {endpoint: deque() for endpoint in ("chat", *FORMS.values(), "embed", "rerank")}

    def script(self, *replies, endpoint="chat"):
        """A reply is a Response, a chat's text, a dict to extract, or a function of the request."""
        self._scripts[endpoint].extend(replies)

    def forget_script(self, endpoint):
        self._scripts[endpoint].clear()

    def fail(self, endpoint, how, times=1):
        failures = {
            "timeout": lambda _: self.closing.wait() and None,
            "disconnect": None,
            "rate_limit": as_json({"message": "Too many requests"}, 429, {"Retry-After": "60"}),
            "error": lambda body: as_json({"message": f"Could not process {body}"}, 500),
            "nonsense": as_json({"embeddings": {"float": [[1]]}, "results": [{"index": 99}], "message": 7}),
            "not_json": Response(b"<html>Welcome to the hotel's Wi-Fi</html>"),
        }
        self.script(*[failures[how]] * times, endpoint=endpoint)

    def calls(self, endpoint):
        return [request.json for request in self.requests if _endpoint(request) == endpoint]

    def respond(self, request):
        endpoint = _endpoint(request)
        if request.headers.get("Authorization") != f"Bearer {self.key}":
            return as_json({"message": "Invalid API token"}, 401)
        if endpoint not in self._scripts:
            return as_json({"message": "Not found"}, 404)
        try:
            reply = {"embed": _embed, "rerank": _rerank}.get(endpoint, _chat)(request.json)
        except Rejected as complaint:
            self.rejections.append(str(complaint))
            return as_json({"message": str(complaint)}, 400)
        if self.is_able and endpoint in FORMS.values():
            reply = able_answer(endpoint, request.json["messages"][-1]["content"])
        if self._scripts[endpoint]:
            reply = self._scripts[endpoint].popleft()
        reply = reply(request.json) if callable(reply) else reply
        reply = json.dumps(reply) if isinstance(reply, dict) else reply
        return chat_reply(reply) if isinstance(reply, str) else reply


def _endpoint(request):
    endpoint = request.path.removeprefix("/v2/")
    schema = request.json.get("response_format", {}).get("json_schema", {}) if endpoint == "chat" else {}
    return form_of(schema) or endpoint


def _words(text):
    """Crude stems, and Chinese by the character."""
    return {word[:5] for word in re.findall(r"[一-鿿]|[^\W一-鿿]{3,}", text.lower())} or {""}


def vector_of(text, size):
    vector = [0.0] * size
    for word in _words(text):
        vector[zlib.crc32(word.encode()) % size] += 1
    return vector


def relevance_of(question, text):
    asked = _words(question)
    return len(asked & _words(text)) / len(asked)


def _embed(body):
    sizes, texts = EMBED_SIZES.get(body.get("model")), body.get("texts", [])
    require(sizes, "unknown model")
    require(1 <= len(texts) <= 96 and all(texts), "from 1 to 96 texts, none empty")
    require(body.get("input_type") in ("search_document", "search_query"), "input_type is required")
    require(body.get("embedding_types") == ["float"], "embedding_types is required")
    require("output_dimension" not in body or len(sizes) > 1, "output_dimension needs v4 or newer")
    require((size := body.get("output_dimension", sizes[-1])) in sizes, "invalid output_dimension")
    longest = 512 if len(sizes) == 1 else 128_000
    require(body.get("truncate") != "NONE" or all(len(text.split()) <= longest for text in texts), "too long")
    return as_json({"id": "embed", "embeddings": {"float": [vector_of(text, size) for text in texts]}})


def _rerank(body):
    documents = body.get("documents", [])
    require(body.get("model") in RERANK_MODELS, "unknown model")
    require(body.get("query", "").strip(), "query is required")
    require(1 <= len(documents) <= 10_000, "from 1 to 10,000 documents")
    require(
        all(isinstance(text, str) and text.strip() for text in documents), "documents are non-empty strings"
    )
    results = [
        {"index": index, "relevance_score": relevance_of(body["query"], text)}
        for index, text in enumerate(documents)
    ]
    results.sort(key=lambda result: -result["relevance_score"])
    return as_json({"id": "rerank", "results": results[: body.get("top_n")]})


def _chat(body):
    require(body.get("model") in CHAT_MODELS, "unknown or retired model")
    require(body.get("messages") and all(one.get("content") for one in body["messages"]), "empty message")
    require(body.get("max_tokens", 0) <= 4096 or "command-a" in body["model"], "too many tokens")
    require(
        '"image_url"' not in json.dumps(body) or "vision" in body["model"], "this model takes no pictures"
    )
    if shape := body.get("response_format"):
        require(not body.get("documents") and not body.get("tools"), "response_format stands alone")
        require("r7b" not in body["model"], "this model has no structured output")
        require("JSON" in json.dumps(body["messages"]), "the prompt must ask for JSON")
        require(shape.get("json_schema", {}).get("type") == "object", "json_schema's root must be an object")
        _check_schema(shape["json_schema"])
        return {}
    return "I don't know."


def _check_schema(schema):
    require(not UNSUPPORTED_KEYWORDS & schema.keys(), f"unsupported: {UNSUPPORTED_KEYWORDS & schema.keys()}")
    require(schema.get("format", "date") in ("date-time", "date", "time", "uuid"), "unsupported format")
    require(not re.search(r"^\^|\$$|\(\?[=!]", schema.get("pattern", "")), "unsupported pattern")
    require(schema.get("type") != "object" or schema.get("required"), "an object needs a required field")
    parts = [
        *schema.get("properties", {}).values(),
        *schema.get("$defs", {}).values(),
        *schema.get("anyOf", []),
    ]
    for part in [*parts, schema["items"]] if "items" in schema else parts:
        _check_schema(part)
