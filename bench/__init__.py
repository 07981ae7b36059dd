"""Measurements. Each module is a command: python -m bench.NAME --help."""

import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the `farley` command does
