"""Warpline's reports on CUDA traces, as pandas data frames.

    run = warpline.open("run.sqlite")
    print(run.verdict)
    run.stats(by="kernel", top=5)

Everything here runs the `warpline` command, so it gives the same answers.
"""

from warpline._command import WarplineError
from warpline._traces import Comparison, Picture, Trace, compare, open

__all__ = ["Comparison", "Picture", "Trace", "WarplineError", "compare", "open"]
