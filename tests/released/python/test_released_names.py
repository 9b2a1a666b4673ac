"""The public names and their signatures."""

import inspect
from pathlib import Path

import hideseek
import pytest


def test_the_public_names():
    names = {"Answer", "Leg", "Route", "Solver", "__version__", "append", "solve"}
    assert names <= set(hideseek.__all__) & set(dir(hideseek))
    assert (Path(hideseek.__file__).parent / "py.typed").exists()


def test_the_command_has_the_version_of_the_package(command):
    assert command("--version").stdout == f"hideseek {hideseek.__version__}\n"


@pytest.mark.parametrize(
    "function, names",
    [
        (hideseek.solve, ["n", "k"]),
        (hideseek.append, ["frame", "n", "k"]),
        (hideseek.Solver.solve, ["self", "n", "k"]),
        (hideseek.Solver.append, ["self", "frame", "n", "k"]),
        (hideseek.Solver.table, ["self", "source"]),
        (hideseek.Solver.routes, ["self", "n", "k"]),
    ],
)
def test_parameters_are_given_by_place_or_by_name(function, names):
    parameters = list(inspect.signature(function).parameters.values())[: len(names)]
    assert [parameter.name for parameter in parameters] == names
    assert all(parameter.kind == parameter.POSITIONAL_OR_KEYWORD for parameter in parameters)


def test_answers_and_legs_are_named_tuples():
    answer = hideseek.Answer(steps=4, ways=2)
    assert answer == (4, 2) and answer._fields == ("steps", "ways")
    assert repr(answer) == "Answer(steps=4, ways=2)"
    leg = hideseek.Leg(move="*2", times=2, to=16)
    assert leg == ("*2", 2, 16) and leg._fields == ("move", "times", "to")
    assert repr(leg) == "Leg(move='*2', times=2, to=16)"
