"""Reads answers from an .hst file with only the standard library: read_table.py FILE N K.

Opening a file reads its header and its directory. Each other part is checked once, when a look-up
first needs it. So keep the reader, and ask it many times.
"""

import itertools
import mmap
import struct
import sys
import zlib
from typing import NamedTuple

MAGIC = b"\x89HST\r\n\x1a\n"
BLOCK_PLACES = 1024
INTEGERS = {1: "B", 2: "H", 4: "I", 8: "Q"}
TOO_LARGE = 2**63


class Part(NamedTuple):
    """A range of the file, with its CRC-32."""

    start: int
    end: int
    checksum: int


class File:
    """The mapped bytes, and which parts of them have been checked."""

    def __init__(self, path: str) -> None:
        with open(path, "rb") as file:
            self.data = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
        self.checked: set[Part] = set()

    def check(self, part: Part) -> None:
        if part not in self.checked:
            if zlib.crc32(self.data[part.start : part.end]) != part.checksum:
                raise ValueError("the file is damaged")
            self.checked.add(part)

    def sealed(self, start: int, end: int) -> memoryview:
        """The bytes from start to end, whose checksum follows them."""
        self.check(Part(start, end, int.from_bytes(self.data[end : end + 4], "little")))
        return self.data[start:end]


class Tables:
    """Versions 1 and 2. Cells are numbered from the start of the board."""

    def __init__(self, file: File, first: int, cells: int, count: int) -> None:
        self.file = file
        self.tables: dict[int, tuple[Part, int, int]] = {}
        directory = file.sealed(len(file.data) - 4 - 24 * count, len(file.data) - 4)
        for source, offset, checksum, size, bits in struct.iter_unpack("<QQIBBxx", directory):
            self.tables[source - first] = Part(offset, offset + cells * size, checksum), size, bits

    def answer(self, source: int, target: int) -> tuple[int, int]:
        part, size, ways_bits = self.tables[source]
        self.file.check(part)
        start = part.start + target * size
        cell = int.from_bytes(self.file.data[start : start + size], "little")
        return divmod(cell, 1 << ways_bits)


class Index:
    """Version 3."""

    def __init__(self, file: File, start: int, cells: int) -> None:
        self.file, blocks = file, -(-cells // BLOCK_PLACES)
        end = start + 4 + 6 * cells + 4 * blocks
        directory = file.sealed(start, end)
        self.steps_bytes, self.ways_bytes, self.directions = directory[:3]
        self.places = struct.unpack_from(f"<{cells}I", directory, 4)
        self.depths = struct.unpack_from(f"<{cells}H", directory, 4 + 4 * cells)
        checksums = struct.unpack_from(f"<{blocks}I", directory, 4 + 6 * cells)
        entry_bytes = self.directions * (self.steps_bytes + self.ways_bytes)
        sizes = ((depth + 1) * entry_bytes for depth in self.depths)
        self.records = list(itertools.accumulate(sizes, initial=end + 4))
        starts = self.records[:cells:BLOCK_PLACES]
        self.blocks = list(map(Part, starts, [*starts[1:], len(file.data)], checksums))
        # The least depth of each block spares `shared` most of its scan.
        firsts = range(0, cells, BLOCK_PLACES)
        self.least_depths = [min(self.depths[first : first + BLOCK_PLACES]) for first in firsts]

    def shared(self, a: int, b: int) -> int:
        """How many ancestors two places share: the least depth after the one, up to the other."""
        start, end = min(a, b) + 1, max(a, b) + 1
        first_whole, last_whole = -(-start // BLOCK_PLACES), end // BLOCK_PLACES
        if first_whole >= last_whole:
            return int(min(self.depths[start:end], default=self.depths[a] + 1))
        before = self.depths[start : first_whole * BLOCK_PLACES]
        after = self.depths[last_whole * BLOCK_PLACES : end]
        return int(min(*before, *self.least_depths[first_whole:last_whole], *after, 2**16))

    def label(self, place: int, direction: int, count: int) -> list[tuple[int, int]]:
        """The first `count` entries of a label, as steps and ways."""
        self.file.check(self.blocks[place // BLOCK_PLACES])
        entries, data = self.depths[place] + 1, self.file.data
        start = self.records[place] + direction * entries * (self.steps_bytes + self.ways_bytes)
        steps = struct.unpack_from(f"<{count}{INTEGERS[self.steps_bytes]}", data, start)
        start += entries * self.steps_bytes
        ways = struct.unpack_from(f"<{count}{INTEGERS[self.ways_bytes]}", data, start)
        return list(zip(steps, ways, strict=True))

    def answer(self, source: int, target: int) -> tuple[int, int]:
        a, b = self.places[source], self.places[target]
        count = self.shared(a, b)
        labels = zip(
            self.label(a, 0, count), self.label(b, self.directions - 1, count), strict=True
        )
        routes = [(up[0] + down[0], up[1] * down[1]) for up, down in labels if up[1] and down[1]]
        least = min((steps for steps, _ in routes), default=0)
        return least, sum(ways for steps, ways in routes if steps == least)


class Reader:
    """An .hst file of any version."""

    def __init__(self, path: str) -> None:
        file = File(path)
        magic, version, text_length, self.last, count = struct.unpack_from("<8sIIQQ", file.data)
        if magic != MAGIC or version not in (1, 2, 3):
            raise ValueError("not an .hst file of version 1, 2 or 3")
        header = file.sealed(0, (32 if version == 1 else 40) + text_length)
        self.first = 0 if version == 1 else int.from_bytes(header[32:40], "little")
        cells = self.last - self.first + 1
        self.content = (
            Index(file, len(header) + 4, cells)
            if version == 3
            else Tables(file, self.first, cells, count)
        )

    def look_up(self, n: int, k: int) -> tuple[int, int]:
        """The steps and ways, with -1 where `hideseek solve` writes it.

        Raises KeyError if the file has no answer.
        """
        if not (self.first <= n <= self.last and self.first <= k <= self.last):
            raise KeyError(f"the query from {n} to {k} is off the board")
        steps, ways = self.content.answer(n - self.first, k - self.first)
        if steps >= TOO_LARGE:
            raise OverflowError("the least cost is 2^63 or more")
        return (steps if ways else -1), (ways if ways < TOO_LARGE else -1)


if __name__ == "__main__":
    print(*Reader(sys.argv[1]).look_up(int(sys.argv[2]), int(sys.argv[3])))
