"""Finds N and K among the columns of a frame, and names the new columns, as the command does."""

import warnings
from collections.abc import Hashable, Sequence

_KNOWN_NAMES = {
    "n": ("n", "source", "src", "start", "from"),
    "k": ("k", "target", "dst", "destination", "end", "goal", "to"),
}

# Points a warning at the user's line: above `new_names`, the function for one kind of frame,
# `_frames.append` and the public call.
_CALLER_LEVEL = 5


def find_ends(labels: Sequence[Hashable], own: int, n: Hashable, k: Hashable) -> list[int]:
    """The places of N and K among `labels`. All but the first `own` are levels of an index."""
    chosen = {"n": n, "k": k}
    candidates = {role: _candidates(labels, own, role, chosen[role]) for role in chosen}
    if n is None and k is None and own == 2 and not any(candidates.values()):
        return [0, 1]
    for role, places in candidates.items():
        if not places:
            wanted = (
                f"with a name for {role.upper()}" if chosen[role] is None else repr(chosen[role])
            )
            raise ValueError(f"there is no column {wanted}; pass one of {labels} as {role}=")
        names = [labels[place] for place in places]
        if names.count(names[0]) > 1:
            raise ValueError(f"several columns are called {names[0]!r}; rename all but one")
        if len(names) > 1:
            raise ValueError(f"each of {names} is a name for {role.upper()}; pass one as {role}=")
    return [places[0] for places in candidates.values()]


def _candidates(labels: Sequence[Hashable], own: int, role: str, chosen: Hashable) -> list[int]:
    """The places of the `chosen` label, or else of `role` itself, or else of its known names."""
    wanted = role if chosen is None else chosen
    places = [place for place, label in enumerate(labels) if label == wanted]
    for place, label in enumerate([] if places else labels):
        # Arrow turns the labels of a pandas frame into text.
        if label == str(wanted) or (chosen is None and _is_known_name(role, label)):
            places.append(place)
    # `set_index(drop=False)` leaves a column beside its level.
    return [place for place in places if place < own or labels[place] not in labels[:own]]


def _is_known_name(role: str, label: Hashable) -> bool:
    return isinstance(label, str) and label.strip().lower() in _KNOWN_NAMES[role]


def new_names(labels: Sequence[Hashable]) -> list[str]:
    """Names for steps and ways that no column has."""
    # Under a pandas MultiIndex, a new column's name becomes the first level of its label.
    taken = {label[0] if isinstance(label, tuple) and label else label for label in labels}
    names = []
    for field in ("steps", "ways"):
        name, suffix = field, 0
        while name in taken:
            suffix += 1
            name = f"{field}_{suffix}"
        if name != field:
            message = f"the frame has a column {field!r}, so the new one is {name!r}"
            warnings.warn(message, stacklevel=_CALLER_LEVEL)
        names.append(name)
    return names
