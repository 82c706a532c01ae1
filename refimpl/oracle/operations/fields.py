"""(RF)²'s posterior, and the ratios that decide a jump."""

import numpy as np
from hypothesis import strategies as st
from hypothesis.strategies import DrawFn, SearchStrategy

from refimpl.arrays import Floats
from refimpl.oracle.compare import Close
from refimpl.oracle.large.fields import symmetric
from refimpl.oracle.operation import Call, Case, Operation, close
from refimpl.oracle.strategies import fractions, integers, masks, sizes

FIELD = "node:float[N,K] pair:float[N,N,K,K]"
temperatures = st.sampled_from([1, 0.5, 4])


@st.composite
def fields(draw: DrawFn, most_nodes: int = 5, most_classes: int = 4) -> tuple:
    """`node`, `pair` and `bonds` of a field with two or more labels."""
    N, K = draw(st.integers(1, most_nodes)), draw(st.integers(2, most_classes))
    node, pair = -4 * draw(fractions((N, K))), -2 * draw(fractions((N, N, K, K)))
    return node, symmetric(pair), symmetric(draw(fractions((N, N))))


@st.composite
def jumps(draw: DrawFn) -> tuple:
    """A field, `labels`, and a `cluster` of one or more nodes that share a label."""
    node, pair, bonds = draw(fields())
    N, K = node.shape
    labels, cluster = draw(integers([N], K)), draw(masks([N]))
    cluster[member := draw(st.integers(0, N - 1))] = True
    return node, pair, bonds, np.where(cluster, labels[member], labels), cluster


def log_ratios() -> SearchStrategy[tuple]:
    return sizes(6).flatmap(lambda N: fractions((2, *N))).map(lambda x: tuple(8 * x - 4))


def term_sizes(case: Case) -> Floats:
    """The most that each node's own term and its pair terms can add up to, (N,)."""
    pairs = np.maximum(case.pair.max((2, 3)), -case.pair.min((2, 3)))
    return np.abs(case.node).max(1) + pairs.sum(1)


def potential_terms(case: Case) -> float:
    return float(1 + term_sizes(case).sum() / 2)


def cluster_terms(case: Case) -> float:
    """The terms that a jump changes, and a little for a port that subtracts two posteriors."""
    sizes = term_sizes(case)
    return float(1 + sizes[case.cluster].sum() + sizes.sum() / 32)


def cut_terms(case: Case) -> float:
    return float(1 - np.log1p(-case.bonds[case.cluster]).sum())


def posterior_ignores_the_order_of_nodes(port: Call, case: Case) -> None:
    flipped = port(node=case.node[::-1], pair=case.pair[::-1, ::-1], labels=case.labels[::-1])
    Close(port(), potential_terms(case)).verify(flipped)


def a_jump_or_its_reverse_is_certain(port: Call, case: Case) -> None:
    reverse = port(**{name: -ratio for name, ratio in vars(case).items()})
    Close(np.ones(())).verify(np.maximum(port(), reverse))


# Three nodes that like to agree, on label 0 above all.
NODE = np.array([[0, -0.5], [-0.25, 0], [0, 0]])
PAIR = symmetric(np.tile([[-0.5, -2], [-1.5, -0.75]], (3, 3, 1, 1)))
BONDS = symmetric(np.array([[0, 0.75, 0.5], [0, 0, 0.875], [0, 0, 0]]))
JUMPS = {
    "a pair inside the cluster": ([0, 0, 1], [1, 1, 0]),
    "a cut in both states": ([1, 1, 0], [0, 1, 0]),
    "a cluster of every node": ([1, 1, 1], [1, 1, 1]),
}

ROWS = [
    Operation(
        "log_posterior",
        ["RF2 eq. 1"],
        f"{FIELD} labels:int[N]",
        "float",
        jumps().map(lambda drawn: (*drawn[:2], drawn[3])),
        {
            "each pair counts once": (NODE, PAIR, [0, 1, 1]),
            "one node has no pairs": (NODE[:1], PAIR[:1, :1], [1]),
            "a product too small for a float": (NODE - 400, PAIR, [0, 0, 0]),
        },
        close(potential_terms),
        [posterior_ignores_the_order_of_nodes],
    ),
    Operation(
        "acceptance",
        ["RF2 eq. 2"],
        "log_proposal_ratio:float[N] log_posterior_ratio:float[N]",
        "float[N]",
        log_ratios(),
        {
            "the product is capped at 1, not each ratio": ([-1, -1, 2], [0.5, 3, -3]),
            "ratios too large for a float": ([1000, -1000], [-1001, 2000]),
            "an impossible state": ([0], [-np.inf]),
        },
        invariants=[a_jump_or_its_reverse_is_certain],
    ),
    Operation(
        "log_proposal_ratios",
        ["RF2 eq. 3"],
        "bonds:float[N,N] labels:int[N] cluster:bool[N] classes:int",
        "float[classes]",
        jumps().map(lambda drawn: (*drawn[2:], drawn[0].shape[1])),
        {probe: (BONDS, *jump, 3) for probe, jump in JUMPS.items()},
        close(cut_terms),
    ),
    Operation(
        "log_posterior_ratios",
        ["RF2 eq. 3"],
        f"{FIELD} labels:int[N] cluster:bool[N]",
        "float[K]",
        jumps().map(lambda drawn: (*drawn[:2], *drawn[3:])),
        {probe: (NODE, PAIR, *jump) for probe, jump in JUMPS.items()},
        close(cluster_terms),
    ),
]
