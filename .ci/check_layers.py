"""Fails if a file includes what its folder may not. docs/architecture.md draws the same layers."""

import re
import sys
from functools import cache
from graphlib import CycleError, TopologicalSorter
from pathlib import Path, PurePosixPath

ROOT = Path(__file__).resolve().parent.parent
INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*["<]([^">]+)[">]', re.MULTILINE)
QT = "Qt"
SYSTEM_TEST = re.compile(r"^[ \t]*#.*\b(_WIN32|_WIN64|_MSC_VER|__MINGW\w+|__linux__|Q_OS_\w+|windows\.h)", re.MULTILINE)

# Each layer may include itself, the layers that it names, and what those may include.
LAYERS: dict[str, tuple[str, ...]] = {
    "occupancy": (),
    "timeline/base": (),
    "timeline/platform": ("timeline/base",),
    "timeline/names": ("timeline/base",),
    "timeline/model": ("timeline/names",),
    "timeline/store": ("timeline/model", "timeline/platform"),
    "timeline/query": ("timeline/model",),
    "timeline/counters": ("timeline/model",),
    "timeline/table": ("timeline/query", "timeline/counters", "occupancy"),
    "timeline/analysis": ("timeline/table",),
    "timeline/sql": ("timeline/analysis", "timeline/platform"),
    "importers": ("timeline/store",),
    "views": (QT, "timeline/sql", "timeline/store"),
    "app/sqlite": ("timeline/platform",),
    "app/recorder": ("app/sqlite", "timeline/names"),
    "app/remote": ("importers",),
    "app/files": ("app/sqlite", "app/remote", "timeline/sql"),
    "app/cli": ("app/files", "app/recorder"),
    "app/gui": ("app/files", "app/recorder", "views"),
    QT: (),
}
# A recording is written in the schema of an Nsight Systems export, so the two share that schema's numbers.
SHARED_FILES = {("app/recorder", "importers/nsys/export_numbers.h"), ("app/recorder", "importers/nsys/payload_layout.h")}
TOP_FOLDERS = {layer.split("/")[0] for layer in LAYERS} - {QT}


@cache
def reach_of(layer: str) -> frozenset[str]:
    return frozenset({layer}.union(*map(reach_of, LAYERS[layer])))


def layer_of(name: str) -> str | None:
    return next((layer for layer in LAYERS if name.startswith(layer + "/")), None)


def fault_of(layer: str, included: str) -> str | None:
    """Why a file of `layer` may not include this, or None."""
    if ".." in PurePosixPath(included).parts or included.startswith(("/", "./")):
        return "include it by its path from the root"
    if re.match(r"Q[A-Zt]|q[a-z0-9]+\.h$", included):
        return None if QT in reach_of(layer) else f"{layer} may not use Qt"
    if included.split("/")[0] not in TOP_FOLDERS | {"tests"} or (layer, included) in SHARED_FILES:
        return None
    return None if layer_of(included) in reach_of(layer) else f"{layer} may not include {Path(included).parent}"


def find_faults() -> list[str]:
    faults = []
    folders: dict[str, set[str]] = {}
    for path in sorted(path for top in TOP_FOLDERS for path in (ROOT / top).rglob("*") if path.suffix in (".h", ".cpp")):
        name = path.relative_to(ROOT)
        layer = layer_of(name.as_posix())
        if layer is None:
            faults.append(f"{name}: its folder is in no layer")
            continue
        text = path.read_text()
        if layer != "timeline/platform" and (asked := SYSTEM_TEST.search(text)):
            faults.append(f"{name}: {asked[1]}: what differs between systems belongs in timeline/platform")
        for match in INCLUDE.finditer(text):
            if fault := fault_of(layer, match[1]):
                line = text.count("\n", 0, match.start()) + 1
                faults.append(f"{name}:{line}: {match[1]}: {fault}")
            elif layer_of(match[1]) and Path(match[1]).parent != name.parent:
                folders.setdefault(str(name.parent), set()).add(str(Path(match[1]).parent))
    try:
        TopologicalSorter(folders).prepare()
    except CycleError as cycle:
        faults.append("these folders include each other: " + " -> ".join(reversed(cycle.args[1])))
    return faults


def main() -> int:
    faults = find_faults()
    for fault in faults:
        print(fault)
    if faults:
        print(f"The layers are listed in {Path(__file__).resolve().relative_to(ROOT)}.")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
