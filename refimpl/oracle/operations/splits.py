"""Split tests and their gains."""

import numpy as np
from hypothesis import strategies as st
from hypothesis.strategies import DrawFn

from refimpl.arrays import Floats
from refimpl.forest.gains import covariance, entropy
from refimpl.oracle.compare import UNCENTRED, Close, at_most
from refimpl.oracle.operation import Call, Case, Operation, close, exact
from refimpl.oracle.strategies import counts, fractions, integers, masks, scrambled, sizes

ridges = st.sampled_from([1 / 256, 1 / 16, 1])


@st.composite
def responses(draw: DrawFn) -> tuple:
    return tuple(draw(fractions((2, *draw(sizes(8))))) - 0.5)


@st.composite
def probed_values(draw: DrawFn) -> tuple:
    (N,) = draw(sizes(8))
    return draw(integers([N], 5)), *draw(fractions((3, N))) - 0.5


@st.composite
def class_counts(draw: DrawFn) -> tuple:
    return tuple(draw(counts((2, *draw(sizes(6))))))


@st.composite
def covariances(draw: DrawFn) -> tuple:
    (m,) = draw(sizes(4))
    root = draw(integers((m, m), 9)) / 4 - 1
    return ((root @ root.T + np.eye(m) / 4) * draw(st.sampled_from([1, 1 / 256, 256])),)


@st.composite
def split_values(draw: DrawFn) -> tuple:
    N, m = draw(sizes(24, 3))
    return draw(fractions((N, m))), draw(masks([N])), draw(ridges)


def entropy_terms(case: Case) -> float:
    return 1 + sum(float(entropy(c)) for c in (case.left, case.right, case.left + case.right))


def gaussian_terms(case: Case) -> float:
    spectrum = np.linalg.eigvalsh(case.covariance)
    return float(len(spectrum) + np.abs(np.log(spectrum)).sum() + spectrum[-1] / spectrum[0] / 8)


def spectra(case: Case) -> Floats:
    """The eigenvalues (3, m) of the covariances of the parent and its children, with no ridge."""
    sets = np.array([np.ones_like(case.right), ~case.right, case.right])
    return np.linalg.eigvalsh(covariance(case.values, sets))


def log_det_terms(case: Case) -> float:
    """The three terms' sizes, and more where a small eigenvalue magnifies rounding."""
    spectrum = spectra(case) + case.ridge
    squares = spectrum[0].sum() + UNCENTRED * np.square(case.values).max()
    magnified = (1 + squares) / spectrum.min() / 8
    return float(1 + np.abs(np.log(spectrum)).sum() + magnified)


def information_gain_is_never_negative(port: Call, case: Case) -> None:
    at_most(-port(), 0, entropy_terms(case))


def log_det_gain_is_never_negative(port: Call, case: Case) -> None:
    at_most(-port(), 0, log_det_terms(case))


def gain_without_a_ridge_is_affine_invariant(port: Call, case: Case) -> None:
    if spectra(case).min() > 1e-3:  # well conditioned
        m = case.values.shape[1]
        plain = Case(values=case.values, right=case.right, ridge=0.0)
        moved = Case(values=case.values @ (np.tri(m) + np.eye(m)) - 1, right=case.right, ridge=0.0)
        scale = log_det_terms(plain) + log_det_terms(moved)
        Close(port(**vars(plain)), scale).verify(port(**vars(moved)))


ROWS = [
    Operation(
        "split_response",
        ["Structured eq. 3"],
        "kind:int[N] first:float[N] second:float[N] bias:float[N]",
        "float[N]",
        probed_values(),
        {
            "each kind of test": (range(5), [3] * 5, [5] * 5, [9] * 5),
            "results that do not fit a byte": ([1, 2, 3], [200, 10, 10], [250] * 3, [0] * 3),
        },
        byte_types={"first": np.uint8, "second": np.uint8, "bias": np.int16},
    ),
    Operation(
        "goes_right",
        ["SCRF eq. 2", "SCRF eq. 3", "Structured eq. 2"],
        "response:float[N] threshold:float[N]",
        "bool[N]",
        responses(),
        {
            "a response equal to its threshold goes right": ([1, 2, 3], [2, 2, 2]),
            "minus zero equals zero": ([-0.0, 0.0], [0.0, -0.0]),
            "neighbouring floats differ": ([1, 1 + 2**-23], [1 + 2**-23, 1]),
            "infinite thresholds": ([1, 1], [-np.inf, np.inf]),
        },
        exact,
        byte_types={"response": np.int16, "threshold": np.int16},
    ),
    Operation(
        "information_gain",
        ["SCRF eq. 4", "Structured eq. 4"],
        "left:int[K] right:int[K]",
        "float",
        class_counts(),
        {
            "a perfect split gains log 2": ([4, 0], [0, 4]),
            "sides of unequal size": ([1, 2, 0], [7, 1, 3]),
            "an empty side": ([0, 0], [3, 1]),
            "no samples": ([0, 0], [0, 0]),
            "counts beyond 16 bits": ([3_000_000, 70_000], [1_000_000, 2_000_000]),
            "many classes": tuple(scrambled((2, 70), 9)),
        },
        close(entropy_terms),
        [information_gain_is_never_negative],
    ),
    Operation(
        "gaussian_entropy",
        ["SCRF eq. 5"],
        "covariance:float[m,m]",
        "float",
        covariances(),
        {
            "unit variance": ([[1]],),
            "correlated channels": ([[2, 1], [1, 2]],),
            "a determinant too small for float32": (np.eye(6) / 2**30,),
        },
        close(gaussian_terms),
    ),
    Operation(
        "log_det_gain",
        ["SCRF eq. 6"],
        "values:float[N,m] right:bool[N] ridge:float",
        "float",
        split_values(),
        {
            "no ridge: variances of 10, 1 and 1": ([[0], [2], [6], [8]], [0, 0, 1, 1], 0),
            "a side of one sample": ([[0], [0.5], [1]], [0, 0, 1], 1 / 256),
            "an empty side": ([[0], [1]], [0, 0], 1 / 256),
            "flat values": ([[0.5, 0.5]] * 3, [0, 1, 1], 1 / 256),
            "equal channels": ([[0, 0], [0.25, 0.25], [1, 1], [0.5, 0.5]], [0, 0, 1, 1], 1 / 16),
            "far from zero": (1000.1 + np.c_[[0, 1, 3, 6, 7, 9]], [0, 0, 0, 1, 1, 1], 1 / 16),
            "600 samples": (
                scrambled((600, 2), 16) / 16,
                scrambled((600, 2), 16)[:, 0] > 4,
                1 / 16,
            ),
        },
        close(log_det_terms),
        [log_det_gain_is_never_negative, gain_without_a_ridge_is_affine_invariant],
    ),
]
