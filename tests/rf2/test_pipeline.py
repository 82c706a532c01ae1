"""Each equation and each setting does its work: change one, and the predictions change."""

import inspect
import itertools
from dataclasses import replace

import numpy as np
import pytest

from refimpl import RandomForestField
from refimpl.rf2 import estimates, posterior, printed

RNG = np.random.default_rng(0)
IMAGES = [np.kron(RNG.integers(256, size=(4, 4)), np.ones((6, 6))).astype("u1") for _ in range(8)]
MASKS = [np.kron(RNG.integers(4, size=(2, 2)), np.ones((12, 12), int)) for _ in range(2)]
HARD = {"trees": 4, "min_leaf": 2, "sweeps": 2, "weighted": False, "ancestry": 0.001}
"""With random labels, strong pair terms and a short chain, the path of the chain matters."""

MUTATIONS = [
    (posterior.log_posterior, " + pair[", " - pair["),
    (posterior.acceptance, " + log_posterior_ratio", " - log_posterior_ratio"),
    (posterior.log_proposal_ratios, "log1p(-bonds[cluster])", "log(bonds[cluster] + 1e-9)"),
    (posterior.log_posterior_ratios, "return terms - ", "return -terms + "),
    (estimates.node_votes, "phi.sum(", "phi.max("),
    (estimates.pair_votes, "] += ", "] = "),
    (estimates.log_count_ratio, "np.log(counts_b / counts_a)", "np.log2(counts_b / counts_a)"),
    (estimates.pair_probability, " / (sizes.T @ sizes)[..., None, None]", ""),
]
PRINTED_MUTATIONS = [
    (printed.printed_log_posterior, "+ pairs", "- pairs"),
    (printed.printed_log_proposal_ratios, "return cut - ", "return -cut + "),
    (printed.printed_log_posterior_ratios, "return terms - ", "return -terms + "),
]


class QuickContours(RandomForestField):
    def find_contours(self, image):
        return np.hypot(*np.gradient(image[..., 0] / 255))


@pytest.fixture(scope="module")
def model():
    return QuickContours(scale="native", start="zero", **HARD).fit(IMAGES[:2], MASKS)


def changed(model, **settings):
    """The same forest under other settings of the field and the chain."""
    other = replace(model, **settings)
    other.fitted = replace(model.fitted, parameters=other.get_params())
    return other


def differ(model, before, after):
    """Whether two ways to predict give other probabilities, for some image and chain.

    Annealing's greedy ending may reach the MAP state despite a wrong sampler, so try without too.
    """
    chains = [changed(model, annealing=annealing) for annealing in (False, True)]
    cases = itertools.product(chains, IMAGES[2:])
    return any(not np.allclose(before(*case), after(*case), atol=1e-3) for case in cases)


def predict(model, image):
    return model.predict_proba(image)


def mutated(function, old, new):
    """`predict`, with one piece of the function's source replaced."""
    source, namespace = inspect.getsource(function), dict(function.__globals__)
    assert source.count(old) == 1
    exec(source.replace(old, new), namespace)

    def predict_mutated(model, image):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(function, "__code__", namespace[function.__name__].__code__)
            return predict(model, image)

    return predict_mutated


def test_every_tagged_function_has_a_mutation():
    members = (f for module in (estimates, posterior) for f in vars(module).values())
    tagged = {f for f in members if inspect.isfunction(f) and "[RF2 eq." in f.__doc__}
    assert tagged == {function for function, *_ in MUTATIONS}


def test_an_unchanged_function_changes_nothing(model):
    assert not differ(model, predict, mutated(estimates.node_votes, "phi.sum(", "phi.sum("))


@pytest.mark.parametrize("mutation", MUTATIONS, ids=lambda mutation: mutation[0].__name__)
def test_changing_an_equation_changes_the_prediction(model, mutation):
    assert differ(model, predict, mutated(*mutation))


@pytest.mark.parametrize("mutation", PRINTED_MUTATIONS, ids=lambda mutation: mutation[0].__name__)
def test_changing_a_printed_equation_changes_the_printed_prediction(model, mutation):
    as_printed = changed(model, sampler="printed", pairs="across")
    assert differ(as_printed, predict, mutated(*mutation))


@pytest.mark.parametrize(
    "name, value",
    {
        "pairs": "across",
        "pseudocounts": 0.1,
        "balance": 0,
        "weighted": True,
        "ancestry": 0,
        "sampler": "printed",
        "bonds": "agreement",
        "start": "nodes",
        "annealing": False,
    }.items(),
)
def test_each_setting_changes_the_prediction(model, name, value):
    assert differ(model, predict, lambda model, x: predict(changed(model, **{name: value}), x))
