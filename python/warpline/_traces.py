"""A run, and a comparison of two."""

from __future__ import annotations

import base64
import csv
import html
import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol, Union

from warpline._command import THRESHOLD_EXCEEDED, Option, reports, run

if TYPE_CHECKING:
    from pandas import DataFrame

PathLike = Union[str, "os.PathLike[str]"]


class Report(Protocol):
    def __call__(self, **options: Option) -> DataFrame: ...


def _name_of(path: PathLike) -> str:
    """A local path is made absolute, since a notebook may change its folder later. HOST:PATH stays as it is."""
    name = os.path.expanduser(path)
    return name if ":" in name and not os.path.exists(name) else os.path.abspath(name)


def _table(command: str, operands: Sequence[str], options: Mapping[str, Option]) -> DataFrame:
    # The `warpline` command starts through this package, and should not wait for pandas.
    import pandas

    answer = json.loads(run(command, operands, {**options, "format": "json", "with_notes": True}).stdout)
    if answer["rows"]:
        # Through floats, a column of nanoseconds with a gap in it would lose its last digits.
        frame = pandas.DataFrame({key: _column([row[key] for row in answer["rows"]]) for key in answer["rows"][0]})
    else:
        header = run(command, operands, {**options, "format": "csv"}).stdout.decode().splitlines()
        frame = pandas.DataFrame(columns=next(csv.reader(header), []))
    frame.attrs.update(notes=answer["notes"], scope=answer["scope"])
    return frame


def _column(values: list[object]) -> object:
    import pandas

    kinds = {type(value) for value in values}
    if kinds == {int, type(None)}:
        return pandas.array(values, dtype="Int64")
    return pandas.Series(values, dtype=object if kinds & {list, dict} else None)


@dataclass(frozen=True)
class Picture:
    """A stretch of the timeline, which a notebook shows."""

    png: bytes

    def _repr_png_(self) -> bytes:
        return self.png

    def __repr__(self) -> str:
        return f"<a picture of {len(self.png)} bytes>"


class Trace:
    """One run. Each report of the command line is a method, such as `stats(by="range")` or `findings()`.

    A method takes the command's flags as keywords, and returns a data frame with the report's caveats in
    `attrs["notes"]` and what its scope leaves out in `attrs["scope"]`.
    """

    def __init__(self, paths: Sequence[PathLike], options: Mapping[str, Option]) -> None:
        self._paths = [_name_of(path) for path in paths]
        self._options = dict(options)
        info = json.loads(run("info", self._paths, {**options, "format": "json", "with_notes": True}).stdout)
        self.verdict: str = info["rows"][0]["verdict"]
        self.notes: list[str] = [note for note in [info["scope"]["description"], *info["notes"]] if note]

    def __getattr__(self, name: str) -> Report:
        if name.startswith("_") or name not in reports():
            raise AttributeError(f"There is no report {name!r}. There are: {', '.join(reports())}.")

        def report(**options: Option) -> DataFrame:
            return _table(name, self._paths, {**self._options, **options})

        report.__name__ = name
        report.__doc__ = reports()[name]
        return report

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *reports()]

    def sql(self, query: str, **options: Option) -> DataFrame:
        """The rows of one SQLite statement on the tables `kernels`, `copies`, `calls`, `ranges` and others."""
        return _table("sql", [*self._paths, query], {**self._options, **options})

    def picture(self, **options: Option) -> Picture:
        """A few typical steps, or the time between `from_` and `to`."""
        return Picture(run("picture", self._paths, {**self._options, **options, "output": "-"}).stdout)

    def __repr__(self) -> str:
        return "\n".join([self.verdict, *self.notes])

    def _repr_html_(self) -> str:
        notes = "".join(f"<br><small>{html.escape(note)}</small>" for note in self.notes)
        picture = base64.b64encode(self.picture().png).decode()
        # A notebook would set what stands between two dollar signs as a formula.
        return (
            f'<p class="tex2jax_ignore mathjax_ignore"><b>{html.escape(self.verdict)}</b>{notes}</p>'
            f'<img alt="The timeline" style="max-width:100%" src="data:image/png;base64,{picture}">'
        )


class Comparison:
    """Two runs. Printed, it is what `warpline diff` says of them."""

    def __init__(self, before: PathLike, after: PathLike, options: Mapping[str, Option]) -> None:
        self._paths = [_name_of(before), _name_of(after)]
        self._options = dict(options)
        self._summary = run("diff", self._paths, {**options, "top": 10}).stdout.decode()

    def diff(self, **options: Option) -> DataFrame:
        """What changed for each kernel, or with `by` for each idle cause, finding, operator, module or class."""
        return _table("diff", self._paths, {**self._options, **options})

    def assert_not_slower(self, *, step_percent: float | None = None, kernel_percent: float | None = None) -> None:
        """Raises an AssertionError that says what changed, if the step time or the kernel time grew by more.

        Runs that cannot be compared, as when one has no kernels, raise a WarplineError and never pass.
        """
        if step_percent is None and kernel_percent is None:
            raise TypeError("Give a limit: step_percent, kernel_percent or both.")
        done = run("diff", self._paths, {**self._options, "fail_step_above": step_percent, "fail_above": kernel_percent, "top": 0})
        if done.returncode == THRESHOLD_EXCEEDED:
            raise AssertionError(done.stderr.decode(errors="replace").removeprefix("warpline: ") + "\n" + self._summary)

    def __repr__(self) -> str:
        return self._summary


def open(path: PathLike, *more: PathLike, **options: Option) -> Trace:
    """Opens a trace, a folder of ranks, a pattern or HOST:PATH. Options such as `gpu=0` hold for all its reports."""
    return Trace([path, *more], options)


def compare(before: PathLike, after: PathLike, **options: Option) -> Comparison:
    """Compares two runs, each a trace, a folder, a pattern or HOST:PATH."""
    return Comparison(before, after, options)
