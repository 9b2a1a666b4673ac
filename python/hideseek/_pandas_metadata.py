"""The metadata in which an Arrow table describes the pandas frame that it was made from."""

import json
from typing import Any

import numpy as np

_KEY = b"pandas"


def with_range_index(table: Any) -> Any:
    """`table` with a column for a named range index, which is stored only in the metadata."""
    for index in _description(table).get("index_columns", []):
        if isinstance(index, dict) and index["name"] is not None:
            name, bounds = str(index["name"]), (index["start"], index["stop"], index["step"])
            if name in table.schema.names:
                continue
            if len(range(*bounds)) == len(table):
                return table.append_column(name, [np.arange(*bounds)])
    return table


def index_names(table: Any) -> list[str]:
    """The names of the levels of the index."""
    levels = _description(table).get("index_columns", [])
    names = [level["name"] if isinstance(level, dict) else level for level in levels]
    return [str(name) for name in names if name is not None]


def describe_answers(table: Any, names: list[str]) -> Any:
    """`table`, with metadata that lets pandas read the new columns of these `names` exactly."""
    frame = _description(table)
    if not frame:
        return table
    # pandas would try to turn the new names into numbers or tuples, if its own were such.
    if [level["pandas_type"] for level in frame.get("column_indexes", [])] != ["unicode"]:
        frame["column_indexes"] = []
    for name in names:
        if table[name].null_count > 0:
            types = {"pandas_type": "int64", "numpy_type": "Int64", "metadata": None}
            frame["columns"].append({"name": name, "field_name": name, **types})
    return table.replace_schema_metadata({**table.schema.metadata, _KEY: json.dumps(frame)})


def _description(table: Any) -> dict[str, Any]:
    return table.schema.pandas_metadata or {}
