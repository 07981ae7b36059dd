"""Ports that cost next to nothing, for a run of many thousands of messages."""

import numpy as np

from core.ports.channel import Channel
from tests.support.cohere import relevance_of, vector_of


class Embedder:
    space = "hashed-words"

    def embed(self, texts, *, query=False):
        rows = np.array([vector_of(text, 256) for text in texts], np.float32)
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)


class Reranker:
    def relevance(self, question, texts):
        return [relevance_of(question, text) for text in texts]


class Chat(Channel):
    def __init__(self, on_reply):
        self._on_reply, self._sent = on_reply, 0

    def send(self, to, reply):
        self._on_reply(to.room, reply)
        self._sent += 1
        return [f"reply-{self._sent}"]

    def download(self, attachment):
        raise AssertionError("Nobody sends a file.")

    def check(self):
        return "@FarleyBot"
