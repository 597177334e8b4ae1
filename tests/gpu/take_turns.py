"""Runs a Python script once for each line of a pipe, so that runs can alternate without starting PyTorch each time.

usage: take_turns.py TURNS_PIPE OUTPUT_PIPE SCRIPT [ARG...]
"""

import contextlib
import runpy
import sys

turns, output, *sys.argv = sys.argv[1:]
with open(turns) as lines, open(output, "w", buffering=1) as said, contextlib.redirect_stdout(said):
    for _ in lines:
        runpy.run_path(sys.argv[0], run_name="__main__")
