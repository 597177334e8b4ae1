"""Tries `warpline record` on a real GPU. Needs nvcc on the PATH; takes about ten minutes with everything."""

import argparse
import json
import os
import re
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, Callable

HERE = Path(__file__).resolve().parent
CONTEXTS = HERE.parent / "data/contexts.sqlite"
WORKLOADS = ("bottlenecks.cu", "contexts.cu", "launch_storm.cu", "pipeline.cu")
Word = str | int | Path


def run(*command: Word) -> subprocess.CompletedProcess[str]:
    return subprocess.run([str(word) for word in command], capture_output=True, text=True, timeout=300)


def same(got: object, wanted: object) -> None:
    assert got == wanted, f"got {got}, wanted {wanted}"


def figure(name: str, output: str) -> float:
    found = re.search(name + r" ([\d.]+)", output)
    assert found, output
    return float(found[1])


def query(sql: str, trace: Word = "run.sqlite") -> list[Any]:
    return sqlite3.connect(f"file:{trace}?immutable=1", uri=True).execute(sql).fetchall()


class Checks:
    def __init__(self, warpline: Path, workloads: Path | None) -> None:
        self.warpline, self.workloads = warpline, workloads

    def command(self, *words: Word) -> list[str]:
        return [str(word) for word in (self.warpline, "record", "--force", "-o", "run.sqlite", *words)]

    def record(self, *words: Word, status: int = 0) -> str:
        done = run(*self.command(*words))
        assert done.returncode == status, f"status {done.returncode}: {done.stderr}"
        return done.stdout + done.stderr

    def report(self, name: str, *words: Word, trace: Word = "run.sqlite") -> Any:
        return json.loads(run(self.warpline, name, trace, *words, "--format", "json").stdout)

    def expect(self, kernels: int, contexts: int = 1, warnings: tuple[str, ...] = ()) -> None:
        info = self.report("info")
        same([info[key] for key in ("kernels", "linked_kernels", "contexts_with_kernels")], [kernels, kernels, contexts])
        same(tuple(d["code"] for d in info["diagnostics"] if d["severity"] == "warning"), warnings)

    def check_self(self) -> str:
        done = run(self.warpline, "record", "--check")
        same(done.returncode, 0)
        hidden = run("env", "CUDA_VISIBLE_DEVICES=", self.warpline, "record", "--check")
        assert hidden.returncode == 2 and "sees no GPU" in hidden.stdout, hidden.stdout
        return done.stdout

    def check_everything(self) -> None:
        self.record("--", "./scenarios", "everything")
        self.expect(4)
        same(sorted(r["name"] for r in self.report("stats", "--by", "range")), ["before CUDA", "library:work"])
        same(query("SELECT name FROM TARGET_INFO_NVTX_CUDA_STREAM"), [("producer",)])
        producer, consumer = (stream for stream, in query("SELECT streamId FROM CUPTI_ACTIVITY_KIND_KERNEL ORDER BY start LIMIT 2"))
        calls = "JOIN CUPTI_ACTIVITY_KIND_RUNTIME c USING (correlationId) JOIN StringIds ON id = nameId AND value LIKE 'cuda%'"
        waits = query(f"SELECT syncType, streamId, eventId FROM CUPTI_ACTIVITY_KIND_SYNCHRONIZATION w {calls} AND w.end > c.start ORDER BY c.start")
        same(waits[:2], [(2, consumer, 1), (3, consumer, 0xFFFFFFFF)])
        same(query(f"SELECT streamId, eventId FROM CUPTI_ACTIVITY_KIND_CUDA_EVENT {calls}"), [(producer, 1)])
        self.record("--trace", "kernels", "--", "./scenarios", "everything")
        same([self.report("info")[key] for key in ("kernels", "events")], [4, 4])

    def check_driver(self) -> str:
        self.record("--", "./scenarios", "driver", 10)
        self.expect(30, contexts=3)
        copies = query("SELECT copyKind, bytes FROM CUPTI_ACTIVITY_KIND_MEMCPY")
        assert copies
        same(query("SELECT count(DISTINCT contextId) FROM CUPTI_ACTIVITY_KIND_SYNCHRONIZATION JOIN CUPTI_ACTIVITY_KIND_KERNEL USING (contextId)"), [(3,)])
        return f"the copy between contexts: {copies}"

    def check_threads(self) -> None:
        self.record("--", "./scenarios", "threads", 3000)
        self.expect(3000)
        same(query("SELECT count(DISTINCT value) FROM ThreadNames JOIN StringIds ON id = nameId WHERE value LIKE 'worker-%'"), [(3000,)])

    def check_duration(self) -> None:
        said = self.record("--duration", 4, "--", "./scenarios", "hang", 50)
        assert "had not finished" in said and "linger" in said, said
        self.expect(50, warnings=("recorder_lost_data",))

    def check_signals(self) -> None:
        for target, sent in (("program", signal.SIGKILL), ("record", signal.SIGINT), ("record", signal.SIGKILL)):
            recording = subprocess.Popen(self.command("--", "./scenarios", "hang", 50), stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
            assert recording.stdout
            program = int(figure("hanging", recording.stdout.readline()))
            time.sleep(1)
            os.kill(program if target == "program" else recording.pid, sent)
            if recording.wait() == -signal.SIGKILL:
                same(run(self.warpline, "record", "--recover", "--force").returncode, 0)
                os.kill(program, signal.SIGKILL)
            info = self.report("info")
            same((info["kernels"], info["diagnostics"][0]["code"]), (50, "incomplete_recording"))

    def check_crashes(self) -> str:
        self.record("--", "./scenarios", "abort", 20, status=134)
        self.expect(20, warnings=("incomplete_recording",))
        self.record("--", "./scenarios", "killed", 300, status=137)
        lost = 300 - self.report("info")["kernels"]
        assert lost <= 100, f"{lost} kernels of 10 ms were lost"
        return f"kill -9 lost the last {10 * lost} ms"

    def check_endings(self) -> None:
        for name in ("_exit", "quick_exit", "exec"):
            self.record("--", "./scenarios", name, 1000, status=7)
            self.expect(1000)
        self.record("--", "./scenarios", "spawn", 1000)
        self.expect(2000)

    def check_python_workers(self) -> None:
        for method in ("fork", "forkserver", "spawn"):
            self.record("--", sys.executable, HERE / "worker.py", method)
            self.expect(1000)

    def check_forks_and_reset(self) -> None:
        self.record("--", "./scenarios", "forks", 10)
        self.expect(20)
        self.record("--", "./scenarios", "reset", 10)
        same(self.report("info")["kernels"], 20)

    def check_windows(self) -> None:
        for flags, kernels in ((("--capture-range", "cudaProfilerApi"), 20), (("--capture-range", "wanted"), 40), (("--delay", "2"), 30)):
            self.record(*flags, "--", "./scenarios", "captured", 10)
            self.expect(kernels)

    def check_ranks(self) -> None:
        both = "RANK=0 ./scenarios storm 5 & RANK=1 ./scenarios storm 7 & wait"
        self.record("--", "sh", "-c", both)
        self.expect(12, contexts=2)
        same(run(self.warpline, "record", "-o", "rank%q{RANK}.sqlite", "--", "sh", "-c", both).returncode, 0)
        same([[self.report("info", trace=f"rank{r}.sqlite")[key] for key in ("rank", "kernels")] for r in (0, 1)], [[0, 5], [1, 7]])

    def check_other_profilers(self) -> None:
        for name in ("subscribed", "intruded"):
            said = self.record("--", "./scenarios", name)
            assert "Another profiler" in said and "incomplete" in said, said

    def check_full_disk(self) -> None:
        said = self.record("--", "sh", "-c", "ulimit -f 200; ./scenarios storm 100000")
        assert "runs on unrecorded" in said and "peak_kib" in said and "incomplete" in said, said

    def check_memory(self) -> str:
        few, many = (figure("peak_kib", self.record("--", "./scenarios", "storm", n)) / 1024 for n in (1_000_000, 10_000_000))
        same(query("SELECT count(*) FROM CUPTI_ACTIVITY_KIND_KERNEL"), [(10_000_000,)])
        assert many < few + 32, f"{few} MiB, then {many}"
        return f"{few:.0f} MiB after 1 million launches, {many:.0f} MiB after 10 million"

    def check_waiting_kernels(self) -> None:
        said = self.record("--counters", "--", "./scenarios", "waiting", 20)
        assert "counted 20" in said and "await_flag" in said, said
        assert "count_up" in str(self.report("counters"))
        assert "counted 2" in self.record("--counters-kernel", "await_flag", "--", "./scenarios", "waiting", 2)

    def check_kernel_samples(self) -> None:
        for scenario in (("spills", 200), ("branches", 500), ("spills_after_reset", 200), ("driver", 1000)):
            said = self.record("--kernel-samples", "--", "./scenarios", *scenario)
            files = {row["source_file"] for row in self.report("hotspots")}
            assert scenario[0] == "driver" or str(HERE / "scenarios.cu") in files, (scenario, files, said)

    def check_spills(self) -> None:
        self.record("--", "./scenarios", "spills", 2)
        same(query("SELECT DISTINCT localMemoryPerThread FROM CUPTI_ACTIVITY_KIND_KERNEL"), [(256,)])
        self.record("--counters=full", "--counters-kernel", "spill", "--", "./scenarios", "spills", 2)
        same(self.report("counters")[0]["causes"], ["local_memory"])

    def check_graphs(self) -> None:
        assert "counted 5" in self.record("--stacks", "--counters", "--", "./scenarios", "branches", 5)
        self.expect(20)
        same(query("SELECT count(DISTINCT fromNodeId || ' ' || toNodeId) >= 4 FROM WARPLINE_GRAPH_EDGES"), [(1,)])
        same(query("SELECT count(*) FROM CUPTI_ACTIVITY_KIND_SYNCHRONIZATION WHERE syncType = 2"), [(0,)])
        self.leads_to_launches(HERE / "scenarios.cu")
        self.record("--graphs", "whole", "--", "./scenarios", "branches", 5)
        same(query("SELECT count(*) FROM CUPTI_ACTIVITY_KIND_GRAPH_TRACE"), [(5,)])

    def check_green_context(self) -> None:
        self.record("--", "./scenarios", "green", 10)
        self.expect(10)
        same(query("SELECT numMultiprocessors FROM TARGET_INFO_CUDA_CONTEXT_INFO WHERE isGreenContext"), [(16,)])
        same(query("SELECT count(*) FROM CUPTI_ACTIVITY_KIND_SYNCHRONIZATION"), [(1,)])

    def leads_to_launches(self, source: Path) -> None:
        lines = source.read_text().splitlines()
        rows = self.report("sql", "SELECT DISTINCT short_name, source_file, line FROM kernels")
        assert rows
        for row in rows:
            same(row["source_file"], str(source))
            assert row["short_name"].split("::")[-1] + "<<<" in lines[row["line"] - 1], row

    def workload_bottlenecks(self) -> None:
        for flags in (["--counters"], ["--counters=full"]):
            self.record(*flags, "--", "./bottlenecks")
            rows = {row["short_name"]: row for row in self.report("counters")}
            same([rows[name]["bound"] for name in ("stream_copy", "fma_chain")], ["memory", "compute"])
            causes = {"stream_copy": [], "fma_chain": [], "strided_read": ["uncoalesced"], "bank_conflicts": ["bank_conflicts"]}
            same({name: row["causes"] for name, row in rows.items()}, causes | {"uneven_warps": ["imbalance"], "divergent_lanes": ["divergence"]})
            assert abs(rows["uneven_warps"]["achieved_occupancy_percent"] - 12.6) <= 2

    def workload_pipeline(self) -> None:
        assert self.workloads
        for change in ("none", "graph"):
            self.record("--stacks", "--", "./pipeline", change)
            self.leads_to_launches(self.workloads / "pipeline.cu")

    def workload_contexts(self) -> None:
        def resources(trace: Word) -> object:
            kernels = {(k["name"], k["registers"], k["shared_bytes"], k["occupancy_percent"]) for k in self.report("launches", trace=trace)}
            return kernels, {(r["name"], r["count"], r["kernels"]) for r in self.report("stats", "--by", "range", trace=trace)}

        self.record("--", "./contexts")
        self.expect(272, contexts=3)
        same(resources("run.sqlite"), resources(CONTEXTS))
        self.record("--", "sh", "-c", "./contexts & ./contexts 20 3000 & wait")
        self.expect(544, contexts=6)

    def workload_storm(self) -> None:
        self.record("--", "./launch_storm")
        self.expect(1_000_001)

    def workload_train(self) -> str:
        assert self.workloads
        self.record("--", sys.executable, self.workloads / "train.py", 5, "--nvtx")
        self.expect(self.report("info")["kernels"])
        backward = next(r for r in self.report("stats", "--by", "range") if r["name"] == "backward")
        assert backward["count"] == 8 and backward["kernels"] > 1000, backward
        cupti = query("SELECT value FROM WARPLINE_RECORDING WHERE name = 'cupti'")
        said = self.record("--", sys.executable, self.workloads / "train.py", 60, "--kineto", "kineto.json")
        # Newer versions of PyTorch's profiler stand back, and older ones take CUPTI over.
        assert "ms_per_step" in said and ("Another profiler" in said or self.report("info")["kernels"] > 60 * 400), said
        return f"CUPTI {cupti}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("warpline", type=Path)
    parser.add_argument("only", nargs="?", default="", help="a regular expression for the checks to run")
    parser.add_argument("--workloads", type=Path, help=f"a folder with train.py and {', '.join(WORKLOADS)}")
    args = parser.parse_args()
    checks = Checks(args.warpline.resolve(), args.workloads and args.workloads.resolve())
    sources = [HERE / "scenarios.cu"] + ([checks.workloads / name for name in WORKLOADS] if checks.workloads else [])
    groups = ("check_", "workload_") if checks.workloads else ("check_",)
    failures = 0
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        os.environ["WARPLINE_CACHE_DIR"] = scratch
        builds = [subprocess.Popen(["nvcc", "-O2", "-g", "-lineinfo", "-std=c++17", "-arch=native", source, "-lcuda", "-ldl", "-o", source.stem]) for source in sources]
        same([build.wait() for build in builds], [0] * len(builds))
        for name in vars(Checks):
            if not name.startswith(groups) or not re.search(args.only, name):
                continue
            check: Callable[[], str | None] = getattr(checks, name)
            try:
                print(f"ok    {name} {check() or ''}", flush=True)
            except (AssertionError, LookupError, OSError, ValueError, sqlite3.Error, subprocess.TimeoutExpired) as error:
                failures += 1
                print(f"FAIL  {name}: {error}", flush=True)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
