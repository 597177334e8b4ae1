"""Times slow programs and their fixes on a GPU, records the slow ones, and scores Warpline's first finding.

A program begins with a line "Fix: …" and a line "Codes: …", which has the findings that name that fix, and is timed
by slow/pace.py or slow/pace.h. The folder of results keeps the recordings, so they can be scored again without a GPU.
"""

import argparse
import json
import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

PACE = Path(__file__).resolve().parent / "slow"
VARIANTS = ("slow", "fixed", "recorded")
# A measured gain may lie this many points outside the predicted range.
TOLERANCE = 10


@dataclass
class Run:
    program: Path
    variant: str
    process: subprocess.Popen[str]

    def wait_until_ready(self) -> None:
        assert self.process.stdout
        for line in self.process.stdout:
            if line.startswith("pace ready"):
                return

    def step_time(self) -> float | None:
        found = re.search(r"pace step_us ([\d.]+)", self.process.communicate("\n")[0])
        return float(found[1]) if found else None


def start(warpline: Path, program: Path, variant: str, results: Path) -> Run:
    command = [sys.executable, str(program)] if program.suffix == ".py" else [str(results / program.stem)]
    if variant == "recorded":
        command = [str(warpline), "record", "--force", "-o", str(results / f"{program.stem}.sqlite"), "--", *command]
    environment = os.environ | {"PYTHONPATH": str(PACE), "XLA_PYTHON_CLIENT_PREALLOCATE": "false"}
    with (results / f"{program.stem}.{variant}.log").open("w") as log:
        process = subprocess.Popen([*command, variant], stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, text=True, env=environment)
    return Run(program, variant, process)


def measure(warpline: Path, programs: list[Path], results: Path) -> None:
    """All processes start side by side, which takes the most time. They then have the machine one at a time."""
    results.mkdir(parents=True, exist_ok=True)
    flags = ["-O2", "-g", "-lineinfo", "-std=c++17", "-arch=native", "-Xcompiler", "-fopenmp", f"-I{PACE}", "-lcublas", "-lcufft"]
    builds = [subprocess.Popen(["nvcc", str(p), *flags, "-o", str(results / p.stem)]) for p in programs if p.suffix == ".cu"]
    runs = [start(warpline, p, variant, results) for p in programs if p.suffix == ".py" for variant in VARIANTS]
    if any(build.wait() for build in builds):
        sys.exit("A program did not compile.")
    runs += [start(warpline, p, variant, results) for p in programs if p.suffix == ".cu" for variant in VARIANTS]
    for run in runs:
        run.wait_until_ready()
    for program in programs:
        times = {run.variant: run.step_time() for run in runs if run.program == program}
        (results / f"{program.stem}.json").write_text(json.dumps(times))
        (results / program.stem).unlink(missing_ok=True)


def header_of(program: Path, field: str) -> str:
    found = re.search(rf"^(?:#|//) {field}: (.*)", program.read_text(), re.MULTILINE)
    if not found:
        sys.exit(f"{program} has no line “{field}: …”.")
    return found[1]


def score(warpline: Path, program: Path, results: Path) -> str:
    """Prints the program's row of the table, and returns its score."""
    times = json.loads((results / f"{program.stem}.json").read_text())
    if None in times.values():
        print(f"| `{program.name}` | It failed: see its logs in {results} | | | | |")
        return "failed"
    measured = 100 * (1 - times["fixed"] / times["slow"])
    command = [str(warpline), "findings", str(results / f"{program.stem}.sqlite"), "--format", "json"]
    findings = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    first = findings[0] if findings else {"code": "none", "least_percent": 0, "most_percent": 0}
    most = first["most_percent"]
    least = most if first["least_percent"] is None else first["least_percent"]
    outcome = "right" if least - TOLERANCE <= measured <= most + TOLERANCE else "gain off"
    if first["code"] not in header_of(program, "Codes").split():
        outcome = "other fix"
    if measured < TOLERANCE:
        outcome = "its fix gains nothing"
    predicted = f"{least:.0f} to {most:.0f}" if round(least) != round(most) else f"{most:.0f}"
    bound = "up to " if first["least_percent"] is None else ""
    print(f"| `{program.name}` | {header_of(program, 'Fix')} | {measured:.0f} % | `{first['code']}` | {bound}{predicted} % | {outcome} |")
    return outcome


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("warpline", type=Path)
    parser.add_argument("results", type=Path, help="a folder for the times and the recordings")
    parser.add_argument("programs", type=Path, nargs="+")
    parser.add_argument("--again", action="store_true", help="only score what the folder already has")
    args = parser.parse_args()
    warpline, results = args.warpline.resolve(), args.results.resolve()
    programs = [program for program in args.programs if program.stem != "pace"]
    if not args.again:
        measure(warpline, programs, results)
    print("| Program | Its fix | Measured | First finding | Predicted | Score |\n|---|---|---|---|---|---|")
    outcomes = [score(warpline, program, results) for program in programs]
    print(f"\nOf {len(outcomes)}, {outcomes.count('right')} were right, and {outcomes.count('gain off')} more had the right fix.")


if __name__ == "__main__":
    main()
