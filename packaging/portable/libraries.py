"""Gives an installed folder every library that it needs, except glibc's, as regular files in lib/warpline.

The folder may then be moved, since each file finds the others by a relative path, and no environment variable is set.
"""

import re
import shutil
import subprocess
import sys
from pathlib import Path

from wheel_backend import files_in, run

GLIBC = (2, 28)
GLIBC_LIBRARIES = {"ld-linux-x86-64.so.2", "libc.so.6", "libdl.so.2", "libm.so.6", "libpthread.so.0", "librt.so.1"}
LIBRARIES = "lib/warpline"
RECORDER = f"{LIBRARIES}/libwarpline-recorder.so"


def binaries_in(folder: Path) -> list[Path]:
    return [file for file in files_in(folder) if file.read_bytes().startswith(b"\x7fELF")]


def headers_of(binary: Path) -> str:
    return subprocess.check_output(["objdump", "--private-headers", binary], text=True)


def needed_by(binary: Path) -> set[str]:
    return set(re.findall(r"NEEDED +(\S+)", headers_of(binary))) - GLIBC_LIBRARIES


def use_system_folders(binary: Path, prefix: Path) -> None:
    """Makes a library look for its data, such as the settings of fonts, in the system's folders and not in `prefix`."""
    old = bytes(prefix)

    def moved(match: re.Match[bytes]) -> bytes:
        text = match[0].replace(old + b"/etc", b"/etc").replace(old + b"/var", b"/var").replace(old, b"/usr")
        return text.ljust(len(match[0]), b"\0")

    binary.write_bytes(re.sub(re.escape(old) + rb"[^\0]*", moved, binary.read_bytes()))


def bundle_libraries(folder: Path, prefix: Path, loaded: list[str]) -> set[str]:
    """Copies the libraries in `loaded` and all that are linked, and returns their paths within the prefix's lib."""
    if not (folder / RECORDER).exists():
        sys.exit("The portable builds need the recorder, and so the CUDA Toolkit 12.8 or later, with CUPTI and NVTX.")
    # A program's RPATH wins over $LD_LIBRARY_PATH, which may hold older libraries of the same names.
    for program in binaries_in(folder / "bin"):
        run(prefix / "bin/patchelf", "--force-rpath", "--set-rpath", f"$ORIGIN/../{LIBRARIES}", program)
    # The recorder has a RUNPATH instead, since CUPTI and the driver would inherit an RPATH, and with it our libraries.
    run(prefix / "bin/patchelf", "--set-rpath", "$ORIGIN", folder / RECORDER)

    bundled: set[str] = set()
    wanted = set(loaded).union(*map(needed_by, binaries_in(folder)))
    while missing := wanted - bundled:
        for name in missing:
            copy = folder / LIBRARIES / name
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(prefix / "lib" / name, copy)
            run(prefix / "bin/x86_64-conda-linux-gnu-strip", "--strip-unneeded", copy)
            use_system_folders(copy, prefix)
            wanted |= needed_by(copy)
        bundled |= missing
    return bundled


def check_libraries(folder: Path) -> None:
    """Fails unless the folder runs with nothing but the oldest glibc that it is meant for."""
    faults = [f"The recorder would bring {name} into the recorded program." for name in needed_by(folder / RECORDER)]
    for binary in binaries_in(folder):
        headers = headers_of(binary)
        for name in needed_by(binary):
            if not (folder / LIBRARIES / name).is_file():
                faults.append(f"{binary.name} needs {name}, which is not bundled.")
        for version in set(re.findall(r" GLIBC_(\S+)", headers.partition("Version References:")[2])):
            if not version[0].isdigit() or tuple(map(int, version.split("."))) > GLIBC:
                faults.append(f"{binary.name} needs GLIBC_{version}.")
        for search_path in re.findall(r"R(?:UN)?PATH +(\S+)", headers):
            if not all(entry.startswith("$ORIGIN") for entry in search_path.split(":")):
                faults.append(f"{binary.name} looks for libraries in {search_path}.")
    if faults:
        sys.exit("\n".join(faults))
