"""Large inputs for (RF)²'s posterior, estimates and error analysis."""

import numpy as np
from numpy.random import RandomState

from refimpl.oracle.large.cases import LONG, MEDIUM, SHORT, pushed
from refimpl.oracle.large.fields import labels_and_cluster, potentials, random_bonds, symmetric
from refimpl.oracle.large.values import LONG_SUM, faint_terms, fractions

MOST_LABELS = 270  # pair terms take the square of this
REAL_FIELD = {"a field of real size": {"N": 101, "K": 33}}


@pushed(REAL_FIELD | {LONG_SUM: {"N": 521, "K": 2, "faint": 1}}, N=SHORT, K=MOST_LABELS)
def log_posterior(rng: RandomState, N: int = 3, K: int = 3, faint: int = 0) -> tuple:
    node, pair = potentials(rng, N, K)
    labels = rng.randint(K, size=N)
    labels[-1] = K - 1
    return node, -symmetric(faint_terms(rng, pair.shape)) if faint else pair, labels


@pushed({"ratios that overflow, but cancel": {"N": 301, "size": 1000}}, N=LONG)
def acceptance(rng: RandomState, N: int = 5, size: int = 4) -> tuple:
    ratio = np.rint(size * rng.uniform(-1, 1, N))
    return ratio, 8 * fractions(rng, (N,)) - 6 - ratio


@pushed(REAL_FIELD, styles=2, N=SHORT, K=SHORT)
def log_proposal_ratios(rng: RandomState, N: int = 21, K: int = 3, style: int = 0) -> tuple:
    return random_bonds(rng, N, dense=True), *labels_and_cluster(rng, N, K, large=style == 0), K


@pushed(REAL_FIELD, styles=2, N=SHORT, K=MOST_LABELS)
def log_posterior_ratios(rng: RandomState, N: int = 3, K: int = 3, style: int = 0) -> tuple:
    return *potentials(rng, N, K), *labels_and_cluster(rng, N, K, large=style == 0)


@pushed({"counts beyond 24 bits": {"N": 301, "count": 2**28}}, N=LONG, count=LONG)
def log_count_ratio(rng: RandomState, N: int = 21, count: int = 9) -> tuple:
    return tuple(rng.randint(count, size=(2, N)) + 0.5)


@pushed(
    {
        "a field of real size": {"N": 99, "K": 21, "T": 100},
        "sums beyond 32 bits": {"T": 100, "count": 20_000},
    },
    N=SHORT,
    K=MOST_LABELS,
    T=SHORT,
    count=LONG,
)
def pair_probability(rng: RandomState, N: int = 3, K: int = 2, T: int = 3, count: int = 9) -> tuple:
    return rng.randint(count * T, size=(N, N, K, K)), 1 + rng.randint(count, size=(T, N, K))


@pushed(S=LONG, n=SHORT, m=SHORT)
def error_rate(rng: RandomState, S: int = 101, n: int = 2, m: int = 3) -> tuple:
    """Powers of two, and one factor of 3/2, so that no product is nearly 1."""
    ratios = 2.0 ** rng.randint(-1, 2, size=(S, n + m))
    ratios[:, 0] *= 1.5
    return ratios[:, :n], ratios[:, n:]


@pushed(rate=MEDIUM, styles=2)
def error_probability(rng: RandomState, rate: int = 1, style: int = 0) -> tuple:
    """λ runs from 2 to about 50 in one style, and down towards 0 in the other."""
    return rate, rng.uniform(0.06, 0.12) if style == 0 else rng.uniform(0.5, 1) / rate**2


@pushed({"a product beyond 32 bits": {"C": 70_001, "T": 70_001}}, C=LONG, T=LONG)
def node_error_bound(rng: RandomState, C: int = 20, T: int = 100) -> tuple:
    return C, T, (rng.uniform(0.5, 8) / (8 * C * T)) ** (1 / 4)


@pushed(C=LONG, T=LONG)
def pair_error_bound(rng: RandomState, C: int = 20, T: int = 100) -> tuple:
    related = rng.uniform(0.75, 1)
    return C, T, (rng.uniform(0.5, 8) / (8 * C**2 * T * related**4)) ** (1 / 8), related
