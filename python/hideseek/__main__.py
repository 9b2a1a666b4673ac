"""The `hideseek` command."""

import os
import sys
from typing import NoReturn

from hideseek import _native


def main() -> NoReturn:
    """Hands the process over to the command."""
    _fill_closed_streams()
    _native.run_command(["hideseek", *sys.argv[1:]])


def _fill_closed_streams() -> None:
    """As a Rust program does at its start, so that no output file takes the place of stderr."""
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(descriptor, True)
    os.close(descriptor)


if __name__ == "__main__":
    main()
