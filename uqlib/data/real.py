"""Real data that need no download. SOURCES.md, beside this file, credits the tables."""

import csv
import warnings
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from uqlib.data.splits import Dataset
from uqlib.validation import Floats, as_floats

CONCRETE_FEATURES = (
    "cement",
    "blast_furnace_slag",
    "fly_ash",
    "water",
    "superplasticizer",
    "coarse_aggregate",
    "fine_aggregate",
    "age",
)
TEHRAN_FEATURES = (
    "start_year",
    "start_quarter",
    "end_year",
    "end_quarter",
    "locality",
    "floor_area",
    "lot_area",
    "estimated_total_cost",
    "estimated_unit_cost",
    "estimated_unit_cost_base_year",
    "duration",
    "start_price",
)


class WeeklyCO2(NamedTuple):
    """For each week: its date, CO₂ in parts per million, and whether that was measured."""

    dates: NDArray[np.datetime64]
    ppm: Floats
    measured: NDArray[np.bool_]


class Couplets(NamedTuple):
    """For each couplet: its text, its poet, and the number of the passage that it is from."""

    text: NDArray[np.str_]
    poet: NDArray[np.str_]
    passage: NDArray[np.int64]


def table_path(name: str) -> Path:
    """Return the path of a raw table that comes with uqlib, such as "churn.csv"."""
    tables = {path.name: path for path in Path(__file__).parent.glob("*.csv")}
    if name not in tables:
        raise ValueError(f"name must be one of {sorted(tables)}, got {name!r}")
    return tables[name]


def _read_columns(name: str) -> NDArray[np.str_]:
    with table_path(name).open(encoding="utf-8", newline="") as file:
        return np.array(list(csv.reader(file))[1:]).T


def _read_numbers(name: str) -> Floats:
    return _parsed(name).copy()


@cache
def _parsed(name: str) -> Floats:
    return np.loadtxt(table_path(name), delimiter=",", skiprows=1, encoding="utf-8")


def load_concrete() -> Dataset:
    """1,030 concrete samples: seven ingredients in kg/m³ and age in days; y is strength in MPa."""
    table = _read_numbers("concrete.csv")
    return Dataset(table[:, :-1], table[:, -1])


def concrete_mixes(X: ArrayLike) -> NDArray[np.intp]:
    """Number each row's mix, for ``split(groups=)``: the seven ingredients, whatever the age.

    The table has rounded copies of many rows, so mixes within 1 kg/m³ of each other are one.
    """
    X = as_floats(X, "X")
    if X.ndim != 2 or X.shape[1] != len(CONCRETE_FEATURES):
        raise ValueError(f"X must have the 8 columns of load_concrete, got shape {X.shape}")
    mixes, first_row, mix = np.unique(X[:, :7], axis=0, return_index=True, return_inverse=True)
    # The mixes are sorted by cement, so only a short stretch around each can be alike.
    start, end = np.searchsorted(mixes[:, 0], [mixes[:, 0] - 1.5, mixes[:, 0] + 1.5])
    i, offset = np.nonzero(np.arange(np.max(end - start)) < (end - start)[:, None])
    j = start[i] + offset
    alike = np.abs(mixes[i] - mixes[j]).max(axis=1) <= 1
    np.minimum.at(first_row, i[alike], first_row[j[alike]])
    return np.unique(first_row[mix.ravel()], return_inverse=True)[1]


def load_engel() -> Dataset:
    """235 Belgian households: annual income; y is spending on food. Both are in francs."""
    table = _read_numbers("engel.csv")
    return Dataset(table[:, :-1], table[:, -1])


def load_tehran_buildings(target: str = "sale_price") -> Dataset:
    """372 housing projects in Tehran; y is "sale_price" or "construction_cost".

    y is in 10,000 rials per m². Years are Jalali, without the 13. SOURCES.md has the other units.
    """
    columns = {"sale_price": -2, "construction_cost": -1}
    if target not in columns:
        raise ValueError(f"target must be one of {list(columns)}, got {target!r}")
    table = _read_numbers("tehran-buildings.csv")
    return Dataset(table[:, :-2], table[:, columns[target]])


def load_co2() -> WeeklyCO2:
    """2,284 consecutive weeks of CO₂ at Mauna Loa, from 1958 to 2001.

    The 59 weeks with no measurement repeat the last one, since interpolating would let a
    forecast see the future. `measured` is False there: leave them out when scoring.
    """
    dates, ppm = _read_columns("co2.csv")
    measured = ppm != ""
    filled = ppm[measured].astype(float)[np.cumsum(measured) - 1]
    return WeeklyCO2(dates.astype("datetime64[D]"), filled, measured)


def load_couplets() -> Couplets:
    """4,399 couplets by six Persian poets, with " / " between the halves. Split by passage."""
    poet, passage, first, second = _read_columns("couplets.csv")
    return Couplets(first + " / " + second, np.array(poet.tolist()), passage.astype(np.int64))


def load_digits() -> Dataset:
    """1,797 handwritten digits from scikit-learn: 8 × 8 pixels from 0 to 16; y is 0 to 9."""
    from sklearn import datasets

    # scikit-learn 1.9.0 reshapes them in a way that NumPy 2.5 warns about.
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        return Dataset(*datasets.load_digits(return_X_y=True))


def load_breast_cancer() -> Dataset:
    """569 tumours from scikit-learn: 30 measurements; y is 0 for malignant, 1 for benign."""
    from sklearn import datasets

    return Dataset(*datasets.load_breast_cancer(return_X_y=True))
