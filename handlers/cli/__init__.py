"""The `farley` command."""

import os

from handlers.cli.commands import main

__all__ = ["main"]

# NumPy only multiplies small matrices here, and its idle threads would spin on the models' cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
