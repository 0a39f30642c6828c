import functools
import gc
import html
import json
from collections.abc import Iterator
from typing import Any

from .calls import Call, HeldReport, c_text
from .paths import Path
from .record import Fields, Record, wrapped
from .records import Document, Kernel


def flattened(fields: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in fields.items():
        if isinstance(value, dict):
            yield from flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def json_of(held: HeldReport, request: str, *arguments: object) -> Fields:
    text = held.ask(request, *arguments)
    # JSON has no cycles, and searching millions of new objects for them takes as long as parsing does.
    collects = gc.isenabled()
    try:
        gc.disable()
        fields: Fields = json.loads(text)
    finally:
        if collects:
            gc.enable()
    return fields


class Report(Document):
    """Its attributes are the keys of the command's JSON: `report.kernels[0].bottleneck.verdict`."""

    def __init__(self, source: Fields | HeldReport) -> None:
        if isinstance(source, dict):
            super().__init__(source)
        else:
            super().__init__(functools.partial(json_of, source, "render", b"json", False))
            self._held = source

    @functools.cached_property
    def _held(self) -> HeldReport:
        text = json.dumps(self._fields).encode()
        return Call().run("read_json", text, len(text)).report()

    @functools.cached_property
    def _head(self) -> Fields:
        return json_of(self._held, "head_json")

    def _attribute(self, key: str, kind: type[Record] | None) -> Any:
        """A library has tens of thousands of kernels, so each is fetched when it is first read."""
        if isinstance(self._source, dict):
            return super()._attribute(key, kind)
        if key != "kernels":
            return wrapped(self._head.get(key), kind)
        return [Kernel(functools.partial(json_of, self._held, "kernel_json", index))
                for index in range(self._held.kernel_count())]

    def to_dict(self) -> Fields:
        return super().to_dict() if isinstance(self._source, dict) else self._source()

    def render(self, format: str = "text", *, verbose: bool = False) -> str:
        """Returns the report in any of the command's formats, such as "brief" or "markdown"."""
        return self._held.ask("render", c_text(format), bool(verbose))

    def save(self, path: Path, *, verbose: bool = False) -> None:
        """Writes the report in the format of the file's ending."""
        self._held.ask("save", c_text(path), bool(verbose))

    def rows(self) -> list[dict[str, Any]]:
        """A row for each kernel, as `pandas.DataFrame` takes them, with columns such as "bottleneck.verdict"."""
        return [dict(flattened(kernel)) for kernel in self.to_dict()["kernels"]]

    def __str__(self) -> str:
        return self.render().rstrip("\n")

    __repr__ = __str__

    def _repr_html_(self) -> str:
        # In a frame, the page's styles and scripts do not meet the notebook's.
        return (f'<iframe sandbox="allow-scripts" style="width: 100%; height: 48em; border: 0" '
                f'srcdoc="{html.escape(self.render("html"))}"></iframe>')
