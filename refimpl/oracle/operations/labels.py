"""The structured forest: its regression objective, fusion, image-wide priors and posterior."""

import numpy as np
from hypothesis import strategies as st
from hypothesis.strategies import DrawFn

from refimpl.oracle.compare import UNCENTRED, Close, at_most
from refimpl.oracle.operation import Call, Case, Operation, close
from refimpl.oracle.strategies import choices, distributions, integers, masks, sizes, windows
from refimpl.structured.patches import VOID


@st.composite
def split_targets(draw: DrawFn) -> tuple:
    N, D, K = draw(sizes(16, 3, 3))
    return draw(integers((N, D), 256)) / 4 - 16, draw(integers([N], K)), draw(masks([N]))


@st.composite
def label_patches(draw: DrawFn) -> tuple:
    H, W, K = draw(sizes(5, 5, 4))
    side = draw(st.sampled_from([1, 3, 5]))
    return draw(choices((H, W, side**2), [*range(K), VOID])), K


def total_scatter(case: Case) -> float:
    centred = case.targets - case.targets.mean(axis=0)
    return float(1 + np.square(centred).sum() + UNCENTRED * np.square(case.targets).sum())


def is_a_distribution(port: Call, case: Case) -> None:
    at_most(-port(), 0)
    Close(np.ones(()), port().shape[-1]).verify(port().sum(axis=-1))


def verify_uniform(prior: np.ndarray) -> None:
    Close(np.asarray(1 / prior.shape[-1])).verify(prior)


def a_split_never_raises_the_scatter(port: Call, case: Case) -> None:
    at_most(port(), port(right=np.zeros_like(case.right)), total_scatter(case))


def a_uniform_prior_changes_nothing(port: Call, case: Case) -> None:
    uniform = np.full_like(case.factors[:1], 1 / case.factors.shape[-1])
    Close(port()).verify(port(factors=np.concatenate([case.factors, uniform])))


def is_uniform_without_votes(port: Call, case: Case) -> None:
    verify_uniform(port(patches=np.full_like(case.patches, VOID)))


def is_uniform_without_histograms(port: Call, case: Case) -> None:
    verify_uniform(port(histograms=case.histograms[:0]))


def is_uniform_if_every_pixel_is(port: Call, case: Case) -> None:
    verify_uniform(port(likelihood=np.full_like(case.likelihood, 1 / case.likelihood.shape[-1])))


ROWS = [
    Operation(
        "class_variance",
        ["Structured eq. 5"],
        "targets:float[N,D] labels:int[N] right:bool[N]",
        "float",
        split_targets(),
        {
            "a sum of squares, not a mean": ([[0], [2], [7]], [0, 0, 0], [0, 0, 1]),
            "each class has its own mean": ([[0, 0], [2, 4], [9, 9]], [0, 0, 2], [1, 1, 1]),
            "one sample": ([[3, -4]], [0], [0]),
        },
        close(total_scatter),
        [a_split_never_raises_the_scatter],
    ),
    Operation(
        "simple_fusion",
        ["Structured eq. 6"],
        "patches:int[H,W,r²] classes:int",
        "float[H,W,classes]",
        label_patches(),
        {
            "a patch's right column speaks of the pixel to its right": ([[[0, 0, 1] * 3] * 3], 2),
            "255 abstains": ([[[VOID] * 9, [1] * 9]], 3),
            "more than 255 votes": (np.arange(17**2) // 280 * np.ones((17, 17, 1)), 2),
        },
        invariants=[is_a_distribution, is_uniform_without_votes],
    ),
    Operation(
        "global_prior",
        ["Structured eq. 13"],
        "histograms:float[N,K]",
        "float[K]",
        st.tuples(sizes(12, 5).flatmap(distributions)),
        {"a class that no histogram has": ([[1, 0, 0], [0.5, 0.5, 0]],)},
        invariants=[is_a_distribution, is_uniform_without_histograms],
    ),
    Operation(
        "consensus",
        ["Structured eq. 14"],
        "likelihood:float[H,W,K] window:int",
        "float[H,W,K]",
        st.tuples(sizes(7, 7, 4).flatmap(distributions), windows | st.just(0)),
        {
            "the window ends at the border": ([[[1, 0], [0, 1], [0, 1]]], 3),
            "window 0 is the whole image": ([[[1, 0], [0, 1], [0, 1]]], 0),
            "a window larger than the image": ([[[1, 0]], [[0.5, 0.5]]], 9),
        },
        invariants=[is_a_distribution, is_uniform_if_every_pixel_is],
    ),
    Operation(
        "posterior",
        ["Structured eq. 1"],
        "factors:float[F,N,K]",
        "float[N,K]",
        st.tuples(sizes(4, 4, 5).flatmap(distributions)),
        {
            "a prior overturns the likelihood": ([[[0.625, 0.375]], [[0.25, 0.75]]],),
            "factors that exclude each other give uniform": ([[[1, 0]], [[0, 1]]],),
            "a tiny product is not zero": ([[[2**-20, 1 - 2**-20]], [[1 - 2**-22, 2**-22]]],),
        },
        invariants=[is_a_distribution, a_uniform_prior_changes_nothing],
    ),
]
