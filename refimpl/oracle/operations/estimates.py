"""(RF)²'s estimates from leaf histograms, and its error analysis."""

import numpy as np
from hypothesis import strategies as st
from hypothesis.strategies import DrawFn

from refimpl.oracle.compare import Close, Rule, at_most
from refimpl.oracle.operation import Call, Case, Operation
from refimpl.oracle.strategies import choices, counts, fractions, sizes

SMALLEST = 1e-30  # float32 ends soon after this
leaf_sizes, tree_counts = st.integers(1, 40), st.integers(1, 100)
margins = fractions(()).map(lambda fraction: fraction / 2)
rates = st.builds(np.multiply, fractions(()), st.sampled_from([1, 2**-12, 32]))


@st.composite
def smoothed_counts(draw: DrawFn) -> tuple:
    return tuple(draw(counts((2, *draw(sizes(6))))) + 0.5)


@st.composite
def leaf_counts(draw: DrawFn) -> tuple:
    T, N, K = draw(sizes(3, 3, 3))
    nodes = draw(counts((T, N, K)))
    nodes[..., 0] += 1  # no leaf is empty
    return draw(counts((N, N, K, K))), nodes


@st.composite
def sampled_ratios(draw: DrawFn) -> tuple:
    S, n, m = draw(sizes(8, 3, 3))
    return tuple(draw(choices((S, count), [1, 0.5, 2, 0.75, 3])) for count in (n, m))


def relative(reference: Call, case: Case) -> Rule:
    """For probabilities that may be tiny. An exponent's rounding grows with its size."""
    size = np.maximum(reference(), SMALLEST)
    return Close(reference(), size * (1 + np.abs(np.log(size))))


def swapping_the_states_negates_it(port: Call, case: Case) -> None:
    swapped = port(counts_b=case.counts_a, counts_a=case.counts_b)
    Close(-port(), 1 + np.abs(port())).verify(swapped)


def more_trees_never_raise_the_bound(port: Call, case: Case) -> None:
    at_most(port(trees=case.trees + 1), port())


ROWS = [
    Operation(
        "log_count_ratio",
        ["RF2 eq. 4"],
        "counts_b:float[N] counts_a:float[N]",
        "float[N]",
        smoothed_counts(),
        {"B over A": ([10, 30, 0.5], [10, 10, 2_000_000])},
        invariants=[swapping_the_states_negates_it],
    ),
    Operation(
        "pair_probability",
        ["RF2 eq. 5"],
        "pair_counts:int[N,N,K,K] node_counts:int[T,N,K]",
        "float[N,N,K,K]",
        leaf_counts(),
        {
            "sizes are multiplied within each tree": ([[[[3, 1], [1, 0]]]], [[[4, 1]], [[1, 1]]]),
            "a product beyond 32 bits": ([[[[1000]]]], [[[70_000]]]),
        },
        relative,
    ),
    Operation(
        "error_rate",
        ["RF2 eq. 6"],
        "node_ratios:float[S,n] pair_ratios:float[S,m]",
        "float",
        sampled_ratios(),
        {
            "a product of exactly 1 is an error": ([[2], [2]], [[0.5], [0.25]]),
            "no pairs": ([[2], [0.5], [3]], np.zeros((3, 0))),
        },
    ),
    Operation(
        "error_probability",
        ["RF2 theorem 1"],
        "node_rate:float pair_rate:float",
        "float",
        st.tuples(rates, rates),
        {"unit rates": (1, 1), "a rate of 0 gives 1": (0, 1), "huge rates give 0": (1e9, 1e9)},
        relative,
    ),
    Operation(
        "node_error_bound",
        ["RF2 proposition 1"],
        "leaf_size:int trees:int margin:float",
        "float",
        st.tuples(leaf_sizes, tree_counts, margins),
        {"the paper's forest": (20, 100, 0.2), "no margin": (20, 100, 0)},
        relative,
        [more_trees_never_raise_the_bound],
    ),
    Operation(
        "pair_error_bound",
        ["RF2 proposition 2"],
        "leaf_size:int trees:int margin:float related:float",
        "float",
        st.tuples(leaf_sizes, tree_counts, margins, fractions(())),
        {"the paper's forest": (20, 100, 0.4, 0.25), "no related pairs": (20, 100, 0.4, 0)},
        relative,
        [more_trees_never_raise_the_bound],
    ),
]
