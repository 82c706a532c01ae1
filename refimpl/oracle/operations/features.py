"""The features that trees probe, and the final prediction."""

import numpy as np
from hypothesis import strategies as st
from hypothesis.strategies import DrawFn
from scipy import ndimage

from refimpl.arrays import Floats
from refimpl.imaging.filters import box_mean, gradient
from refimpl.imaging.resizing import resize
from refimpl.oracle.adapters.features import regions_of
from refimpl.oracle.compare import TOLERANCE, Close, NearlyBest, Rule
from refimpl.oracle.operation import Call, Case, Operation
from refimpl.oracle.strategies import distributions, fractions, integers, masks, scrambled, sizes
from refimpl.rf2 import descriptors
from refimpl.structured.features import ORIENTATIONS, POOLING

ROUNDING = TOLERANCE["float32"]
CONTOUR_BLUR = 1.5  # the σ of the descriptor's derivatives


@st.composite
def filtered_images(draw: DrawFn) -> tuple:
    spatial, tonal = draw(st.sampled_from([1, 0.75, 3])), draw(st.sampled_from([0.125, 1]))
    return draw(fractions(draw(sizes(6, 6, 3)))), spatial, tonal


@st.composite
def coded_pixels(draw: DrawFn) -> tuple:
    H, W, F, V = draw(sizes(3, 3, 3, 5))
    return draw(fractions((H, W, F))), draw(fractions((V, F))), 0.5 + draw(fractions([F]))


@st.composite
def described_regions(draw: DrawFn) -> tuple:
    H, W, N, most = draw(sizes(7, 7, 3, 4))
    used, finest = np.unique(draw(integers([H * W], most)), return_inverse=True)
    members = draw(masks((N, len(used))))
    members[:, 0] |= ~members.any(axis=1)
    words = draw(integers((H, W), descriptors.COLOURS)), draw(integers((H, W), descriptors.TEXTONS))
    return finest.reshape(H, W), members, *words, draw(fractions((H, W)))


@st.composite
def enlarged_posteriors(draw: DrawFn) -> tuple:
    h, w, K, taller, wider = draw(sizes(4, 4, 4, 5, 5))
    return draw(distributions((h, w, K))), h + taller - 1, w + wider - 1


def _from_an_edge(bins: Floats) -> Floats:
    """How far a place, in units of bins, is from where it would round another way."""
    return np.abs(bins % 1 - 0.5)


def either_bin(reference: Call, case: Case) -> Rule:
    down, across = gradient(case.plane)
    bins = np.arctan2(down, across) * ORIENTATIONS / np.pi
    doubtful = np.hypot(down, across) * (_from_an_edge(bins) < ROUNDING)
    above_the_lower = (np.arange(ORIENTATIONS) - np.floor(bins)[..., None]) % ORIENTATIONS
    slack = box_mean(doubtful[..., None] * (above_the_lower <= 1), POOLING)
    return Close(reference(), 1 + np.ptp(case.plane), np.abs(slack))


def any_nearest_word(reference: Call, case: Case) -> Rule:
    scaled, squares = case.values / case.deviation, np.square(case.centres).sum(axis=1)
    closeness = 2 * scaled @ case.centres.T - squares  # -‖x - c‖², but for the pixel's own ‖x‖²
    chosen = reference()
    return NearlyBest.of(chosen, closeness, 1 + np.square(scaled).sum(axis=-1) + squares[chosen])


def either_orientation(reference: Call, case: Case) -> Rule:
    orders = (2, 0), (1, 1), (0, 2)
    yy, xy, xx = (ndimage.gaussian_filter(case.contours, CONTOUR_BLUR, order) for order in orders)
    bins = np.arctan2(-2 * xy, yy - xx) / (2 * np.pi) * descriptors.ORIENTATIONS
    # A weak curvature has a less sure direction.
    margin = _from_an_edge(bins) * np.hypot(2 * xy, yy - xx)
    doubtful = case.contours * (margin <= ROUNDING / 10 * case.contours.max())
    boxes = regions_of(case.finest, case.members).boxes()
    total = descriptors.contour_energy(case.contours, boxes).sum(axis=1, keepdims=True)
    by_cell = descriptors.contour_energy(doubtful, boxes).reshape(-1, descriptors.ORIENTATIONS)
    movable = by_cell.sum(axis=1).repeat(descriptors.ORIENTATIONS).reshape(len(boxes), -1)
    before = descriptors.COLOURS + descriptors.TEXTONS
    slack = np.pad(np.abs(movable) / np.where(total > 0, total, 1), [(0, 0), (before, 2)])
    return Close(reference(), 1, slack)


def any_best_class(reference: Call, case: Case) -> Rule:
    if case.height < case.posterior.shape[0] or case.width < case.posterior.shape[1]:
        raise ValueError("the posterior is larger than the image")
    enlarged = resize(case.posterior, (case.height, case.width))
    # A place that is computed in float32 is less exact, the further it is from the corner.
    far = max(case.posterior.shape[:2]) / 50 if enlarged.shape != case.posterior.shape else 0
    return NearlyBest.of(reference(), enlarged, 1 + far)


STEP = np.arange(12).reshape(2, 6) % 6 > 2
HALVES = np.arange(30).reshape(5, 6) % 6 // 3
WORDS = scrambled((5, 6), 30), scrambled((5, 6), 250)

ROWS = [
    Operation(
        "lab",
        [],
        "image:float[H,W,3]",
        "float[H,W,3]",
        st.tuples(sizes(4, 4).flatmap(lambda shape: fractions((*shape, 3)))),
        {
            "black, white and the primaries": ([[[0, 0, 0], [1, 1, 1], *np.eye(3)]],),
            "dark values, where both curves are straight": (np.full((1, 1, 3), 1 / 32),),
        },
    ),
    Operation(
        "bilateral",
        [],
        "image:float[H,W,C] spatial:float tonal:float",
        "float[H,W,C]",
        filtered_images(),
        {
            "a strong edge stays": (STEP[..., None], 3, 0.125),
            "the channels share their weights": (np.dstack([STEP, STEP / 8]), 1, 0.5),
            "one pixel": ([[[0.5]]], 3, 0.125),
        },
    ),
    Operation(
        "orientation_energy",
        [],
        "plane:float[H,W]",
        "float[H,W,9]",
        st.tuples(sizes(11, 11).flatmap(fractions)),
        {
            "a step across is in bin 0": (STEP,),
            "a step back is in bin 0 too": (~STEP,),
            "an upright gradient is in bin 4 or 5": (STEP.T,),
        },
        either_bin,
    ),
    Operation(
        "nearest_words",
        [],
        "values:float[H,W,F] centres:float[V,F] deviation:float[F]",
        "int[H,W]",
        coded_pixels(),
        {"the values are divided, and not the centres": ([[[4], [9]]], [[1], [2], [4]], [4])},
        any_nearest_word,
    ),
    Operation(
        "region_descriptor",
        [],
        "finest:int[H,W] members:bool[N,n] colours:int[H,W] textons:int[H,W] contours:float[H,W]",
        "float[N,410]",
        described_regions(),
        {
            "two regions and their union": (
                HALVES,
                [[1, 0], [0, 1], [1, 1]],
                *WORDS,
                WORDS[0] / 32,
            ),
            "no contours": (HALVES, [[1, 0]], *WORDS, 0 * HALVES),
        },
        either_orientation,
    ),
    Operation(
        "predict_labels",
        [],
        "posterior:float[h,w,K] height:int width:int",
        "int[height,width]",
        enlarged_posteriors(),
        {
            "the same size": ([[[0.25, 0.75], [1, 0]]], 1, 2),
            "probabilities are enlarged, and not labels": ([[[0.375, 0.625], [1, 0]]], 1, 8),
        },
        any_best_class,
    ),
]
