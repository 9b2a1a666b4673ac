"""The keywords of a solver: their types, and the plain values that the native module takes."""

import os
from collections.abc import Iterable
from typing import TypeAlias, TypedDict

from hideseek._values import POSITION_LIMIT, position, whole_number

MAX_THREADS = 1024

Moves: TypeAlias = str | Iterable[str]
Cells: TypeAlias = str | int | Iterable[int | range]
Path: TypeAlias = str | os.PathLike[str]
Paths: TypeAlias = Path | Iterable[Path]


class Options(TypedDict, total=False):
    """The keywords of `Solver`."""

    moves: Moves | None
    min: int | None
    max: int | None
    avoid: Cells | None
    modulo: int | None
    engine: str
    threads: int | None
    memory: int | str | None
    tables: Paths | None


def number(value: object, keyword: str, low: int = 0, high: int = POSITION_LIMIT - 1) -> int | None:
    """The value of a keyword as an int from `low` to `high`, or None if it was not given."""
    if value is None:
        return None
    whole = whole_number(value, keyword)
    if not low <= whole <= high:
        raise ValueError(f"{keyword} = {whole} is out of range; pass {low} to {high}")
    return whole


def move_list(moves: Moves | None) -> str | None:
    if moves is None or isinstance(moves, str):
        return moves
    items = list(moves) if isinstance(moves, Iterable) else [moves]
    if not all(isinstance(item, str) for item in items):
        raise TypeError(f'moves = {moves!r} is not text like "+1,-1,*2", or a list of such')
    return ",".join(items)


def cell_list(cells: Cells | None, keyword: str) -> str | None:
    if cells is None or isinstance(cells, str):
        return cells
    is_one_item = isinstance(cells, range) or not isinstance(cells, Iterable)
    items: Iterable[object] = [cells] if is_one_item else cells  # type: ignore[assignment]
    texts: list[str] = []
    for item in items:
        if not isinstance(item, range):
            texts.append(str(position(item, keyword)))
        elif item and item.step == 1:
            texts.append(f"{position(item[0], keyword)}-{position(item[-1], keyword)}")
        else:
            texts.extend(str(position(cell, keyword)) for cell in item)
    return ",".join(texts)


def engine_name(engine: str) -> str:
    if not isinstance(engine, str):
        raise TypeError(f'engine = {engine!r} is not a name like "auto"')
    return engine


def size(memory: int | str | None) -> str | None:
    return memory if isinstance(memory, str | None) else str(whole_number(memory, "memory"))


def absolute_paths(tables: Paths | None) -> list[str]:
    """The paths made absolute, so that a pickled solver finds them from any working directory."""
    if tables is None:
        return []
    paths = tables if isinstance(tables, Iterable) and not isinstance(tables, str) else [tables]
    absolute = []
    for path in paths:
        if not isinstance(path, str | os.PathLike):
            raise TypeError(f"tables = {tables!r} is not a path, or a list of paths")
        absolute.append(os.path.join(os.getcwd(), path))
    return absolute
