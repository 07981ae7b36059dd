"""The `farley` command."""

import gc
import os

from handlers.cli.commands import main

__all__ = ["main"]

# NumPy only multiplies small matrices here, and its idle threads would spin on the models' cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# Most of what it makes at the start lasts, so the usual 700 has the collector go over it again and again.
gc.set_threshold(20_000)
