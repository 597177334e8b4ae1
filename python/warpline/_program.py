"""Finds and starts the command-line program, which the package carries in a folder of its own."""

import os
import signal
import sys
from pathlib import Path


def program() -> Path:
    """The program that $WARPLINE_PROGRAM names, or else the one in this package."""
    if chosen := os.environ.get("WARPLINE_PROGRAM"):
        return Path(chosen)
    return Path(__file__).resolve().parent / "_native" / "bin" / "warpline"


def main() -> None:
    """Replaces this process with the program, so that signals and the exit status are the program's own."""
    # Python ignores these signals, and every recorded program would inherit that.
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored, signal.SIG_DFL)
    path = program()
    try:
        os.execv(path, [str(path), *sys.argv[1:]])
    except OSError as error:
        print(f"warpline: {path} cannot be started: {error.strerror}.", file=sys.stderr)
        sys.exit(2)
