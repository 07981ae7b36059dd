"""Finding a local model's files, or downloading them, and loading it once, when it is first needed."""

import hashlib
import os
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Generic, TypeVar

from core.errors import Unavailable

if TYPE_CHECKING:
    from tokenizers import Tokenizer

T = TypeVar("T")

RETRY_SECONDS = 300

CONNECT_SECONDS = 5


class Lazy(Generic[T]):
    """Remembers a failure for a while, so that being offline doesn't slow every call."""

    def __init__(self, name: str, load: Callable[[str], T]) -> None:
        self._name, self._load = name, load
        self._lock = threading.Lock()
        self._model: T | None = None
        self._failure, self._retry_at = "", 0.0

    def get(self) -> T:
        with self._lock:
            if self._model is None:
                if self._failure and time.monotonic() < self._retry_at:
                    raise Unavailable(self._failure)
                try:
                    self._model = self._load(self._name)
                except Exception as error:  # the runtimes raise bare Exceptions for a damaged file
                    self._failure, self._retry_at = self._explain(error), time.monotonic() + RETRY_SECONDS
                    raise Unavailable(self._failure) from error
            return self._model

    def load_ahead(self) -> None:
        def load() -> None:
            with suppress(Unavailable):  # `get` will say so
                self.get()

        threading.Thread(target=load).start()

    def _explain(self, error: Exception) -> str:
        if isinstance(error, Unavailable):
            return str(error)
        return (
            f"The model {self._name} couldn't be loaded ({type(error).__name__}). "
            "Its files may be damaged: delete them from the Hugging Face cache, and ~/.cache/farley, "
            "to have them made again."
        )


def load_tokenizer(path: Path, longest: int) -> "Tokenizer":
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(path))
    tokenizer.no_padding()
    tokenizer.enable_truncation(longest)
    return tokenizer


def clipped(text: str, tokens: int) -> str:
    """No more text than could fit, and no lone surrogate, which the tokenizer refuses."""
    return text[: tokens * 20].encode(errors="replace").decode()


def model_files(name: str, *wanted: Sequence[str]) -> list[Path]:
    """For each group of alternatives, the first file that the model has."""
    folder = Path(name).expanduser()
    local = folder if folder.is_dir() else _cached_snapshot(name)
    found = [next((local / f for f in group if local and (local / f).is_file()), None) for group in wanted]
    if folder.is_dir() and None in found:
        raise Unavailable(f"The model folder {name} has no {' or '.join(wanted[found.index(None)])}.")
    return [path or _download(name, group) for path, group in zip(found, wanted, strict=True)]


def is_here(name: str) -> bool:
    return Path(name).expanduser().is_dir() or _cached_snapshot(name) is not None


def _cached_snapshot(name: str) -> Path | None:
    """Reads the cache's documented layout directly, since the hub's own look-up takes 0.2 s to import."""
    caches = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache")
    home = Path(os.environ.get("HF_HOME") or caches / "huggingface")
    cache = Path(os.environ.get("HF_HUB_CACHE") or home / "hub").expanduser()
    repository = cache / f"models--{name.replace('/', '--')}"
    try:
        return repository / "snapshots" / (repository / "refs" / "main").read_text().strip()
    except OSError:
        return None


def _download(name: str, alternatives: Sequence[str]) -> Path:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    import huggingface_hub as hub
    from huggingface_hub.errors import HfHubHTTPError

    for file in alternatives:
        try:
            # One short request first: with no network, the download itself would retry for a long time.
            size = hub.get_hf_file_metadata(hub.hf_hub_url(name, file), timeout=CONNECT_SECONDS).size or 0
            print(f"Downloading {name}: {file} ({max(size / 10**6, 1):.0f} MB)", file=sys.stderr)
            return Path(hub.hf_hub_download(name, file))
        except HfHubHTTPError as error:
            if (status := error.response.status_code) not in (401, 403, 404):
                raise Unavailable(f"The model hub answered {status} for {name}. Try again later.") from error
        except Exception as error:  # the hub's errors depend on the HTTP library of its version
            raise Unavailable(
                f"The model {name} couldn't be downloaded ({type(error).__name__}). "
                "Check its name and the network, or name a folder that holds it."
            ) from error
    raise Unavailable(f"The model hub has no {' or '.join(alternatives)} for {name}. Check the model's name.")


def converted(kind: str, inputs: Sequence[object], convert: Callable[[Path], None]) -> Path:
    """The folder that `convert` fills with a model in another format. It runs once for these inputs."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache").expanduser() / "farley"
    name = hashlib.sha256(ascii(inputs).encode()).hexdigest()[:20]
    if not (folder := cache / f"{kind}-{name}").is_dir():
        try:
            cache.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=cache) as scratch:
                (draft := Path(scratch, "model")).mkdir()
                convert(draft)
                with suppress(OSError):  # another process finished first
                    draft.rename(folder)
        except OSError as error:
            raise Unavailable(
                f"A model couldn't be prepared in {cache} ({error.strerror}). "
                "Make room there, or set XDG_CACHE_HOME to a folder that Farley can write to."
            ) from error
    return folder
