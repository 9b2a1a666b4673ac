"""Prints the steps and ways of one query from an .hst file: read_table.py FILE N K."""

import mmap
import struct
import sys
import zlib


def checked(data: mmap.mmap, start: int, end: int, checksum: int | None = None) -> bytes:
    """The bytes from start to end, whose checksum follows them unless it is given."""
    if checksum is None:
        (checksum,) = struct.unpack_from("<I", data, end)
    if zlib.crc32(data[start:end]) != checksum:
        raise ValueError("the file is damaged")
    return data[start:end]


def look_up(data: mmap.mmap, n: int, k: int) -> tuple[int, int]:
    """The steps and ways, with -1 where `hideseek solve` writes it."""
    magic, version, rule_length, last, tables = struct.unpack_from("<8sIIQQ", data)
    if magic != b"\x89HST\r\n\x1a\n" or version not in (1, 2):
        raise ValueError("not a table file of version 1 or 2")
    first = struct.unpack_from("<Q", data, 32)[0] if version == 2 else 0
    checked(data, 0, (40 if version == 2 else 32) + rule_length)
    index = checked(data, len(data) - 4 - 24 * tables, len(data) - 4)
    for source, offset, checksum, size, ways_bits in struct.iter_unpack("<QQIBBxx", index):
        if source == n and first <= k <= last:
            table = checked(data, offset, offset + (last - first + 1) * size, checksum)
            start = (k - first) * size
            cell = int.from_bytes(table[start : start + size], "little")
            steps, ways = divmod(cell, 1 << ways_bits)
            if steps >= 2**63:
                raise OverflowError("the least cost is 2^63 or more")
            return (steps if ways else -1), (ways if ways < 2**63 else -1)
    raise KeyError(f"no answer from {n} to {k}")


if __name__ == "__main__":
    with open(sys.argv[1], "rb") as file:
        mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    print(*look_up(mapped, int(sys.argv[2]), int(sys.argv[3])))
