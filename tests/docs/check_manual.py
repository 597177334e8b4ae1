"""Runs the commands in the manual, and follows its links.

In a `console` block, each line that starts with `$ ` is run, and must print the lines under it. A last line `…` stands
for the rest. In an `sh` block, a `warpline` command must succeed if it needs only files that are there. The others
need the reader's own files, a GPU or a display, so only their flags are checked.
"""

import argparse
import os
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
INVOCATION = re.compile(r"(?:^|\| )(?:build/)?warpline (.*)")


class Checkout:
    """A scratch folder that looks like a checkout with `build` on the PATH."""

    def __init__(self, folder: Path, build: Path) -> None:
        self.folder = folder
        self.has_window = (build / "warpline-gui").exists()
        self.commands_run = 0
        self.faults: list[str] = []
        for name, target in (("build", build), ("tests", ROOT / "tests"), ("resources", ROOT / "resources")):
            (folder / name).symlink_to(target)
        self.environment = {"PATH": f"{build}:{os.environ['PATH']}", "HOME": str(folder), "LANG": "C.UTF-8"}

    def shell(self, command: str) -> subprocess.CompletedProcess[str]:
        arguments = ["bash", "-c", command]
        return subprocess.run(arguments, cwd=self.folder, env=self.environment, capture_output=True, encoding="utf-8")

    def run(self, page: Path, command: str) -> list[str]:
        done = self.shell(command)
        self.commands_run += 1
        if done.returncode != 0:
            self.faults.append(f"{page.name}: `{command}` exits with {done.returncode}: {done.stderr}")
        return [line.rstrip() for line in done.stdout.splitlines()]

    def offers(self, *words: str) -> list[str]:
        lines = self.shell(shlex.join(["warpline", "--complete", *words])).stdout.splitlines()
        return [line.split("\t")[0] for line in lines]

    def with_real_output(self, page: Path, block: str) -> str:
        def replace(match: re.Match[str]) -> str:
            shown, printed = match[2].splitlines(), self.run(page, match[1])
            if shown[-1:] == ["…"]:
                printed = [*printed[: len(shown) - 1], "…"]
            return "\n".join([f"$ {match[1]}", *printed]) + "\n"

        return COMMAND.sub(replace, block)

    def try_line(self, page: Path, line: str) -> None:
        if line.startswith("printf "):
            self.run(page, line)
        if not (match := INVOCATION.search(line)):
            return
        words = shlex.split(match[1], comments=True)
        words = words[: words.index("--")] if "--" in words else words
        command = words[:1] if words[0] in self.offers("") else []
        for flag in (word.split("=")[0] for word in words if word.startswith("--")):
            if flag not in self.offers(*command, "--"):
                self.faults.append(f"{page.name}: `{line}` has the unknown flag {flag}")
        inputs = [word for word in words[1:] if word.startswith(("tests/", "resources/")) or (self.folder / word).is_file()]
        if command and inputs and words[0] != "record" and (self.has_window or words[0] != "screenshot"):
            self.run(page, line)


def anchors_of(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text("utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page: Path) -> list[str]:
    broken = []
    for link in re.findall(r"\]\(([^):]+)\)", BLOCK.sub("", page.read_text("utf-8"))):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors_of(target)):
            broken.append(f"{page.name}: the link to {link} leads nowhere")
    return broken


def check_page(page: Path, checkout: Checkout, updates: bool) -> None:
    text = page.read_text("utf-8")
    for kind, block in BLOCK.findall(text):
        if kind == "sh":
            for line in block.replace("\\\n", " ").splitlines():
                checkout.try_line(page, line)
        elif kind == "console" and (real := checkout.with_real_output(page, block)) != block:
            if updates:
                page.write_text(text := text.replace(block, real), "utf-8")
            else:
                checkout.faults.append(f"{page.name} shows\n{block}but that is now\n{real}To rewrite it, add --update.")
    checkout.faults += broken_links(page)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the folder that has the program")
    parser.add_argument("--update", action="store_true", help="rewrite the output that the pages show")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        checkout = Checkout(Path(folder), given.build.resolve())
        for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]:
            check_page(page, checkout, given.update)
    print(*checkout.faults, f"{checkout.commands_run} commands were run; {len(checkout.faults)} faults", sep="\n")
    return 1 if checkout.faults or checkout.commands_run == 0 else 0


if __name__ == "__main__":
    sys.exit(main())
