"""Prints the licences and notices of the crates that are compiled into the wheel."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

NOTICE_NAMES = ("LICENSE", "LICENCE", "UNLICENSE", "COPYING", "COPYRIGHT", "NOTICE")

# The crates that the command and the module link, one `name vVERSION` on a line.
LINKED = "tree --locked -p hideseek -p hideseek-python --edges normal,no-proc-macro --prefix none"


def output_of(command: str) -> str:
    return subprocess.check_output(command.split(), encoding="utf-8")


def linked_crates() -> list[dict[str, Any]]:
    linked = {tuple(line.split()[:2]) for line in output_of(f"cargo {LINKED}").splitlines()}
    crates = json.loads(output_of("cargo metadata --locked --format-version 1"))["packages"]
    # Our own crates have no source.
    return [c for c in crates if c["source"] and (c["name"], f"v{c['version']}") in linked]


def notice_files(crate: dict[str, Any]) -> list[Path]:
    """Subfolders count too: a crate may bring C code or a font with a licence of its own."""
    files = Path(crate["manifest_path"]).parent.rglob("*")
    notices = [file for file in files if file.name.upper().startswith(NOTICE_NAMES)]
    return sorted(file for file in notices if file.is_file() and file.suffix != ".rs")


def main() -> None:
    lines = [
        "hideseek is built with the Rust standard library (MIT OR Apache-2.0) and these crates:"
    ]
    users_of_text: dict[str, list[str]] = {}
    for crate in linked_crates():
        name = f"{crate['name']} {crate['version']}"
        lines += ["", f"{name}: {crate['license'] or 'see below'}"]
        lines += [f"    {credit}" for credit in [*crate["authors"], crate["repository"]] if credit]
        for file in notice_files(crate):
            text = file.read_text(encoding="utf-8", errors="replace").strip()
            users_of_text.setdefault(text, []).append(f"{name} ({file.name})")
    for text, users in users_of_text.items():
        lines += ["", "=" * 80, *users, "=" * 80, "", text]
    sys.stdout.buffer.write("\n".join(lines).encode() + b"\n")


if __name__ == "__main__":
    main()
