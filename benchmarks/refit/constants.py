"""Reads and rewrites the table of fitted constants."""
import pathlib
import re
from typing import NamedTuple

TABLE = pathlib.Path(__file__).resolve().parents[2] / "models/data/fitted_constants.hpp"
ROW = re.compile(r"^WARPBOUND_FITTED (\w+) = ([\d.]+); +// ([\d.]+) to ([\d.]+)$", re.M)


class Constant(NamedTuple):
    name: str
    value: float
    least: float
    most: float

    def rounded(self, value: float) -> float:
        """The recordings settle two digits, or three where the range is narrow."""
        return float(f"{value:.{3 if self.most < 2 * self.least else 2}g}")


def constants_in(table: str) -> list[Constant]:
    constants = [Constant(name, float(value), float(least), float(most))
                 for name, value, least, most in ROW.findall(table)]
    if len(constants) != len(re.findall("^WARPBOUND_FITTED ", table, re.M)):
        raise ValueError("each row of the table must read `WARPBOUND_FITTED kName = 1.5;  // 1 to 2`")
    return constants


def with_values(table: str, values: dict[str, float]) -> str:
    return ROW.sub(lambda row: f"WARPBOUND_FITTED {row[1]} = {values[row[1]]:g};  // {row[3]} to {row[4]}", table)
