"""Checks the rooms of docs/architecture.md: what each may include, and that none is crowded. usage: rooms.py [ROOT]"""
import collections
import pathlib
import re
import sys
from collections.abc import Iterator

MOST_UNITS = 20  # a header and its source are one
SOURCE_FOLDERS = ("models", "support", "probes", "reports", "analyzer")
# A room may include those above it in the table, unless it is named here.
ONLY = {"support": {"models/base"}}
# These return facts: no flag and no sentence.
DECIDING = ("models/occupancy", "models/queueing", "models/advice")


def rooms_of(root: pathlib.Path) -> list[str]:
    section = (root / "docs/architecture.md").read_text().split("## Rooms")[1].split("\n## ")[0]
    return re.findall(r"^\| `([\w/]+)/`", section, re.M)


def room_of(path: str, rooms: list[str]) -> str | None:
    """The nearest listed folder. The folders of models/ and analyzer/ must each be listed themselves."""
    folder = pathlib.PurePosixPath(path).parent
    return next((str(room) for room in (folder, *folder.parents)
                 if str(room) in rooms and (room == folder or str(room) != "models")), None)


def faults_in(path: str, text: str, rooms: list[str]) -> Iterator[str]:
    room = room_of(path, rooms)
    if room is None:
        yield f"{path}: its folder is not among the rooms of docs/architecture.md"
        return
    allowed = ONLY.get(room, set(rooms[:rooms.index(room)])) | {room}
    for number, line in enumerate(text.splitlines(), 1):
        include = re.match(r'\s*#\s*include\s*(?:"(.*\.[hc]pp)"|<((?:%s)/.*)>)' % "|".join(SOURCE_FOLDERS), line)
        if include:
            header = include[1] or include[2]
            if ".." in header or room_of(header, rooms) not in allowed:
                yield f"{path}:{number}: {room}/ may not include {header}"
        elif room in DECIDING and any(" " in quoted or "--" in quoted
                                      for quoted in re.findall(r'"([^"]*)"', line.split("//")[0])):
            yield f"{path}:{number}: {room}/ returns facts; sentences and flags belong in models/wording/"


def all_faults(root: pathlib.Path) -> Iterator[str]:
    rooms = rooms_of(root)
    units = collections.defaultdict(set)
    for folder in (*SOURCE_FOLDERS, "tests"):
        for file in sorted((root / folder).rglob("*")):
            path = file.relative_to(root)
            if file.suffix in (".hpp", ".cpp", ".cu", ".js", ".py"):
                units[path.parent].add(file.stem)
            if file.suffix in (".hpp", ".cpp") and folder != "tests":
                yield from faults_in(path.as_posix(), file.read_text(), rooms)
    for crowded, names in units.items():
        if len(names) > MOST_UNITS:
            yield f"{crowded}/ holds {len(names)} units; split it before it has more than {MOST_UNITS}"


if __name__ == "__main__":
    found = list(all_faults(pathlib.Path(sys.argv[1]) if sys.argv[1:] else pathlib.Path(__file__).parent.parent))
    sys.exit("\n".join(found) or None)
