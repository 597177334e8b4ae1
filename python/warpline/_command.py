"""Runs the command line, and turns keyword arguments into its flags."""

from __future__ import annotations

import json
import subprocess
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, Union

from warpline._program import program

Option = Union[str, int, float, bool, Sequence[str], None]

THRESHOLD_EXCEEDED = 1


class WarplineError(Exception):
    """A trace cannot be read, or an argument is wrong. The text gives the cause."""


def flags_of(options: Mapping[str, Option]) -> list[str]:
    """`whole_trace=True` is --whole-trace. `from_` is --from, since Python keeps that word for itself."""
    flags = []
    for name, value in options.items():
        flag = "--" + name.rstrip("_").replace("_", "-")
        if value is True:
            flags.append(flag)
        elif value == "":
            raise WarplineError(f"{name} is empty.")
        elif value is not None and value is not False:
            values: Sequence[object] = value if isinstance(value, (list, tuple)) else [value]
            flags += [f"{flag}={one}" for one in values]
    return flags


def run(command: str, operands: Sequence[str], options: Mapping[str, Option]) -> subprocess.CompletedProcess[bytes]:
    words = [str(program()), command, *flags_of(options), "--", *operands]
    done = subprocess.run(words, stdin=subprocess.DEVNULL, capture_output=True)
    if done.returncode not in (0, THRESHOLD_EXCEEDED):
        cause = done.stderr.decode(errors="replace").strip().removeprefix("warpline: ")
        raise WarplineError(cause or f"warpline {command} ended with status {done.returncode}.")
    return done


@cache
def reports() -> dict[str, str]:
    """The reports on one run, each with its help. The server for assistants lists them from the program's registry."""
    request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/list"}) + "\n"
    done = subprocess.run([str(program()), "mcp"], input=request.encode(), capture_output=True, check=True)
    tools: list[dict[str, Any]] = json.loads(done.stdout)["result"]["tools"]
    found = {}
    for tool in tools:
        schema = tool["inputSchema"]
        if schema["required"] == ["trace"] and "format" in schema["properties"]:
            options = [_describe(name, about) for name, about in schema["properties"].items() if name not in ("trace", "format")]
            found[tool["name"]] = "\n".join([tool["description"] + ".", "", *options])
    return found


def _describe(name: str, schema: Mapping[str, Any]) -> str:
    choices = f" One of: {', '.join(schema['enum'])}." if "enum" in schema else ""
    return f"{'from_' if name == 'from' else name}: {schema['description']}.{choices}"
