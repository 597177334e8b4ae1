"""Writes the wheel: python/warpline, with an installed command line in its folder _native.

`./dev package` gives write_wheel() the portable build. pip calls build_wheel() (PEP 517), which builds the command
line against this machine's libraries.
"""

from __future__ import annotations

import base64
import hashlib
import os
import re
import stat
import subprocess
import sysconfig
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VERSION: str = re.findall(r"project\(Warpline VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text("utf-8"))[0]
METADATA = f"""\
Metadata-Version: 2.1
Name: warpline
Version: {VERSION}
Summary: Records CUDA programs, reads their traces, and says what to fix
License: Apache-2.0
Requires-Python: >=3.9
Requires-Dist: pandas
"""


def run(*command: str | Path) -> None:
    subprocess.run(command, check=True, cwd=ROOT)


def files_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_file() and "__pycache__" not in path.parts)


def install_command_line(build: Path, folder: Path) -> None:
    run("cmake", "--install", build, "--prefix", folder, "--strip", "--component", "command-line")


def write_wheel(native: Path, platform: str, destination: Path) -> Path:
    tag = f"py3-none-{platform}"
    info = f"warpline-{VERSION}.dist-info"
    wheel = destination / f"warpline-{VERSION}-{tag}.whl"
    record: list[str] = []
    with zipfile.ZipFile(wheel, "w") as archive:

        def add(name: str, content: bytes, is_program: bool = False) -> None:
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (stat.S_IFREG | (0o755 if is_program else 0o644)) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
            digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
            record.append(f'"{name}",sha256={digest},{len(content)}\n')

        for folder, place in ((ROOT / "python/warpline", "warpline"), (native, "warpline/_native")):
            for file in files_in(folder):
                add(f"{place}/{file.relative_to(folder)}", file.read_bytes(), os.access(file, os.X_OK))
        add(f"{info}/LICENSE", (ROOT / "LICENSE").read_bytes())
        add(f"{info}/METADATA", METADATA.encode())
        add(f"{info}/WHEEL", f"Wheel-Version: 1.0\nGenerator: warpline\nRoot-Is-Purelib: false\nTag: {tag}\n".encode())
        add(f"{info}/entry_points.txt", b"[console_scripts]\nwarpline = warpline._program:main\n")
        add(f"{info}/RECORD", "".join([*record, f"{info}/RECORD,,\n"]).encode())
    return wheel


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    build = ROOT / "build-command-line"
    jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(len(os.sched_getaffinity(0)))
    run("cmake", "--preset", "command-line")
    run("cmake", "--build", build, "--parallel", jobs)
    with tempfile.TemporaryDirectory() as native:
        install_command_line(build, Path(native))
        platform = re.sub(r"[-.]", "_", sysconfig.get_platform())
        return write_wheel(Path(native), platform, Path(wheel_directory)).name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    name = f"warpline-{VERSION}"
    archive = Path(sdist_directory).resolve() / f"{name}.tar.gz"
    run("git", "archive", f"--prefix={name}/", f"--add-virtual-file={name}/PKG-INFO:{METADATA}", "-o", archive, "HEAD")
    return archive.name
