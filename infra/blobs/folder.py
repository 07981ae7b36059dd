"""Blobs as files in a folder."""

import os
import tempfile
from pathlib import Path

from core.errors import NotFound
from core.ports.storage import blob_path
from infra.disk import disk_failure, make_private_folder


class FolderBlobs:
    def __init__(self, root: Path) -> None:
        self._root = root

    def put(self, partition: str, name: str, data: bytes) -> None:
        path = self._root / blob_path(partition, name)
        try:
            make_private_folder(path.parent)
            _replace(path, data)
        except OSError as error:
            raise disk_failure(error, self._root) from error

    def get(self, partition: str, name: str) -> bytes:
        try:
            return (self._root / blob_path(partition, name)).read_bytes()
        except FileNotFoundError:
            raise NotFound(f"A stored file is missing from {self._root}. Restore it from a backup.") from None
        except OSError as error:
            raise disk_failure(error, self._root) from error

    def delete(self, partition: str, name: str) -> None:
        path = self._root / blob_path(partition, name)
        try:
            # A killed writer leaves a draft, which holds the same words.
            for copy in (path, *path.parent.glob(f"{_draft_prefix(path)}*")):
                copy.unlink(missing_ok=True)
        except OSError as error:
            raise disk_failure(error, self._root) from error


def _draft_prefix(path: Path) -> str:
    return f".{path.name[:200]}+"


def _replace(path: Path, data: bytes) -> None:
    descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=_draft_prefix(path))
    draft = Path(name)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
