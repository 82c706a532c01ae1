"""The parameters of (RF)², and the values at which it is the method that the paper prints."""

from dataclasses import dataclass
from typing import Any

from refimpl.base.parameters import Estimator, parameter
from refimpl.rf2.chain import CORRECTED, PRINTED, best_by_node_terms, label_zero
from refimpl.rf2.potentials import (
    agreement_bonds,
    pairs_across_images,
    pairs_within_images,
    summed_bonds,
)

PAIRS = {"within": pairs_within_images, "across": pairs_across_images}
BONDS = {"eq5": summed_bonds, "agreement": agreement_bonds}
SAMPLERS = {"corrected": CORRECTED, "printed": PRINTED}
STARTS = {"nodes": best_by_node_terms, "zero": label_zero}

PAPER_LEAF = 20  # the fewest examples in a leaf, from section 5
LEAST_PSEUDOCOUNTS = 0.001  # the paper has none; this much only gives eq. 4's 0 / 0 a value

AS_PRINTED: dict[str, Any] = {
    "min_leaf": PAPER_LEAF,
    "boxes": True,
    "pseudocounts": LEAST_PSEUDOCOUNTS,
    "balance": 0,
    "weighted": False,
    "ancestry": 0,
    "sampler": "printed",
    "start": "zero",
    "annealing": False,
    "sweeps": 50,
}


@dataclass(kw_only=True, eq=False)
class FieldSettings(Estimator):
    """Those from `boxes` on are the departures from the paper."""

    trees: int = parameter(100, "number of trees T", low=1)
    depth: int = parameter(29, "greatest depth of a tree", low=1)
    min_leaf: int | None = parameter(
        None, "fewest regions in a leaf; if unset, 20, or fewer for little data", int, low=1
    )
    candidates: int = parameter(100, "split tests tried at each node", low=1, high=10_000)
    regions: int = parameter(50, "most regions at the finest scale of an image", low=1, high=150)
    variant: int = parameter(3, "kinds of relation that are told apart", choices=(1, 2, 3))
    pairs: str = parameter(
        "within", "count pairs within images only, or across them too, as far", choices=tuple(PAIRS)
    )
    sweeps: int = parameter(5, "SW-cut steps for each region", low=1, high=1000)

    boxes: bool = parameter(False, "train on the masks' bounding boxes, with a background class")
    pseudocounts: float = parameter(
        1.0, "scales the imagined counts in the leaves", low=LEAST_PSEUDOCOUNTS, high=1000
    )
    balance: float = parameter(1.0, "counts are divided by this power of the class prior", high=2)
    weighted: bool = parameter(True, "divide pair terms by the mean degree in their relation")
    ancestry: float = parameter(0.2, "weight of the evidence from a region's ancestors", high=10)
    sampler: str = parameter("corrected", "the SW-cut step", choices=tuple(SAMPLERS))
    bonds: str = parameter("eq5", "the ties of the corrected sampler", choices=tuple(BONDS))
    start: str = parameter("nodes", "the first state of the chain", choices=tuple(STARTS))
    annealing: bool = parameter(True, "cool the chain, and end with greedy changes")
