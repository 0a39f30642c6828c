"""Fits the model's constants to the recordings, reports the cross-validated error, and rewrites their table."""
import argparse
import functools
import multiprocessing
import zlib
from typing import Optional

import numpy as np
from constants import TABLE, Constant, constants_in, with_values
from model import Floats, Model
from recordings import Target, recordings
from scipy.optimize import least_squares

FOLDS = 5
# The loss is Cauchy's at this scale, so that a kernel with a mechanism that the model lacks bends no constant.
ORDINARY_ERROR = 0.025
# The corpus is small but has the only launches with more blocks. Simulations add errors of their own.
FAMILY_WEIGHTS = {"library": 1, "textbook": 1, "corpus": 2.5, "simulated": 0.3, "no latency": 0.4, "no stalls": 0.1}
# The time is the main result of a simulation. With counters, the measured time replaces it.
TIME_WEIGHTS = {"simulated": 2}
COUNTED_TIME_WEIGHT = 0.3
# A weak pull to the middle of each range settles what the recordings leave open.
PULL = 2
# The model has steps, so slopes are taken over wide spans first. These are shares of half a range.
SPANS = (0.5, 0.3, 0.15, 0.08)
ROUNDS_PER_SPAN = 6


def weight_of(target: Target) -> float:
    weight = FAMILY_WEIGHTS[target.family]
    return TIME_WEIGHTS.get(target.family, COUNTED_TIME_WEIGHT * weight) if target.kind == "time" else weight


def fold_of(target: Target) -> int:
    return zlib.crc32(target.kernel.encode()) % FOLDS


def fit(model: Model, free: list[Constant], held: dict[str, float], left_out: Optional[int]) -> dict[str, float]:
    """Starts in the middle of each range, so that it learns nothing from the table's values."""
    weights = np.array([0 if fold_of(target) == left_out else weight_of(target) for target in model.targets])

    def values_at(place: Floats) -> dict[str, float]:  # -1 to 1 spans each range, on a logarithmic scale
        return held | {each.name: float(each.least * (each.most / each.least) ** ((x + 1) / 2))
                       for each, x in zip(free, place)}

    def residuals(place: Floats) -> Floats:
        return np.concatenate([model.errors(values_at(place)) / ORDINARY_ERROR, PULL ** 0.5 * place])

    def slopes(place: Floats, span: float) -> Floats:
        ends = [(np.clip(place - step, -1, 1), np.clip(place + step, -1, 1)) for step in span * np.eye(len(free))]
        return np.column_stack([(residuals(high) - residuals(low)) / (high - low).sum() for low, high in ends])

    def loss(squares: Floats) -> Floats:  # with its slope; leaving out its curvature keeps the steps stable
        errors, pulls = np.split(squares, [len(weights)])
        return np.array([[*weights * np.log1p(errors), *pulls], [*weights / (1 + errors), *np.ones_like(pulls)],
                         np.zeros_like(squares)])

    place = np.zeros(len(free))
    for span in SPANS:
        place = least_squares(residuals, place, functools.partial(slopes, span=span), bounds=(-1, 1), loss=loss,
                              max_nfev=ROUNDS_PER_SPAN).x
    values = values_at(place)
    return held | {each.name: each.rounded(values[each.name]) for each in free}


def print_errors(model: Model, title: str, errors: Floats) -> None:
    mean_loss = np.average(np.log1p((errors / ORDINARY_ERROR) ** 2), weights=list(map(weight_of, model.targets)))
    kinds = sorted({target.kind for target in model.targets}, key=str.lower)
    print(f"\n{title}: mean loss {mean_loss:.4f}; median and 90th percentile of the error\n")
    print("| kernels |", " | ".join(kinds), "|\n" + "| --- " * (1 + len(kinds)) + "|")
    for family in FAMILY_WEIGHTS:
        cells = []
        for kind in kinds:
            sizes = abs(np.expm1(errors[[(each.family, each.kind) == (family, kind) for each in model.targets]]))
            cells.append(f"{np.median(sizes):.1%}, {np.quantile(sizes, 0.9):.0%}" if len(sizes) else "")
        print(f"| {family} |", " | ".join(cells), "|")


def main() -> None:
    parser = argparse.ArgumentParser("scripts/refit", description=__doc__)
    parser.add_argument("program", help=argparse.SUPPRESS)
    parser.add_argument("library", help=argparse.SUPPRESS)
    parser.add_argument("--hold", metavar="NAME=VALUE", action="append", default=[],
                        help="show the errors without fitting this constant, and leave the table as it is")
    options = parser.parse_args()
    table = TABLE.read_text()
    constants = constants_in(table)
    try:
        held = {name: float(value) for name, value in (word.split("=") for word in options.hold)}
    except ValueError:
        parser.error("--hold takes NAME=VALUE, such as kUnevenReads=0")
    if unknown := held.keys() - {each.name for each in constants}:
        parser.error(f"the table has no {', '.join(unknown)}")
    free = [each for each in constants if each.name not in held]

    model = Model(options.library, recordings(options.program))
    print(f"Fitting {len(free)} constants to {len(model.targets)} measurements of "
          f"{len({target.kernel for target in model.targets})} kernels, and again without each of {FOLDS} folds.\n",
          flush=True)
    with multiprocessing.get_context("fork").Pool() as pool:
        values, *by_fold = pool.map(functools.partial(fit, model, free, held), [None, *range(FOLDS)], chunksize=1)

    for each in free:
        others = [fold[each.name] for fold in by_fold]
        change = "" if values[each.name] == each.value else f", was {each.value:g}"
        print(f"{each.name:26} {values[each.name]:<6g} {min(others):g} to {max(others):g} across the folds{change}")
    print_errors(model, "Fitted", model.errors(values))
    left_out = np.choose(list(map(fold_of, model.targets)), list(map(model.errors, by_fold)))
    print_errors(model, "Cross-validated", left_out)
    if not held and any(values[each.name] != each.value for each in constants):
        TABLE.write_text(with_values(table, values))
        print("\nThe table has changed.")
    elif not held:
        print("\nThe table is as the recordings give it.")


if __name__ == "__main__":
    main()
