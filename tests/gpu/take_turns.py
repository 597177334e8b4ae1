"""Runs a Python script once for each line of a pipe, so that runs can alternate without starting PyTorch each time.

usage: take_turns.py TURNS_PIPE OUTPUT_PIPE SCRIPT [ARG...]
"""

import contextlib
import sys
from pathlib import Path

turns, output, *sys.argv = sys.argv[1:]
# The script is compiled once, as the loop of a real program is.
code = compile(Path(sys.argv[0]).read_text(), sys.argv[0], "exec")
with open(turns) as lines, open(output, "w", buffering=1) as said, contextlib.redirect_stdout(said):
    for _ in lines:
        exec(code, {"__name__": "__main__", "__file__": sys.argv[0]})
