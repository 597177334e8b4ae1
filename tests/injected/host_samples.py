"""Tries the recorder's Python frames and host samples with each Python. Usage: host_samples.py WARPLINE PROBE

It takes the Python that runs it, and those in $WARPLINE_PYTHONS/*/bin, which `./dev pythons` installs.
"""

import glob
import os
import sqlite3
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
RUNNING, ASLEEP, READING, GIL, GARBAGE = range(5)
warpline, probe = sys.argv[1:]
PROGRAM = HERE / "sampled_program.py"


def line_of(text):
    return next(number for number, line in enumerate(PROGRAM.read_text().splitlines(), 1) if text in line)


def check(python, source, trace):
    command = [warpline, "record", "--force", "--host-samples", "2000", "-o", trace, "--", python, PROGRAM, probe, source]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stdout) == (0, "300\n"), done
    rows = sqlite3.connect(trace).execute(
        "SELECT callchainId, activity, gilHolder, value, line FROM WARPLINE_HOST_SAMPLES "
        "JOIN CUDA_CALLCHAINS AS frames ON frames.id = callchainId JOIN StringIds ON StringIds.id = symbol"
    ).fetchall()
    seen = {(name, activity) for _, activity, _, name, _ in rows}
    for wanted in (("nap", ASLEEP), ("compute", RUNNING), ("collect", GARBAGE), ("compute", GIL), ("napInFrame", ASLEEP), ("napNatively", ASLEEP)):
        assert wanted in seen, wanted
    assert ("nap", line_of("time.sleep(0.1)")) in {(name, line) for *_, name, line in rows}
    assert any(holder for _, activity, holder, *_ in rows if activity == GIL)

    def chains_with(function):
        return {chain for chain, _, _, name, _ in rows if name == function}

    assert chains_with("spinNatively") & chains_with("call_native"), "no native frames under Python's"
    assert chains_with("spinNatively") - chains_with("<module>"), "no native frames of a thread without Python"


pythons = [sys.executable, *sorted(glob.glob(os.environ.get("WARPLINE_PYTHONS", "/nonexistent") + "/*/bin/python"))]
with tempfile.TemporaryDirectory() as folder:
    for number, python in enumerate(pythons):
        print(python, flush=True)
        subprocess.run([python, HERE / "python_frames.py", probe], check=True)
        for source in ("perf", "signal"):
            check(python, source, f"{folder}/{number}-{source}.sqlite")
