"""The SW-cut sampler: its clusters, its jumps, one step, and whole chains."""

from functools import partial
from itertools import product

import numpy as np
from hypothesis import strategies as st
from hypothesis.strategies import DrawFn
from scipy.special import expit, logit

from refimpl.oracle.compare import TOLERANCE, Close, Judged, OneOf, Partition, Rule
from refimpl.oracle.frequency import draw_starts, independent_copies, verify_chains
from refimpl.oracle.large.fields import symmetric
from refimpl.oracle.operation import Call, Case, Operation
from refimpl.oracle.operations.fields import (
    BONDS,
    FIELD,
    JUMPS,
    NODE,
    PAIR,
    cluster_terms,
    cut_terms,
    fields,
    jumps,
    temperatures,
)
from refimpl.oracle.strategies import fractions, integers, sizes
from refimpl.rf2.posterior import log_posterior
from refimpl.rf2.swcut import grow_cluster


@st.composite
def drawn_bonds(draw: DrawFn) -> tuple:
    N, K = draw(sizes(8, 3))
    bonds, draws = map(symmetric, draw(fractions((2, N, N))))
    return bonds, draw(integers([N], K)), draws


@st.composite
def drawn_steps(draw: DrawFn) -> tuple:
    """The bond draws are symmetric, so a port may read either one of a pair's."""
    node, pair, bonds, labels, _ = draw(jumps())
    draws = symmetric(draw(fractions(bonds.shape))), (draw(integers([3], 256)) + 0.5) / 256
    return node, pair, bonds, labels, *draws, draw(temperatures)


def chains(field: tuple, count: int, steps: int, seed: int = 0) -> tuple:
    return *field, draw_starts(field[0], field[1], count, seed), steps


def jump_terms(case: Case) -> float:
    return cut_terms(case) + cluster_terms(case) / case.temperature


def close_in_logarithms(reference: Call, case: Case) -> Rule:
    """The terms are rounded in the exponent, so a small probability has a small error."""
    chances = reference()
    return Close(chances, 1 + 2 * jump_terms(case) * chances)


def any_step_within_rounding(reference: Call, case: Case) -> Rule:
    """A draw that all but equals a computed probability may fall on either side of it."""
    first_draw, label_draw, accept_draw = case.draws
    first = int(first_draw * len(case.labels))
    cluster = grow_cluster(case.bonds, case.labels, first, case.bond_draws)
    error = 2 * TOLERANCE["float32"] * jump_terms(Case(**vars(case), cluster=cluster))
    nudges = np.array([0, -1, 1])
    label_draws = expit(logit(label_draw) + error * nudges) + TOLERANCE["float32"] * nudges
    accept_draws = accept_draw * np.exp(error * nudges)
    nudged = np.clip(list(product([first_draw], label_draws, accept_draws)), 0, 1 - 1e-12)
    return OneOf(np.unique([reference(draws=draws) for draws in nudged], axis=0))


def by_frequency(reference: Call, case: Case) -> Rule:
    copies = independent_copies(case.node, case.pair)
    return Judged(partial(verify_chains, case.node, case.pair, copies, case.starts, case.steps))


def detailed_balance(port: Call, case: Case) -> None:
    """p(A) · P(the cluster forms in A) · P(it jumps to B) is the same from B to A.

    The ties inside the cluster are as likely in either state, so only its cut matters.
    """
    a = case.labels[case.cluster][0]
    states = np.where(case.cluster, np.arange(case.node.shape[1])[:, None], case.labels)
    weights = log_posterior(case.node, case.pair, states) / case.temperature
    for b, state in enumerate(states):
        weights[b] += np.log1p(-case.bonds[case.cluster][:, ~case.cluster & (state == b)]).sum()
    back = np.array([port(labels=state)[a] for state in states])
    larger = np.maximum(weights, weights[a])
    flow_back = (np.exp(weights - larger) * back).astype(back.dtype)
    Close(flow_back, 2 * jump_terms(case)).verify(np.exp(weights[a] - larger) * port())


TIED, UNTIED = np.zeros((3, 3)), np.full((3, 3), 0.9375)
PATH = symmetric(np.eye(12, k=1) / 2)
THREE_LABELS = (
    np.array([[0, -1, -0.5], [-0.5, 0, -1.5]]),
    symmetric(np.tile(np.eye(3) - 1, (2, 2, 1, 1))),
    symmetric(np.full((2, 2), 0.75)),
)

ROWS = [
    Operation(
        "clusters",
        [],
        "bonds:float[N,N] labels:int[N] bond_draws:float[N,N]",
        "int[N]",
        drawn_bonds(),
        {
            "a draw equal to the bond does not tie": (BONDS, [0, 0, 0], BONDS),
            "different labels are never tied": (BONDS, [0, 1, 0], TIED),
            "ties are followed to the end of a path": (PATH, [0] * 12, 0 * PATH),
        },
        lambda reference, case: Partition(reference()),
    ),
    Operation(
        "jump_probabilities",
        ["RF2 eq. 2", "RF2 eq. 3"],
        f"{FIELD} bonds:float[N,N] labels:int[N] cluster:bool[N] temperature:float",
        "float[K]",
        st.builds(lambda jump, temperature: (*jump, temperature), jumps(), temperatures),
        {probe: (NODE, PAIR, BONDS, *jump, 1) for probe, jump in JUMPS.items()}
        | {"temperature leaves the cut alone": (*THREE_LABELS, [1, 1], [1, 0], 4)},
        close_in_logarithms,
        [detailed_balance],
    ),
    Operation(
        "swcut_step",
        ["RF2 eq. 2", "RF2 eq. 3"],
        f"{FIELD} bonds:float[N,N] labels:int[N] bond_draws:float[N,N] draws:float[3] "
        "temperature:float",
        "int[N]",
        drawn_steps(),
        {
            "the whole cluster jumps": (NODE, PAIR, BONDS, [1, 1, 1], TIED, [0.5] * 3, 1),
            "a jump is refused": (NODE, PAIR, BONDS, [0, 0, 0], TIED, [0.5] * 3, 1),
            "the cut lets a node leave": (NODE, PAIR, BONDS, [0, 0, 0], UNTIED, [0.5] * 3, 1),
            "the last node as the seed": (NODE, PAIR, BONDS, [0, 0, 1], TIED, [0.99, 0.5, 0.01], 1),
        },
        any_step_within_rounding,
    ),
    Operation(
        "run_chains",
        ["RF2 eq. 2", "RF2 eq. 3"],
        f"{FIELD} bonds:float[N,N] starts:int[R,N] steps:int",
        "int[R,N]",
        st.builds(chains, fields(3, 3), st.integers(1, 8), st.integers(1, 3), st.integers(0, 999)),
        {
            "one step of one chain": chains((NODE, PAIR, BONDS), 1, 1),
            "three nodes with strong bonds": chains((NODE, PAIR, BONDS), 3000, 4),
            "two nodes with three labels": chains(THREE_LABELS, 3000, 3),
        },
        by_frequency,
    ),
]
