import traceback

import numpy as np
import pytest
from pydantic import BaseModel, Field, HttpUrl

from core.answer.writers.claim_checks import Verdicts
from core.answer.writers.prose import Draft
from core.capture.model_calls import Trial
from core.capture.model_form import Interpretation
from core.errors import Unavailable
from core.ports.models import NotServed
from infra.models.cohere import CohereEmbedder, CohereModel, CohereReranker, cohere_client
from infra.models.openai_compatible import OpenAICompatibleModel
from infra.settings import load_settings
from infra.wiring import Farley
from tests.support.cohere import Cohere, chat_reply
from tests.support.loopback import Loopback, Response, as_json

SECRET = "marzipan"


class Claim(BaseModel):
    quote: str = Field(min_length=1, pattern="^.+$")
    minimum: int | None = Field(None, ge=0)  # a field with a keyword's name
    link: HttpUrl | None = None


class Claims(BaseModel):
    claims: list[Claim] = Field([], max_length=5)


SCHEMA = Claims.model_json_schema()


@pytest.fixture
def cohere():
    with Cohere() as server:
        server.client = cohere_client(server.key, server.url)
        server.model = CohereModel(server.client, "command-a-03-2025")
        yield server


@pytest.mark.parametrize(("model", "size"), [("embed-v4.0", 256), ("embed-multilingual-v3.0", 1024)])
def test_embedding_is_batched_in_order_and_normalised(cohere, model, size):
    embedder = CohereEmbedder(cohere.client, model, size)
    vectors = embedder.embed(["", *["soup for lunch"] * 98, "electric harbour cranes"])
    assert (vectors.shape, vectors.dtype) == ((100, size), np.float32)
    assert np.allclose(np.linalg.norm(vectors, axis=1), 1)
    assert (vectors @ embedder.embed(["cranes"], query=True)[0]).argmax() == 99
    assert embedder.embed([]).shape == (0, size)
    assert [call["input_type"] for call in cohere.calls("embed")] == ["search_document"] * 2 + [
        "search_query"
    ]
    assert embedder.space == f"cohere/{model}/{size}"


@pytest.mark.parametrize("rows", [[[0] * 256], [[1] * 255], [[1] * 256] * 2, [[None] * 256]])
def test_unusable_vectors_are_refused(cohere, rows):
    cohere.script(as_json({"id": "embed", "embeddings": {"float": rows}}), endpoint="embed")
    with pytest.raises(Unavailable, match="no sense"):
        CohereEmbedder(cohere.client, "embed-v4.0", 256).embed(["soup"])


def test_relevance_comes_in_the_order_of_the_texts(cohere):
    reranker = CohereReranker(cohere.client, "rerank-v3.5")
    assert reranker.relevance("harbour cranes", ["soup", "", "harbour cranes", "cranes"]) == [0, 0, 1, 0.5]
    assert reranker.relevance("harbour cranes", []) == []


def test_a_pydantic_schema_is_made_acceptable(cohere):
    cohere.script(chat_reply('{"claims": []}', thinking="Let me see."))
    assert cohere.model.extract("Find claims.", "Soup.", SCHEMA) == {"claims": []}
    sent = cohere.calls("chat")[0]["response_format"]["json_schema"]
    assert list(sent["$defs"]["Claim"]["properties"]) == ["quote", "minimum", "link"]


def test_the_stand_in_rejects_a_raw_pydantic_schema(cohere):
    with pytest.raises(Exception, match="required field"):
        cohere.client.chat(
            model="command-a-03-2025",
            messages=[{"role": "user", "content": "JSON, please."}],
            response_format={"type": "json_object", "json_schema": SCHEMA},
        )


@pytest.mark.parametrize("reply", [chat_reply("{}", finish="MAX_TOKENS"), "[1]", "Sorry.", " "])
def test_an_unusable_extraction_is_refused(cohere, reply):
    cohere.script(reply)
    with pytest.raises(Unavailable):
        cohere.model.extract("Find claims.", "Soup.", SCHEMA)


@pytest.mark.parametrize("how", ["timeout", "disconnect", "rate_limit", "error", "nonsense", "not_json"])
def test_every_failure_is_unavailable_and_quotes_nothing(cohere, how):
    client = cohere_client(cohere.key, cohere.url, timeout=0.1) if how == "timeout" else cohere.client
    calls = {
        "embed": lambda: CohereEmbedder(client, "embed-v4.0", 256).embed([SECRET]),
        "rerank": lambda: CohereReranker(client, "rerank-v3.5").relevance(SECRET, [SECRET]),
        "chat": lambda: CohereModel(client, "command-a-03-2025").extract("Find claims.", SECRET, SCHEMA),
    }
    for endpoint, call in calls.items():
        cohere.fail(endpoint, how)
        with pytest.raises(Unavailable) as caught:
            call()
        logged = "".join(traceback.format_exception(caught.value))
        assert SECRET not in logged
        assert cohere.key not in logged


def test_a_wrong_key_or_model_is_named(cohere):
    with pytest.raises(Unavailable, match="API key"):
        CohereReranker(cohere_client("wrong", cohere.url), "rerank-v3.5").relevance("a", ["b"])
    with pytest.raises(Unavailable, match=r"command-r .*model's name"):
        CohereModel(cohere.client, "command-r").extract("Find claims.", "Soup.", SCHEMA)


class ChatServer(Loopback):
    """Refuses what OpenAI's reasoning models and its strict mode refuse."""

    def respond(self, request):
        shape = request.json.get("response_format", {}).get("json_schema")
        if shape and ({"temperature", "max_tokens"} & request.json.keys() or not is_strict(shape["schema"])):
            return as_json({"error": {"message": "Unsupported parameter"}}, 400)
        return self.reply


def is_strict(schema):
    fields = schema.get("properties", {})
    is_closed = not fields or (schema["required"], schema["additionalProperties"]) == (list(fields), False)
    parts = [*fields.values(), *schema.get("$defs", {}).values(), *filter(None, [schema.get("items")])]
    return is_closed and "default" not in schema and all(map(is_strict, parts))


def completion(text, finish="stop", read=10):
    choice = {"finish_reason": finish, "message": {"role": "assistant", "content": text}}
    return as_json({"choices": [choice], "usage": {"prompt_tokens": read}})


@pytest.fixture
def local():
    with ChatServer() as server:
        server.model = OpenAICompatibleModel(f"{server.url}/v1/", "small", "key", 30)
        yield server


@pytest.mark.parametrize("form", [Interpretation, Draft, Verdicts, Trial])
def test_each_form_is_acceptable_to_each_provider(local, cohere, form):
    schema = form.model_json_schema(mode="serialization")
    local.reply = completion('<think>Hmm {}</think>\n```json\n{"claims": []}\n```')
    assert local.model.extract("Find claims.", "Soup.", schema) == {"claims": []}
    [request] = local.requests
    assert (request.path, request.headers["Authorization"]) == ("/v1/chat/completions", "Bearer key")
    assert request.json["response_format"]["json_schema"]["strict"]
    assert cohere.model.extract("Find claims.", "Soup.", schema) == {}


def test_a_key_that_is_meant_for_openai_goes_to_no_other_server(local, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", SECRET)
    local.reply = completion("{}")
    OpenAICompatibleModel(f"{local.url}/v1", "small", "", 30).extract("Find claims.", "Soup.", SCHEMA)
    assert SECRET not in str(local.requests[0].headers)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (completion("She wa", "length"), "stopped"),
        (completion("Sure!"), "no sense"),
        (completion("{}", read=4096), "OLLAMA_CONTEXT_LENGTH"),
        (Response(SECRET.encode(), 404), "model's name"),
        (None, "can't be reached"),
    ],
)
def test_a_local_models_failure_is_unavailable(local, reply, cause):
    local.reply = reply
    with pytest.raises(Unavailable, match=cause):
        local.model.extract("Find claims.", "Soup. " * 4000, SCHEMA)


def test_bedrock_answers_by_a_tool_call_and_names_a_missing_permission(local, monkeypatch):
    for name, value in {
        "ACCESS_KEY_ID": "dummy",
        "SECRET_ACCESS_KEY": "dummy",
        "DEFAULT_REGION": "us-east-1",
    }.items():
        monkeypatch.setenv(f"AWS_{name}", value)
    model = Farley(load_settings(llm_provider="bedrock", llm_model="a-model", llm_url=local.url)).model
    called = {"toolUse": {"toolUseId": "1", "name": "form", "input": {"claims": []}}}
    local.reply = as_json(
        {"stopReason": "tool_use", "output": {"message": {"role": "assistant", "content": [called]}}}
    )
    assert model.extract("Find claims.", "Soup.", SCHEMA) == {"claims": []}
    assert local.requests[0].path == "/model/a-model/converse"
    local.reply = as_json({"message": SECRET}, 403)
    with pytest.raises(NotServed, match="bedrock:InvokeModel"):
        model.extract("Find claims.", "Soup.", SCHEMA)
