"""A file that a service posts to a webhook. The webhook only stores it, and a job imports it."""

from datetime import datetime

from core.brain import Brain
from core.capture.imports.importer import File, finish, save_file
from core.capture.transcriptions import Pieces
from core.errors import BadInput, FarleyError, NotFound
from core.memory.records import new_id
from core.ports.documents import Reader
from core.ports.queue import Queue
from core.signals import Parcel, encode


def post_parcel(brain: Brain, jobs: Queue, data: bytes, now: datetime) -> None:
    """Stores a posted file, and queues a job to import it.

    One brain's parcels are opened in turn, so two copies of a meeting can't each make its people.
    """
    parcel = Parcel(brain=brain.id, file=f"parcel-{new_id()}", at=now)
    brain.memory.put_file(parcel.file, data)
    try:
        jobs.send(encode(parcel), group=f"parcels/{brain.id}", key=parcel.file)
    except FarleyError:
        brain.memory.delete_file(parcel.file)
        raise


def open_parcel(brain: Brain, reader: Reader, parcel: Parcel) -> None:
    """Imports a stored parcel, and then deletes it."""
    try:
        data = brain.memory.file(parcel.file)
    except NotFound:  # an earlier delivery has opened it
        return
    try:
        _, sources = save_file(
            brain, reader, File("", "", parcel.file, lambda: data), parcel.at, Pieces(brain)
        )
    except BadInput:
        brain.memory.delete_file(parcel.file)
        raise
    finish(brain, sources)
    brain.memory.delete_file(parcel.file)
