"""A JSON object whose keys are attributes."""
import copy
import functools
import typing
from collections.abc import Callable
from typing import Any

Fields = dict[str, Any]


def record_class_in(hint: Any) -> "type[Record] | None":
    if not typing.get_origin(hint):
        return hint if isinstance(hint, type) and issubclass(hint, Record) else None
    return next(filter(None, map(record_class_in, typing.get_args(hint))), None)


@functools.cache
def keys_of(kind: type) -> "dict[str, type[Record] | None]":
    """Maps each key to the class of the objects that it holds."""
    return {key: record_class_in(hint) for key, hint in typing.get_type_hints(kind).items()}


def wrapped(value: Any, kind: "type[Record] | None") -> Any:
    if isinstance(value, list):
        return [wrapped(each, kind) for each in value]
    if not isinstance(value, dict):
        return value
    return kind(value) if kind else copy.deepcopy(value)


class Record:
    """Subclasses declare their keys. One that the object lacks is None."""

    def __init__(self, fields: Fields | Callable[[], Fields]) -> None:
        """If `fields` is a function, it is called when they are first needed."""
        self._source = fields

    @property
    def _fields(self) -> Fields:
        source = self._source
        if not isinstance(source, dict):
            source = self._source = source()
        return source

    def _attribute(self, key: str, kind: "type[Record] | None") -> Any:
        return wrapped(self._fields.get(key), kind)

    def to_dict(self) -> Fields:
        return copy.deepcopy(self._fields)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Record) and self._fields == other._fields

    def __reduce__(self) -> tuple[type, tuple[Fields]]:
        return type(self), (self._fields,)

    def __dir__(self) -> list[str]:
        kind: type = type(self)
        return list({*super().__dir__(), *keys_of(kind)})

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self._fields})"

    # Hidden from type checkers, so that they report a misspelled key.
    if not typing.TYPE_CHECKING:
        def __getattr__(self, name: str) -> Any:
            keys = keys_of(type(self))
            if name not in keys:
                raise AttributeError(f"{type(self).__name__} has no key {name!r}", name=name, obj=self)
            # Kept, since `report.kernels[i]` in a loop would otherwise make the whole list each time.
            return vars(self).setdefault(name, self._attribute(name, keys[name]))
