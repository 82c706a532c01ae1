"""The papers' experiments on their data sets. Each module's `reproduce` returns tables."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    """Our figures and the paper's, by column name. The paper may lack some or all."""

    name: str
    ours: dict[str, float]
    paper: dict[str, float]


@dataclass(frozen=True)
class Table:
    """Figures are fractions. `percent` prints them times 100, where the paper does."""

    title: str
    rows: list[Row]
    percent: bool = False
