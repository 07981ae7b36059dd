"""A passage's token vectors as the index keeps them: each one's line, and one bit for each dimension."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from core.ports.models import Embedded, Vectors

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

CHUNK = 1024  # tokens unpacked at a time, so that they stay in the processor's cache


def pack_tokens(embedded: Embedded, text: str) -> bytes:
    """Packs a passage's token vectors: for each, a byte for its line and a sign bit per dimension."""
    import numpy as np

    # A passage is too short to hold more lines than a byte can number.
    lines = np.array([text.count("\n", 0, start) for start, _ in embedded.spans], np.uint8)
    return np.column_stack([lines, np.packbits(embedded.tokens > 0, axis=1)]).tobytes()


def match_tokens(
    asked: Vectors, packed: Sequence[bytes], first_lines: Sequence[int]
) -> tuple["NDArray[np.intp]", Vectors]:
    """Compares the query's token vectors with the packed ones.

    Returns the lines that have tokens, and for each line every asked token's best cosine there.
    """
    import numpy as np

    size = asked.shape[1]
    width = 1 + (size + 7) // 8
    rows = np.frombuffer(b"".join(packed), np.uint8).reshape(-1, width)
    lines = rows[:, 0] + np.repeat(first_lines, [len(one) // width for one in packed])
    ones = np.empty((len(rows), len(asked)), np.float32)
    for first in range(0, len(rows), CHUNK):
        bits = np.unpackbits(rows[first : first + CHUNK, 1:], axis=1, count=size)
        ones[first : first + CHUNK] = bits.astype(np.float32) @ asked.T
    starts = np.flatnonzero(np.diff(lines, prepend=-1))
    return lines[starts], (2 * np.maximum.reduceat(ones, starts) - asked.sum(1)) / size**0.5
