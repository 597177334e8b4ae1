"""Writes NOTICE.txt, which lists all software in a portable build, and a folder with the license of each part."""

import json
import re
import shutil
import sys
from pathlib import Path

# These are compiled into the programs, so no library's file names them.
CONDA_COMPILED_IN = {"cli11", "eigen", "libarchive", "nlohmann_json", "xxhash"}
DEBIAN_COMPILED_IN = ["libiberty-dev", "libprotozero-dev", "libstb-dev"]
# conda-forge's package has no license file, so that of Debian's package of the same software serves.
DEBIAN_COUNTERPARTS = {"libfreetype6": "libfreetype6", "libsqlite": "libsqlite3-0"}
# Some notices refer to these in place of repeating them.
COMMON_LICENSES = ["GPL-2", "GPL-3", "LGPL-2", "LGPL-2.1", "LGPL-3"]
NEEDS_SOURCE = re.compile("GPL|MPL")


def copy_debian_notice(package: str, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copy(Path("/usr/share/doc", package, "copyright"), folder)


def copy_conda_notices(record: Path, files: set[str], licenses: Path) -> str:
    """If the package of `record` is in the build, copies its notices and returns its line of the list."""
    package = json.loads(record.read_text())
    name = package["name"]
    if name not in CONDA_COMPILED_IN and files.isdisjoint(package["files"]):
        return ""
    prefix = record.parent.parent
    info = Path(package["extracted_package_dir"], "info")
    if not info.is_dir():
        sys.exit(f"micromamba's cache no longer has the license of {name}. Remove {prefix}, and try again.")
    folder = licenses / name
    folder.mkdir()
    if (info / "licenses").is_dir():
        shutil.copytree(info / "licenses", folder, dirs_exist_ok=True)
    for file in package["files"]:
        if file.startswith("share/licenses/"):
            shutil.copy(prefix / file, folder)
    if name in DEBIAN_COUNTERPARTS:
        copy_debian_notice(DEBIAN_COUNTERPARTS[name], folder)
    if not any(folder.iterdir()):
        sys.exit(f"The license of {name} was not found.")
    if NEEDS_SOURCE.search(package["license"]):
        shutil.copytree(info / "recipe", folder / "recipe", ignore=shutil.ignore_patterns("test", "tests"))
    return f"{name} {package['version']} ({package['build']}): {package['license']}\n"


def write_licenses(documents: Path, prefix: Path, bundled: set[str], debian_packages: list[str]) -> None:
    licenses = documents / "licenses"
    licenses.mkdir()
    # A library's usual name may be a link from one package to the file of another.
    files = {str((prefix / "lib" / name).resolve().relative_to(prefix.resolve())) for name in bundled}
    notice = Path(__file__).with_name("NOTICE.txt").read_text()
    for record in sorted(prefix.glob("conda-meta/*.json")):
        notice += copy_conda_notices(record, files, licenses)
    for name in DEBIAN_COMPILED_IN + debian_packages:
        copy_debian_notice(name, licenses / name)
        notice += f"{name}, from Debian\n"
    for name in COMMON_LICENSES:
        shutil.copy(Path("/usr/share/common-licenses", name), licenses)
    (documents / "NOTICE.txt").write_text(notice)
