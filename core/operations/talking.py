"""Talking to a brain."""

from datetime import datetime

from pydantic import BaseModel

from core.brain import Brain
from core.dialogue.routing import handle
from core.operations.defining import operation
from core.replies import Reply
from core.signals import Message


class Said(BaseModel):
    message: Message


@operation(Said, writes=True)
def say(brain: Brain, request: Said, now: datetime) -> Reply:
    """Handles one message in plain words, and finishes all the work that it brings."""
    return handle(brain, request.message)
