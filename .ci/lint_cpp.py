"""Runs clang-tidy on every translation unit, and compiles the product's with warnings as errors.

A unit that passed is skipped for as long as its content, the project headers that it includes, its flags, the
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
PROJECT_INCLUDE = re.compile(r'^#include "([^"]+)"', re.MULTILINE)


@dataclass(frozen=True)
class Unit:
    source: Path
    compiler: str
    flags: tuple[str, ...]

    @property
    def is_test(self) -> bool:
        return self.source.is_relative_to(ROOT / "tests")


def read_units(build: Path) -> list[Unit]:
    units = []
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source = Path(entry["file"]).resolve()
        words = shlex.split(entry["command"])
        if not source.is_relative_to(build):
            units.append(Unit(source, words[0], tuple(words[1 : words.index("-o")])))
    return units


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


def key_of(unit: Unit) -> str:
    configuration = [folder / ".clang-tidy" for folder in unit.source.parents if folder.is_relative_to(ROOT)]
    files = project_files(unit.source) + [path for path in configuration if path.exists()] + [Path(__file__).resolve()]
    parts = [version_of("clang-tidy"), version_of(unit.compiler), " ".join(unit.flags).replace(str(ROOT), "")]
    parts += [f"{path.relative_to(ROOT)}\n{text_of(path)}" for path in files]
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()


def check(unit: Unit, marker: Path) -> bool:
    # Asserts are linted too, and clang's own warnings are left to the compiler that builds the project.
    flags = [flag for flag in unit.flags if flag != "-DNDEBUG"]
    commands = [["clang-tidy", "--quiet", str(unit.source), "--", *flags, "-w"]]
    if not unit.is_test:
        commands.append([unit.compiler, *flags, "-Werror", "-fsyntax-only", str(unit.source)])
    for command in commands:
        done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        if done.returncode != 0:
            print(done.stdout, flush=True)
            return False
    marker.touch()
    return True


def main() -> int:
    units = read_units(Path(sys.argv[1]).resolve())
    PASSED.mkdir(parents=True, exist_ok=True)
    markers = {unit: PASSED / key_of(unit) for unit in units}
    stale = [unit for unit in units if not markers[unit].exists()]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        failures = list(pool.map(lambda unit: check(unit, markers[unit]), stale)).count(False)
    print(f"lint: {len(units)} units, {len(stale)} checked anew, {failures} with findings")
    return 1 if failures or not units else 0


if __name__ == "__main__":
    sys.exit(main())
