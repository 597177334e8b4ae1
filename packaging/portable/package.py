"""Writes the portable packages: the command line, the same as a wheel, and the window.

usage: PYTHONPATH=packaging python3 -m portable.package PREFIX BUILD DESTINATION

PREFIX is the conda environment, and BUILD is the folder of the preset `portable`. Each package is what CMake installs,
with the libraries that this needs and their licenses.
"""

import shutil
import sys
import tarfile
import tempfile
from pathlib import Path

from portable.libraries import GLIBC, bundle_libraries, check_libraries
from portable.licenses import write_licenses
from wheel_backend import ROOT, VERSION, install_command_line, run, write_wheel

LARGEST_BYTES = 15_000_000
# The other packages take the command line from here, as CMakeLists.txt says.
CARRIED = ROOT / "build/warpline-portable.tar.gz"

# These are loaded at run time, so they do not follow from the programs.
UNWINDERS = ["libunwind.so.8", "libunwind-x86_64.so.8"]
QT_PLUGINS = [
    "qt6/plugins/platforms/libqoffscreen.so",
    "qt6/plugins/platforms/libqxcb.so",
    "qt6/plugins/platforms/libqwayland.so",
    "qt6/plugins/wayland-shell-integration/libxdg-shell.so",
    "qt6/plugins/wayland-decoration-client/libbradient.so",
    "qt6/plugins/platforminputcontexts/libcomposeplatforminputcontextplugin.so",
]
FONTS = {
    "fonts-inter": [f"opentype/inter/Inter-{style}.otf" for style in ("Regular", "Medium", "SemiBold", "Bold", "Italic")],
    "fonts-dejavu-core": ["truetype/dejavu/DejaVuSans.ttf", "truetype/dejavu/DejaVuSansMono.ttf"],
}


def make_self_contained(folder: Path, prefix: Path, loaded: list[str], debian_packages: list[str]) -> None:
    bundled = bundle_libraries(folder, prefix, loaded)
    check_libraries(folder)
    write_licenses(folder / "share/doc/warpline", prefix, bundled, debian_packages)


def write_tarball(folder: Path, tarball: Path) -> Path:
    def without_owner(entry: tarfile.TarInfo) -> tarfile.TarInfo:
        entry.uid = entry.gid = 0
        entry.uname = entry.gname = ""
        entry.mode = 0o755 if entry.mode & 0o100 else 0o644
        entry.mtime = int(entry.mtime)
        return entry

    with tarfile.open(tarball, "w:gz", format=tarfile.GNU_FORMAT) as archive:
        archive.add(folder, f"warpline-{VERSION}", filter=without_owner)
    return tarball


def package_command_line(folder: Path, prefix: Path, build: Path, destination: Path) -> list[Path]:
    install_command_line(build, folder)
    make_self_contained(folder, prefix, UNWINDERS, [])
    (folder / "share/warpline").mkdir()
    (folder / "share/warpline/portable").write_text("This folder is Warpline's portable command line.\n")
    tarball = write_tarball(folder, destination / f"warpline-{VERSION}-portable.tar.gz")
    if (size := tarball.stat().st_size) > LARGEST_BYTES:
        tarball.unlink()
        sys.exit(f"{tarball.name} would have {size:,} bytes, and may have {LARGEST_BYTES:,}.")
    CARRIED.parent.mkdir(exist_ok=True)
    shutil.copyfile(tarball, CARRIED)
    return [tarball, write_wheel(folder, f"manylinux_{GLIBC[0]}_{GLIBC[1]}_x86_64", destination)]


def package_window(folder: Path, prefix: Path, build: Path, destination: Path) -> Path:
    run("cmake", "--install", build, "--prefix", folder, "--strip")
    make_self_contained(folder, prefix, UNWINDERS + QT_PLUGINS, list(FONTS))
    (folder / "bin/qt.conf").write_text("[Paths]\nPrefix = ../lib/warpline/qt6\n")
    (folder / "bin/fonts").mkdir()
    for fonts in FONTS.values():
        for font in fonts:
            shutil.copy(Path("/usr/share/fonts", font), folder / "bin/fonts")
    return write_tarball(folder, destination / f"warpline-{VERSION}-portable-gui.tar.gz")


def main() -> None:
    prefix, build, destination = (Path(argument).absolute() for argument in sys.argv[1:])
    destination.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=build) as scratch:
        packages = package_command_line(Path(scratch, "command-line"), prefix, build, destination)
        packages.append(package_window(Path(scratch, "window"), prefix, build, destination))
    for package in packages:
        print(f"Wrote {package} ({package.stat().st_size / 1e6:.1f} MB)")


if __name__ == "__main__":
    main()
