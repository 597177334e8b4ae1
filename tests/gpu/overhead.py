"""Times Python programs unrecorded, under bare CUPTI and under `warpline record`, in alternating runs on a real GPU.

A program prints one line that ends in its time. Each way of running it keeps one process, which runs it once a round.
"""

import argparse
import os
import random
import shlex
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent


def ways_of(warpline: Path, has_graphs: bool, more: list[str]) -> dict[str, list[str]]:
    bare = ["env", f"CUDA_INJECTION64_PATH={Path.cwd()}/bare_cupti.so"]
    ways: dict[str, list[str]] = {"unrecorded": [], "unrecorded again": [], "bare CUPTI": bare}
    if has_graphs:
        ways["bare CUPTI, whole graphs"] = [*bare, "WHOLE_GRAPHS=1"]
    for number, flags in enumerate(["", "--stacks=none --host-samples 0", "--stacks", *["--graphs whole"] * has_graphs, *more]):
        ways[f"record {flags}".strip()] = [str(warpline), "record", "--force", "-o", f"{number}.sqlite", *flags.split(), "--"]
    return ways


def compare(program: list[str], ways: dict[str, list[str]], rounds: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        processes = []
        for number, command in enumerate(ways.values()):
            pipes = [f"{folder}/{number}.turns", f"{folder}/{number}.said"]
            for pipe in pipes:
                os.mkfifo(pipe)
            processes.append(subprocess.Popen([*command, sys.executable, HERE / "take_turns.py", *pipes, *program], stderr=subprocess.DEVNULL))
        ends = {way: (open(f"{folder}/{n}.turns", "w", buffering=1), open(f"{folder}/{n}.said")) for n, way in enumerate(ways)}
        # The first run imports and loads, so all take it together, and it does not count.
        for turns, _ in ends.values():
            turns.write("go\n")
        for _, said in ends.values():
            said.readline()
        times: dict[str, list[float]] = {way: [] for way in ways}
        for _ in range(rounds):
            for way in random.sample(list(ways), len(ways)):
                ends[way][0].write("go\n")
                times[way].append(float(ends[way][1].readline().split()[-1]))
        for turns, _ in ends.values():
            turns.close()
        assert not any(process.wait() for process in processes)
    print(Path(program[0]).name, *program[1:])
    plain = statistics.median(times["unrecorded"] + times["unrecorded again"])
    for way, figures in times.items():
        low, median, high = statistics.quantiles(figures)
        print(f"  {way:40} {median:8.3f} {100 * (median / plain - 1):+6.1f} %   quartiles {low:.3f} to {high:.3f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("warpline", type=Path)
    parser.add_argument("programs", nargs="+", help="each with its arguments, such as 'decode.py 100 --graph'")
    parser.add_argument("--rounds", type=int, default=11)
    parser.add_argument("--also", action="append", default=[], metavar="FLAGS", help="more flags of record to try")
    args = parser.parse_args()
    warpline = args.warpline.resolve()
    programs = [[str(Path(script).resolve()), *words] for script, *words in map(shlex.split, args.programs)]
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        build = ["nvcc", "-O2", "-std=c++20", "-shared", "-Xcompiler", "-fPIC", f"-I{HERE.parents[1]}", "-cudart", "none", "-lcupti"]
        subprocess.run([*build, HERE / "bare_cupti.cu", "-o", "bare_cupti.so"], check=True)
        for program in programs:
            compare(program, ways_of(warpline, "--graph" in program, args.also), args.rounds)


if __name__ == "__main__":
    main()
