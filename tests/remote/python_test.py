"""Tests the Python module. usage: python_test.py WARPLINE"""

import importlib.util
import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

if importlib.util.find_spec("pandas") is None:
    print("There is no pandas. ./dev test-tools installs it.")
    sys.exit(77)

ROOT = Path(__file__).resolve().parent.parent.parent
TRAIN = ROOT / "tests/data/train_b16.sqlite"
os.environ["WARPLINE_PROGRAM"] = sys.argv.pop(1)
sys.path.insert(0, str(ROOT / "python"))
warpline = importlib.import_module("warpline")


def setUpModule():
    os.environ["WARPLINE_CACHE_DIR"] = unittest.enterModuleContext(tempfile.TemporaryDirectory())


def written(events, ending=""):
    path = Path(tempfile.mkdtemp(dir=os.environ["WARPLINE_CACHE_DIR"])) / "--trace.json"
    path.write_text(json.dumps({"traceEvents": events})[: -len(ending) or None])
    return path


def kernel(name, start, **arguments):
    return {"ph": "X", "cat": "kernel", "name": name, "pid": 0, "tid": 7, "ts": start, "dur": 5, "args": arguments}


class Module(unittest.TestCase):
    def test_every_report_is_a_method_with_the_rows_of_its_command(self):
        run = warpline.open(TRAIN)
        for name in ("info", "stats", "findings", "steps", "launches", "idle", "path", "host", "ranks", "counters", "hotspots", "memory", "diagnostics"):
            self.assertIn(name, dir(run))
            printed = json.loads(subprocess.check_output([os.environ["WARPLINE_PROGRAM"], name, TRAIN, "--format=json", "--with-notes"]))
            frame = getattr(run, name)()
            self.assertEqual((len(frame), frame.attrs["notes"]), (len(printed["rows"]), printed["notes"]), name)
            self.assertGreater(len(frame.columns), 1, name)
        self.assertEqual(run.info().verdict[0], run.verdict)
        self.assertIn("by: What to group by", run.stats.__doc__)
        self.assertRaisesRegex(AttributeError, "There are: info", getattr, run, "record")

    def test_keywords_are_flags(self):
        run = warpline.open(TRAIN, range="backward")
        self.assertEqual(run.stats()["count"].sum(), run.sql("SELECT count(*) AS n FROM kernels").n[0])
        self.assertLess(run.stats()["count"].sum(), run.stats(range=None)["count"].sum())
        self.assertRegex(run.stats(top=2).attrs["notes"][-1], "first 2 of")
        self.assertEqual(list(run.sql("SELECT name, id FROM kernels", from_="1000s").columns), ["name", "id"])

    def test_large_numbers_stay_exact_beside_gaps(self):
        frame = warpline.open(TRAIN).sql("SELECT 1760000000123456789 AS t UNION ALL SELECT NULL")
        self.assertEqual((int(frame.t[0]), list(frame.t.isna())), (1760000000123456789, [False, True]))

    def test_lost_data_is_among_the_notes(self):
        run = warpline.open(written([kernel("a", 1), kernel("b", 10)], ending="x" * 20))
        self.assertRegex("\n".join(run.stats().attrs["notes"]), "warning")
        self.assertRegex(repr(run), "warning")

    def test_errors_give_their_cause(self):
        self.assertRaisesRegex(warpline.WarplineError, "no such file", warpline.open, "missing.sqlite")
        self.assertRaisesRegex(warpline.WarplineError, "no such table", warpline.open(TRAIN).sql, "SELECT * FROM absent")

    def test_a_notebook_gets_the_verdict_and_a_picture_and_names_stay_text(self):
        run = warpline.open(written([kernel("a", 1)]))
        run.verdict += "<script>"
        self.assertIn("&lt;script&gt;", run._repr_html_())
        self.assertIn("data:image/png;base64,iVBOR", run._repr_html_())

    def test_a_comparison_serves_a_test(self):
        fast, slow = (written([{**kernel("a", 100 * i), "dur": length} for i in range(20)]) for length in (5, 10))
        warpline.compare(slow, fast).assert_not_slower(kernel_percent=0)
        runs = warpline.compare(fast, slow)
        self.assertEqual(runs.diff().change_percent[0], 100)
        runs.assert_not_slower(kernel_percent=101)
        self.assertRaisesRegex(AssertionError, "above the limit of 99", runs.assert_not_slower, kernel_percent=99)
        self.assertRaises(TypeError, runs.assert_not_slower)
        empty = written([{**kernel("a", 1), "cat": "cpu_op"}])
        self.assertRaises(warpline.WarplineError, lambda: warpline.compare(fast, empty).assert_not_slower(kernel_percent=5))


unittest.main()
