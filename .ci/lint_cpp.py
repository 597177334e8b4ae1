"""Runs clang-tidy on every translation unit, and compiles the product's with warnings as errors.

A unity build can hide a missing #include, so each of the product's files is also compiled alone.

A check that passed is skipped for as long as its file, the project headers that it includes, its flags, the
configuration and the tools stay the same. Where the checkout lies does not matter.
"""

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PASSED = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "warpline-lint"
CONFIGURATION = ROOT / ".clang-tidy"
UNWANTED_FLAGS = re.compile(r" -DNDEBUG| -Winvalid-pch -include \S+")
PROJECT_INCLUDE = re.compile(r'^#include "([^"]+)"', re.MULTILINE)


@dataclass(frozen=True)
class Check:
    source: Path
    command: tuple[str, ...]


def checks_of(source: Path, compiler: str, flags: list[str], is_unity: bool) -> list[Check]:
    # Clang's own warnings are left to the compiler that builds the project.
    tidy = ("clang-tidy", "--quiet", f"--config-file={CONFIGURATION}", str(source), "--", *flags, "-w")
    checks = [Check(source, tidy)]
    if not source.is_relative_to(ROOT / "tests"):
        parts = [Path(name).resolve() for name in PROJECT_INCLUDE.findall(text_of(source))] if is_unity else []
        checks += [Check(one, (compiler, *flags, "-Werror", "-fsyntax-only", str(one))) for one in [source, *parts]]
    return checks


def read_checks(build: Path) -> list[Check]:
    checks = []
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source = Path(entry["file"]).resolve()
        is_unity = source.parent.name == "Unity"
        # Asserts are linted too, and a precompiled header is of no use to another compiler.
        words = shlex.split(UNWANTED_FLAGS.sub("", entry["command"]))
        if is_unity or not source.is_relative_to(build):
            checks += checks_of(source, words[0], words[1 : words.index("-o")], is_unity)
    return checks


@cache
def text_of(path: Path) -> str:
    return path.read_text()


@cache
def version_of(program: str) -> str:
    output = subprocess.run([program, "--version"], capture_output=True, text=True, check=True).stdout
    return next(line for line in output.splitlines() if line.strip())


def project_files(source: Path) -> list[Path]:
    found = [source]
    for path in found:
        included = (ROOT / name for name in PROJECT_INCLUDE.findall(text_of(path)))
        found.extend(header for header in included if header.exists() and header not in found)
    return found


def key_of(check: Check) -> str:
    files = [*project_files(check.source), CONFIGURATION, Path(__file__).resolve()]
    parts = [version_of(check.command[0]), " ".join(check.command)] + [f"{path}\n{text_of(path)}" for path in files]
    return hashlib.sha256("\0".join(parts).replace(str(ROOT), "").encode()).hexdigest()


def passes(check: Check, marker: Path) -> bool:
    done = subprocess.run(check.command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if done.returncode == 0:
        marker.touch()
    else:
        print(done.stdout, flush=True)
    return done.returncode == 0


def main() -> int:
    checks = read_checks(Path(sys.argv[1]).resolve())
    PASSED.mkdir(parents=True, exist_ok=True)
    markers = {check: PASSED / key_of(check) for check in checks}
    stale = [check for check in checks if not markers[check].exists()]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        failures = list(pool.map(lambda check: passes(check, markers[check]), stale)).count(False)
    print(f"lint: {len(checks)} checks, {len(stale)} run anew, {failures} with findings")
    return 1 if failures or not checks else 0


if __name__ == "__main__":
    sys.exit(main())
