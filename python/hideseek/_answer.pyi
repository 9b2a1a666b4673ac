from typing import Generic, NamedTuple, TypeVar

_Value = TypeVar("_Value")

class Answer(NamedTuple, Generic[_Value]):
    steps: _Value
    ways: _Value
