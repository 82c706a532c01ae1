import numpy as np
import pytest

from refimpl.errors import InputError
from refimpl.rf2.chain import (
    CORRECTED,
    GIBBS,
    PRINTED,
    Field,
    annealed_map,
    cooling,
    marginals,
    run_chain,
)
from refimpl.rf2.posterior import log_posterior
from tests.rf2.fields import exact_posterior, random_field, states, symmetric_field


@pytest.mark.parametrize("sampler", [CORRECTED, GIBBS])
def test_a_chain_visits_each_state_as_often_as_the_posterior_says(sampler):
    field = random_field(3, 2)
    trace = run_chain(field, np.ones(8000), np.random.default_rng(0), sampler)
    visits = np.bincount(trace.labels @ [4, 2, 1], minlength=8) / len(trace.labels)
    assert visits == pytest.approx(exact_posterior(field), abs=0.03)
    assert np.allclose(trace.log_posterior, log_posterior(field.node, field.pair, trace.labels))


def test_the_printed_sampler_asks_for_its_bonds():
    with pytest.raises(InputError, match="label_bonds"):
        run_chain(random_field(3, 2), np.ones(1), np.random.default_rng(0), PRINTED)


def test_marginals_match_enumeration():
    field = random_field(3, 3)
    exact = np.einsum("s,siy->iy", exact_posterior(field), np.eye(3)[states(field)])
    assert marginals(field, 8000, np.random.default_rng(0)) == pytest.approx(exact, abs=0.04)


@pytest.mark.parametrize("seed", range(4))
def test_annealing_finds_the_enumerated_maximum(seed):
    field = random_field(5, 3, seed)
    best = states(field)[exact_posterior(field).argmax()]
    assert annealed_map(field, 600, np.random.default_rng(0)).tolist() == best.tolist()


def test_cuts_move_a_whole_object_where_gibbs_is_stuck():
    """Each node alone prefers label 0, but twelve that agree do better with label 1."""
    field = symmetric_field(
        np.tile([0.6, 0.4], (12, 1)),
        np.tile([[0.6, 0.05], [0.05, 0.9]], (12, 12, 1, 1)),
        np.full((12, 12), 0.9),
    )
    by_cuts, by_gibbs = (
        run_chain(field, cooling(300), np.random.default_rng(0), k) for k in (CORRECTED, GIBBS)
    )
    assert by_cuts.labels[-1].all() and by_cuts.moved_sizes().max() == 12
    assert not by_gibbs.labels[-1].any()


@pytest.mark.parametrize("shape", [(1, 3), (3, 1)])
def test_one_node_or_one_label(shape):
    field = random_field(*shape)
    assert np.array_equal(annealed_map(field, 20, np.random.default_rng(0)), field.node.argmax(1))


def test_huge_potentials_do_not_overflow():
    field = random_field(4, 3)
    huge = Field(field.node * 1e5, field.pair * 1e5, field.bonds)
    assert np.isfinite(run_chain(huge, cooling(100), np.random.default_rng(0)).log_posterior).all()


def test_arrays_that_are_no_field_are_refused():
    field = random_field(3, 2)
    node, pair, bonds = field.node, field.pair, field.bonds
    for arrays, cause in [
        ((node[:2], pair, bonds), "shapes"),
        ((node - np.inf, pair, bonds), "not finite"),
        ((node, pair + 1, bonds), "lopsided"),
        ((node, pair * np.tri(3)[..., None, None], bonds), "lopsided"),
        ((node, pair, np.ones((3, 3))), "bonds"),
        ((node, pair, np.triu(bonds)), "bonds"),
    ]:
        with pytest.raises(InputError, match=cause):
            Field(*arrays)
