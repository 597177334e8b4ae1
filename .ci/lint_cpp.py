"""Runs clang-tidy on every translation unit, and compiles the product's files with warnings as errors.

A unity build can hide a missing #include, so each of those files is compiled alone. That has the build's precompiled
header, for speed. Those for Windows are cross-compiled.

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


def tidy(source: Path, flags: list[str]) -> Check:
    # Clang's own warnings are left to the compiler that builds the project.
    return Check(source, ("clang-tidy", "--quiet", f"--config-file={CONFIGURATION}", str(source), "--", *flags, "-w"))


def words_of(command: str) -> list[str]:
    """The compiler and its flags, without the files."""
    words = shlex.split(command)
    return words[: words.index("-o")]


def checks_of(source: Path, command: str, is_unity: bool) -> list[Check]:
    # Asserts are linted too, and a precompiled header is of no use to another compiler.
    checks = [tidy(source, words_of(UNWANTED_FLAGS.sub("", command))[1:])]
    if "tests" not in source.relative_to(ROOT).parts:
        parts = [Path(name).resolve() for name in PROJECT_INCLUDE.findall(text_of(source))] if is_unity else [source]
        checks += [Check(part, (*words_of(command), "-Werror", "-fsyntax-only", str(part))) for part in parts]
    return checks


def read_checks(build: Path) -> list[Check]:
    checks = []
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source = Path(entry["file"]).resolve()
        is_unity = source.parent.name == "Unity"
        if is_unity or not source.is_relative_to(build):
            checks += checks_of(source, entry["command"], is_unity)
    return checks


def windows_checks() -> list[Check]:
    """The platform layer needs no library, so it is checked for Windows without the rest of the cross build."""
    target = "x86_64-w64-mingw32"
    compiler = f"{target}-g++-posix"
    library = Path(subprocess.check_output([compiler, "-print-file-name=include"], text=True).strip()) / "c++"
    flags = ["-std=c++20", f"-I{ROOT}"]
    warnings = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Wconversion", "-Wno-sign-conversion"]
    warnings += ["-Wno-missing-field-initializers", "-Werror"]
    for_clang = [f"--target={target}", "-nostdinc++", f"-isystem{library}", f"-isystem{library / target}"]
    platform = ROOT / "timeline/platform"
    checks = [tidy(source, flags + for_clang) for source in sorted(platform.glob("windows/*.cpp"))]
    for source in sorted([*platform.glob("*.cpp"), *platform.glob("windows/*.cpp")]):
        checks.append(Check(source, (compiler, *flags, *warnings, "-c", "-o", os.devnull, str(source))))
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
    checks = read_checks(Path(sys.argv[1]).resolve()) + windows_checks()
    PASSED.mkdir(parents=True, exist_ok=True)
    markers = {check: PASSED / key_of(check) for check in checks}
    stale = [check for check in checks if not markers[check].exists()]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        failures = list(pool.map(lambda check: passes(check, markers[check]), stale)).count(False)
    print(f"lint: {len(checks)} checks, {len(stale)} run anew, {failures} with findings")
    return 1 if failures or not checks else 0


if __name__ == "__main__":
    sys.exit(main())
