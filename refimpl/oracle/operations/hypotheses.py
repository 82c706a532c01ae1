"""The structured forest's Hough space, and the priors from its hypotheses."""

import numpy as np
from hypothesis import strategies as st
from hypothesis.strategies import DrawFn

from refimpl.oracle.compare import Close
from refimpl.oracle.operation import Call, Case, Operation
from refimpl.oracle.operations.labels import is_a_distribution, verify_uniform
from refimpl.oracle.strategies import distributions, fractions, integers, masks, sizes


@st.composite
def cast_votes(draw: DrawFn) -> tuple:
    N, K, V = draw(sizes(6, 4, 6))
    return draw(distributions((N, K))), draw(fractions((N, V)))


@st.composite
def voters(draw: DrawFn) -> tuple:
    """Their places and distributions, and the size of the image."""
    N, K, H, W = draw(sizes(6, 4, 9, 9))
    return draw(integers((N, 2), 256)) % (H, W), draw(distributions((N, K))), H, W


@st.composite
def masked_voters(draw: DrawFn) -> tuple:
    places, likelihood, H, W = draw(voters())
    N, side = len(places), draw(st.sampled_from([1, 3, 5]))
    return places, draw(masks((N, side, side))), likelihood, draw(fractions([N])), H, W


@st.composite
def weighted_priors(draw: DrawFn) -> tuple:
    shape = draw(sizes(4, 3, 3, 4))
    return draw(distributions(shape)), 8 * draw(fractions(shape[:1]))


def vote_mass_is_conserved(port: Call, case: Case) -> None:
    mass = case.votes.sum()
    Close(mass, 1 + mass).verify(port().sum())


def is_uniform_beyond_the_voters(port: Call, case: Case) -> None:
    beyond = np.ones((case.height, case.width), bool)
    if len(case.voters):
        (top, left), (bottom, right) = case.voters.min(axis=0), case.voters.max(axis=0)
        beyond[top : bottom + 1, left : right + 1] = False
    verify_uniform(port()[beyond])


def is_uniform_where_no_mask_covers(port: Call, case: Case) -> None:
    verify_uniform(port(masks=np.zeros_like(case.masks)))


def is_uniform_without_strength(port: Call, case: Case) -> None:
    verify_uniform(port(strengths=np.zeros_like(case.strengths)))


SURE, NOBODY = [[1, 0]], np.zeros((0, 2))
CORNER = [[1, 1, 0], [0, 0, 0], [0, 0, 0]]

ROWS = [
    Operation(
        "hough_space",
        ["Structured eq. 7"],
        "likelihood:float[N,K] votes:float[N,V]",
        "float[V,K]",
        cast_votes(),
        {"votes for one cell add up": ([[1, 0], [0.5, 0.5]], [[1, 0], [0.5, 0.5]])},
        invariants=[vote_mass_is_conserved],
    ),
    Operation(
        "hull_prior",
        ["Structured eq. 8"],
        "voters:int[N,2] likelihood:float[N,K] height:int width:int",
        "float[height,width,K]",
        voters(),
        {
            "a pixel on the hull is inside": ([[0, 0], [0, 4], [2, 0]], SURE * 3, 3, 5),
            "voters in a line": ([[0, 0], [1, 1], [2, 2]], SURE * 3, 4, 4),
            "a repeated voter counts twice": ([[0, 1]] * 3, [*SURE * 2, [0, 1]], 2, 2),
            "no voters": (NOBODY, NOBODY, 1, 2),
        },
        invariants=[is_a_distribution, is_uniform_beyond_the_voters],
    ),
    Operation(
        "mix_hypotheses",
        ["Structured eq. 9"],
        "priors:float[L,H,W,K] strengths:float[L]",
        "float[H,W,K]",
        weighted_priors(),
        {
            "the stronger hypothesis weighs more": ([[[[1, 0]]], [[[0, 1]]]], [3, 1]),
            "no hypotheses": (np.zeros((0, 1, 1, 2)), []),
        },
        invariants=[is_a_distribution, is_uniform_without_strength],
    ),
    Operation(
        "ism_prior",
        ["Structured eq. 10", "Structured eq. 11", "Structured eq. 12"],
        "voters:int[N,2] masks:bool[N,r,r] likelihood:float[N,K] support:float[N] "
        "height:int width:int",
        "float[height,width,K]",
        masked_voters(),
        {
            "a mask is centred on its voter": ([[1, 1]], [CORNER], SURE, [1], 3, 3),
            "a mask ends at the border": ([[0, 0]], [CORNER], SURE, [1], 2, 3),
            "support weighs the voters": ([[0, 0]] * 2, [[[1]]] * 2, np.eye(2), [0.75, 0.25], 1, 1),
            "no voters": (NOBODY, np.zeros((0, 3, 3)), NOBODY, [], 1, 2),
        },
        invariants=[is_a_distribution, is_uniform_where_no_mask_covers],
    ),
]
