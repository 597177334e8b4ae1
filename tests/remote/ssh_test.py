"""Records and opens traces through a real ssh and sshd. usage: ssh_test.py WARPLINE"""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from loopback_host import SSHD, LoopbackHost, wait_until

WARPLINE = Path(sys.argv.pop(1)).resolve()
DATA = Path(__file__).resolve().parent.parent / "data"
ODD = "it's $(touch hacked) `id`; a \"b\" ü*!"
# It leaves a real spool, as a CUDA program would.
CUDA = f'cp "{DATA}/everything.events" "$WARPLINE_SPOOL/$$.events"'


def setUpModule():
    global ROOT, HOST
    ROOT = Path(unittest.enterModuleContext(tempfile.TemporaryDirectory()))
    HOST = LoopbackHost(ROOT)
    unittest.addModuleCleanup(HOST.stop)
    # The host is this machine, so the program under test will do as the portable build.
    for file in ("lib/warpline/libwarpline-recorder.so", "share/doc/warpline/LICENSE", "share/warpline/portable", "bin/warpline"):
        (ROOT / "portable" / file).parent.mkdir(parents=True)
        (ROOT / "portable" / file).touch()
    subprocess.run(["strip", WARPLINE, "-o", ROOT / "portable/bin/warpline"], check=True)
    shutil.copy(DATA / "train_b16.sqlite", HOST.home / ODD)
    shutil.copytree(DATA / "ranks", HOST.home / "ranks")
    (HOST.home / "ranks/settings.json").write_text('{"rate": 1}')


class OverSsh(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp(dir=ROOT))
        user = Path(tempfile.mkdtemp(dir=ROOT))
        self.cache = user / ".cache/warpline"
        self.environment = {"PATH": f"{HOST.bin}:/usr/bin:/bin", "HOME": str(user), "WARPLINE_PORTABLE": str(ROOT / "portable")}
        HOST.relay.breaks.clear()

    def tearDown(self):
        self.assertFalse(list(ROOT.rglob("hacked")))

    def start(self, *arguments):
        pipe = subprocess.PIPE
        return subprocess.Popen([WARPLINE, *arguments], cwd=self.folder, env=self.environment, text=True, stdin=subprocess.DEVNULL,
                                stdout=pipe, stderr=pipe, start_new_session=True)

    def finish(self, process, status=0):
        out, self.errors = process.communicate(timeout=200)
        self.assertEqual(process.returncode, status, self.errors)
        return out

    def warpline(self, *arguments, status=0):
        return self.finish(self.start(*arguments), status)

    def info(self, trace):
        return json.loads(self.warpline("info", trace, "--format", "json"))

    def stores(self):
        return sorted(self.cache.glob("*.warpline"))

    def waiting(self):
        return list((HOST.home / ".local/share/warpline/waiting").glob("*"))

    def test_reports_run_there_and_fetch_nothing(self):
        query = "SELECT count(*), 'gpu1:x $HOME' FROM kernels"
        commands = [["stats", "--format", "csv"], ["findings", "--format", "json", "--with-notes"], ["info"], ["sql", query]]
        there = [self.warpline(name, f"gpu1:{ODD}", *rest) for name, *rest in commands]
        self.assertEqual(self.errors, "")
        self.assertEqual(self.stores(), [])
        self.assertEqual(there, [self.warpline(name, DATA / "train_b16.sqlite", *rest) for name, *rest in commands])

    def test_a_gate_keeps_its_status(self):
        self.warpline("diff", f"gpu1:{ODD}", f"gpu1:~/{ODD}", "--fail-above=-1", status=1)
        self.assertEqual(self.stores(), [])

    def test_a_file_of_this_machine_wins(self):
        shutil.copy(DATA / "contexts.sqlite", self.folder / "gpu1:ranks")
        self.assertEqual(self.info("gpu1:ranks")["kernels"], 272)

    def test_errors_name_their_cause(self):
        self.warpline("stats", "gpu1:missing", status=2)
        self.assertIn("missing: There is no such file", self.errors)
        self.warpline("export", "gpu1:missing", "-o", "a.html", status=2)
        self.assertIn("On gpu1: Cannot open missing", self.errors)
        self.warpline("stats", "locked:a", status=2)
        self.assertRegex(self.errors, "(?s)ssh cannot reach locked.*Permission denied")
        self.warpline("record", "--on=-oProxyCommand=touch hacked", "--", "true", status=2)
        self.assertIn("is not the name of a host", self.errors)
        self.warpline("record", "--on", "gpu1:nowhere", "--", "true", status=2)
        self.assertIn("Cannot go to the folder nowhere", self.errors)
        self.warpline("record", "--on", "gpu1", "--", "./missing", status=2)
        self.assertIn("Cannot run ./missing", self.errors)
        self.assertEqual(self.waiting(), [])

    def test_a_folder_of_ranks_is_fetched_once(self):
        self.warpline("export", "gpu1:ranks", "-o", "there")
        self.assertEqual(len(self.stores()), 4)
        before = HOST.relay.received
        self.warpline("export", "gpu1:ranks", "-o", "again")
        self.assertLess(HOST.relay.received - before, min(store.stat().st_size for store in self.stores()))
        self.warpline("export", DATA / "ranks", "-o", "here")
        self.assertEqual(*((self.folder / name / "kernels.csv").read_text() for name in ("there", "here")))

    def test_fetching_resumes_after_a_break(self):
        events = [{"ph": "X", "cat": "kernel", "name": f"k{i}_" + "x" * 100, "pid": 0, "tid": 7, "ts": 10 * i, "dur": 5} for i in range(10_000)]
        (HOST.home / "large.json").write_text(json.dumps({"traceEvents": events}))
        self.warpline("index", "gpu1:large.json")

        def has_kept(size):
            return lambda: any(store.stat().st_size > size for store in self.stores())

        # The second connection brings nothing, which ends the first command.
        HOST.relay.breaks[:] = [(1_000_000, has_kept(700_000)), (100_000, None)]
        before = HOST.relay.received
        self.warpline("export", "gpu1:large.json", "-o", "a.sqlite", status=2)
        self.assertIn("What has been fetched is kept", self.errors)
        HOST.relay.breaks[:] = [(600_000, has_kept(1_100_000))]
        self.warpline("export", "gpu1:large.json", "-o", "a.sqlite")
        [store] = self.stores()
        self.assertLess(HOST.relay.received - before, store.stat().st_size + 3 * 300_000)
        self.assertEqual(self.info("a.sqlite")["kernels"], 10_000)

    def test_a_damaged_store_is_refused(self):
        shutil.copy(DATA / "contexts.sqlite", HOST.home / "damaged.sqlite")
        self.warpline("index", "gpu1:damaged.sqlite")
        self.warpline("export", "gpu1:damaged.sqlite", "-o", "a.html")
        [store] = self.stores()
        part = store.with_stem(store.stem + "-part")
        part.write_bytes(b"not its start")
        store.unlink()
        self.warpline("export", "gpu1:damaged.sqlite", "-o", "b.html", status=2)
        self.assertIn("no valid copy", self.errors)
        self.assertEqual(self.stores(), [])

    def test_arguments_output_variables_and_status_pass_through(self):
        (HOST.home / "my project").mkdir()
        self.environment.update(TOKEN="hunter2", OTHER="private")
        (self.folder / "run.sqlite").write_text("old")
        script = CUDA + '; printf "%s|" "$@" "${PWD##*/}" "$TOKEN$OTHER"; cat; echo said >&2; exit 3'
        out = self.warpline("record", "--on", "gpu1:my project", "--env", "TOKEN", "--", "sh", "-c", script, "sh", ODD, "", "--on", "a\nb", status=3)
        self.assertEqual(out, f"{ODD}||--on|a\nb|my project|hunter2|")
        self.assertRegex(self.errors, "(?s)^said\n.*Moved the recording from gpu1 to run-2.sqlite")
        self.assertEqual((self.folder / "run.sqlite").read_text(), "old")
        self.assertEqual(self.info("run-2.sqlite")["kernels"], 4)
        self.assertEqual(self.waiting(), [])

    def test_only_force_replaces_and_only_a_trace(self):
        shutil.copy(DATA / "contexts.sqlite", self.folder / "trace.db")
        (self.folder / "notes.txt").write_text("mine")
        self.warpline("record", "--on", "gpu1", "-o", "trace.db", "--", "touch", "hacked", status=2)
        for name in ("trace.db", "notes.txt"):
            self.warpline("record", "--on", "gpu1", "-o", name, "--force", "--", "sh", "-c", CUDA)
        self.assertEqual((self.folder / "notes.txt").read_text(), "mine")
        self.assertEqual([self.info(name)["kernels"] for name in ("trace.db", "notes-2.txt")], [4, 4])

    def test_the_users_own_sources_come_too(self):
        names = ["code/train.py", "code/gone.py", "code/id_rsa", "lib/python3.12/site-packages/torch/nn.py"]
        for name in names[:1] + names[2:]:
            (HOST.home / name).parent.mkdir(parents=True, exist_ok=True)
            (HOST.home / name).write_text("step()\n")
        frames = [{"ph": "X", "cat": "python_function", "name": f"{HOST.home / name}(1): f", "pid": 1, "tid": 1, "ts": 1, "dur": 5} for name in names]
        (HOST.home / "frames.json").write_text(json.dumps({"traceEvents": frames}))
        self.warpline("record", "--on", "gpu1", "-o", "r%q{NOTHING}.sqlite", "--", "sh", "-c", 'cp frames.json "$WARPLINE_SPOOL/../r2.sqlite"')
        copies = self.folder / "r2.sqlite.sources"
        self.assertEqual([file for file in copies.rglob("*") if file.is_file()], [copies / (HOST.home / names[0]).relative_to("/")])
        self.assertTrue((self.folder / "runset.sqlite").exists())

    def test_ctrl_c_reaches_the_program_and_the_trace_still_comes(self):
        process = self.start("record", "--on", "gpu1", "--", "sh", "-c", CUDA + "; trap 'echo caught; exit 5' INT; echo ready; while :; do sleep 0.1; done")
        self.assertEqual(process.stdout.readline(), "ready\n")
        os.killpg(process.pid, signal.SIGINT)
        self.assertEqual(self.finish(process, status=5), "caught\n")
        self.assertEqual(self.info("run.sqlite")["kernels"], 4)

    def test_after_a_break_the_program_runs_on_and_its_recording_can_be_fetched(self):
        script = "echo ready; while [ ! -e go ]; do sleep 0.1; echo tick; done; echo finished; " + CUDA
        process = self.start("record", "--on", "gpu1", "-o", "long.sqlite", "--", "sh", "-c", script)
        self.assertEqual(process.stdout.readline(), "ready\n")
        HOST.relay.cut()
        self.finish(process, status=2)
        self.assertIn("warpline record --recover --on gpu1", self.errors)
        self.warpline("record", "--recover", "--on", "gpu1", status=2)
        self.assertIn("still being recorded", self.errors)
        (HOST.home / "go").touch()

        def is_fetched():
            self.errors = self.start("record", "--recover", "--on", "gpu1").communicate()[1]
            return "still being recorded" not in self.errors

        wait_until(is_fetched)
        self.assertIn("finished", self.errors)
        self.assertEqual(self.info("long.sqlite")["kernels"], 4)
        self.assertEqual(self.waiting(), [])

    def test_the_build_is_sent_once_and_again_when_it_changes(self):
        self.warpline("stats", "gpu1:ranks")
        builds = HOST.home / ".cache/warpline-builds"
        before = {build: build.stat().st_ino for build in builds.iterdir()}
        archive = shutil.make_archive(str(self.folder / "build"), "gztar", ROOT, "portable")
        self.warpline("stats", "gpu1:ranks")
        self.assertEqual(before, {build: build.stat().st_ino for build in builds.iterdir()})
        self.environment["WARPLINE_PORTABLE"] = archive
        self.warpline("stats", "gpu1:ranks")
        self.assertEqual(len(list(builds.iterdir())), len(before) + 1)
        Path(archive).write_bytes(Path(archive).read_bytes()[:100_000])
        self.warpline("stats", "gpu1:ranks", status=2)
        self.assertIn("cannot be started on gpu1", self.errors)
        self.assertEqual(len(list(builds.iterdir())), len(before) + 1)


if not SSHD:
    print("There is no sshd. ./dev test-tools installs it.")
    sys.exit(77)
unittest.main()
