"""Steps and chains against the literal SW-cut of the loops, draw for draw."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax

from refimpl.errors import InputError
from refimpl.rf2 import chain
from refimpl.rf2.bounds import error_probability, error_rate
from refimpl.rf2.chain import CORRECTED, GIBBS, PRINTED, Field, greedy_icm, run_chain
from refimpl.rf2.printed import printed_log_posterior, printed_step
from refimpl.rf2.swcut import choose, jumps, step
from specs.ports import loops
from tests.drawn import given_few, rngs, spy
from tests.rf2.fields import random_field

temperatures = st.sampled_from([0.3, 1, 4])


def drawn_field(rng, nodes=5, classes=3):
    field = random_field(nodes, classes, rng)
    return replace(field, label_bonds=field.bonds[..., None] * rng.random(classes))


def conditionals(field, labels, i):
    alone = np.arange(len(labels)) == i
    states = [loops.relabelled(labels, alone, y) for y in range(field.node.shape[1])]
    return np.array([loops.log_posterior(field.node, field.pair, y) for y in states])


@given(rngs, temperatures, st.integers(2, 4))
def test_a_step_equals_the_literal_cut_at_any_temperature(rng, temperature, classes):
    field, labels = drawn_field(rng, 5, classes), rng.integers(classes, size=5)
    arrays = field.node, field.pair, field.bonds
    for _ in range(5):
        bond_draws, draws = np.triu(rng.random((5, 5))), rng.random(3)
        bond_draws += np.triu(bond_draws, 1).T
        component = np.array(loops.clusters(field.bonds, labels, bond_draws))
        cluster = component == component[int(5 * draws[0])]
        proposal, alpha = jumps(*arrays, labels, cluster, temperature)
        chances = loops.jump_probabilities(*arrays, labels, cluster, temperature)
        assert proposal * alpha == pytest.approx(chances)
        move = step(*arrays, labels, bond_draws, draws, temperature)
        expected = loops.swcut_step(*arrays, labels, bond_draws, draws, temperature)
        assert move.labels.tolist() == expected and move.size == cluster.sum()
        labels = move.labels


@given(rngs, temperatures)
def test_the_printed_step_equals_the_letter_of_section_3(rng, temperature):
    field, labels = drawn_field(rng), rng.integers(3, size=5)
    cooled = field.node / temperature, field.pair / temperature, field.label_bonds
    for _ in range(10):
        draws = rng.random((5, 5)), rng.random(3)
        move = printed_step(field.node, field.pair, field.label_bonds, labels, *draws, temperature)
        assert move.labels.tolist() == loops.printed_step(*cooled, labels, *draws)
        assert (move.labels != labels).sum() in (0, move.size)
        labels = move.labels


def test_a_draw_of_zero_never_makes_what_has_no_chance_happen():
    node, pair, labels = np.array([[0, -1e4]] * 2), np.zeros((2, 2, 2, 2)), np.zeros(2, int)
    draws = np.zeros((2, 2)), np.array([0, 0.5, 0])
    for function, bonds in (step, np.zeros((2, 2))), (printed_step, np.zeros((2, 2, 2))):
        after, size = function(node, pair, bonds, labels, *draws)
        assert after.tolist() == [0, 0] and size == 1
    assert choose(np.array([0.0, 1.0]), 0) == 1


@pytest.mark.parametrize("sampler", [CORRECTED, PRINTED, GIBBS], ids=["cut", "printed", "gibbs"])
@given_few(rngs, st.sampled_from([0.25, 4]))
def test_a_temperature_divides_the_log_posterior_and_nothing_else(sampler, rng, temperature):
    field, seed = drawn_field(rng), rng.integers(99)
    divided = replace(field, node=field.node / temperature, pair=field.pair / temperature)
    heated, plain = (
        run_chain(f, np.full(30, t), np.random.default_rng(seed), sampler)
        for f, t in [(field, temperature), (divided, 1)]
    )
    assert np.array_equal(heated.labels, plain.labels)


@pytest.mark.parametrize("sampler", [CORRECTED, GIBBS], ids=["cut", "gibbs"])
@given_few(rngs)
def test_a_trace_scores_each_state_and_knows_its_best(sampler, rng):
    field, start = drawn_field(rng), chain.label_zero(drawn_field(rng))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(chain, "STATES_AT_ONCE", 4)
        trace = run_chain(field, np.full(30, 3), rng, sampler, start)
    scores = [loops.log_posterior(field.node, field.pair, y) for y in trace.labels]
    assert trace.log_posterior == pytest.approx(scores) and len(scores) == 31
    assert trace.labels[0].tolist() == [0] * 5 and trace.sizes[0] == 0
    assert loops.log_posterior(field.node, field.pair, trace.best()) == max(scores)
    changed = [sum(a != b) for a, b in zip(trace.labels, trace.labels[1:])]
    assert trace.moved_sizes().tolist() == [count for count in changed if count]


def test_the_bonds_are_weakened_by_a_log_uniform_factor_down_to_one_over_n_squared(monkeypatch):
    rng, steps = np.random.default_rng(0), spy(monkeypatch, chain, "step")
    field = drawn_field(rng)
    run_chain(field, np.ones(400), rng)
    factors = [arguments[2][0, 1] / field.bonds[0, 1] for arguments, _ in steps]
    powers = np.log(factors) / np.log(1 / 25)
    assert np.sort(powers) == pytest.approx(np.linspace(0, 1, 400), abs=0.08)


@given(rngs)
def test_greedy_changes_take_the_steepest_way_to_a_local_maximum(rng):
    field, start = drawn_field(rng), rng.integers(3, size=5)
    found, labels = greedy_icm(field, start), start.tolist()
    while True:
        scores = np.array([conditionals(field, labels, i) for i in range(5)])
        i, y = np.unravel_index(scores.argmax(), scores.shape)
        if labels[i] == y:
            break
        labels[i] = y
    assert found.tolist() == labels


@given_few(rngs)
def test_beliefs_and_marginals_come_from_the_chain_that_was_run(rng):
    field, start = drawn_field(rng), rng.integers(3, size=5)
    with pytest.MonkeyPatch.context() as patch:
        runs = spy(patch, chain, "run_chain")
        annealed = chain.annealed_beliefs(field, 10, rng, CORRECTED, start)
        sampled = chain.sampled_beliefs(field, 10, rng, CORRECTED, start)
        marginals = chain.marginals(field, 20, rng)
    cooling, steady, last = (arguments[1] for arguments, _ in runs)
    assert cooling[0] > 1 > cooling[-1] and (np.diff(cooling) < 0).all()
    assert steady.tolist() == [1] * 10 and last.tolist() == [1] * 20

    first, second, third = (trace for _, trace in runs)
    best = greedy_icm(field, first.best())
    assert annealed == pytest.approx(softmax([conditionals(field, best, i) for i in range(5)], 1))
    assert np.array_equal(sampled, second.best()[:, None] == range(3))
    assert np.array_equal(third.labels[0], field.node.argmax(axis=1))
    kept = third.labels[round(20 * chain.BURN_IN) :]
    assert marginals == pytest.approx((kept[..., None] == range(3)).mean(axis=0))


@pytest.mark.parametrize("scale", [1e-3, 1e3, -1e3])
def test_pair_terms_may_be_lopsided_by_rounding_and_no_more(scale):
    def field(error):
        pair = np.zeros((2, 2, 2, 2))
        pair[0, 1, 0, 0] = pair[1, 0, 0, 0] = scale
        pair[0, 1, 1, 1] = error * chain.SYMMETRY_TOLERANCE * max(abs(scale), 1)
        return Field(np.zeros((2, 2)), pair, np.zeros((2, 2)))

    assert field(1).pair[0, 1, 1, 1] > 0
    with pytest.raises(InputError, match="lopsided"):
        field(1.5)


@pytest.mark.parametrize(
    "name, value, cause",
    [
        ("node", np.inf, "finite"),
        ("pair", np.inf, "finite"),
        ("bonds", 1, "bonds"),
        ("bonds", -0.1, "bonds"),
    ],
)
def test_one_bad_value_in_a_field_is_found(name, value, cause):
    field = random_field(3, 2)
    array = getattr(field, name).copy()
    array[0, 1] = array[1, 0] = value
    with pytest.raises(InputError, match=cause):
        replace(field, **{name: array})


def test_a_node_that_is_its_own_neighbour_is_refused():
    field = random_field(3, 2)
    field.pair[1, 1, 0, 0] = 1
    with pytest.raises(InputError, match="lopsided"):
        replace(field)


def test_gibbs_takes_potentials_that_would_overflow():
    field = Field(np.array([[-1e4, 1e4]]), np.zeros((1, 1, 2, 2)), np.zeros((1, 1)))
    move = chain.gibbs(field, np.zeros(1, int), 1, np.random.default_rng(0))
    assert move.labels.tolist() == [1]


@given_few(rngs)
def test_as_printed_eq_1_is_the_posterior_with_its_pair_terms_squared(rng):
    field, labels = drawn_field(rng), rng.integers(3, size=(2, 3, 5))
    expected = [[loops.log_posterior(field.node, 2 * field.pair, y) for y in row] for row in labels]
    np.testing.assert_allclose(printed_log_posterior(field.node, field.pair, labels), expected)


@given_few(rngs)
def test_the_error_rate_and_its_theorem_equal_the_loops(rng):
    Z, W = rng.choice([0.5, 1, 2], (2, 3, 8, 2))
    assert error_rate(Z, W).tolist() == [*map(loops.error_rate, Z, W)]
    a, b = rng.exponential(size=2)
    assert error_probability(a, b) == pytest.approx(loops.error_probability(a, b))
    assert error_probability(np.geomspace(1e-30, 1e-10, 999), 1).max() <= 1
