"""Each bug is a small edit of the honest float32 port, and must fail on the small inputs alone."""

# ruff: noqa: E501

import pytest

from refimpl.oracle import OPERATIONS, check, trial
from tests.oracle.ports import float32_port

# fmt: off
BUGS = [
    ("lab", "no straight part in the curve", "t > 0.008856", "t > 0"),
    ("bilateral", "a square for the disc", "dy * dy + dx * dx <= radius * radius", "True"),
    ("orientation_energy", "bins that start at their angle", "f32(9 / np.pi) + 0.5", "f32(9 / np.pi)"),
    ("orientation_energy", "a border that is not repeated", '(0, 0)], "symmetric")', '(0, 0)], "reflect")'),
    ("nearest_words", "no deviation", " / f32(deviation)", ""),
    ("region_descriptor", "grid lines rounded down", "np.rint(np.linspace", "np.floor(np.linspace"),
    ("region_descriptor", "orientations turned the other way", "-2 * xy", "2 * xy"),
    ("predict_labels", "corners aligned", "+ 0.5) * f32(old / size) - 0.5", ") * f32((old - 1) / max(size - 1, 1))"),
    ("candidate_scores", "the gain on the second probe's layer", "test[1][2]", "test[2][2]"),
    ("split_response", "the difference reversed", "a + b, a - b,", "a + b, b - a,"),
    ("split_response", "no absolute distance", "abs(a - f32(bias))", "a - f32(bias)"),
    ("goes_right", "<= for <", "f32(response) < f32", "f32(response) <= f32"),
    ("information_gain", "log base 2", "joint.sum(0))).sum()", "joint.sum(0))).sum() / np.log(2)"),
    ("information_gain", "16-bit counts", "f32([left, right])", "f32(np.uint16([left, right]))"),
    ("gaussian_entropy", "2πe not raised to m", "len(covariance) * np.log", "np.log"),
    ("log_det_gain", "n - 1 covariance", "d[:, None]) / len(x)", "d[:, None]) / max(len(x) - 1, 1)"),
    ("log_det_gain", "uncentred sums", "total(d[:, :, None] * d[:, None]) / len(x)", "x.T @ x / len(x) - np.outer(*[x.mean(0)] * 2)"),
    ("log_det_gain", "a ridge off the diagonal", "ridge * np.eye(x.shape[1])", "ridge * (np.eye(x.shape[1]) + 1) / 2"),
    ("coherency", "a window off by one", "(window // 2 + 1, window // 2)", "(window // 2, window // 2 + 1)"),
    ("coherency", "a repeated border", "window // 2)).cumsum", "window // 2), 'edge').cumsum"),
    ("coherency", "a float16 summed-area table", ".cumsum(1, f32)", ".cumsum(1, f32).astype('f2')"),
    ("coherency", "counts in a byte", "return same /", "return same % 256 /"),
    ("coherency", "a smaller divisor at the border", "f32(window * window)", "box_sums(node | True, window)"),
    ("split_score", "eq. 8's sum", "f32(coherencies).mean()", "f32(coherencies).sum()"),
    ("split_score", "an infinite weight multiplied in", "weight == np.inf", "False"),
    ("node_edges", "eight neighbours", "structure(2, 1)", "structure(2, 2)"),
    ("node_edges", "one side marked", "node & near[0] & near[1]", "node & right & near[1]"),
    ("level_edges", "a sum for the maximum", "edges.sum(0) > 0", "edges.sum(0)"),
    ("tree_edges", "deep levels weigh most", "levels.cumsum", "levels[::-1].cumsum"),
    ("affinity", "the root at depth 1", "is_new).sum(-1) - 1", "is_new).sum(-1)"),
    ("affinity", "a repeated leaf counted", " * is_new)", ")"),
    ("route", "a border that wraps", ".clip(0, image.shape[1] - 1)", " % image.shape[1]"),
    ("route", "siblings taken for neighbours", "children[at, 1 * sides(image, *(field[at] for field in tests))]", "children[at, 0] + sides(image, *(field[at] for field in tests)) * (children[at, 0] != at)"),
    ("forest_average", "leaves in a byte", "leaves[..., None], 1)", "leaves[..., None] % 256, 1)"),
    ("contour_map", "scaled for each image", "f32(len(forest[0]) * depth * (depth + 1) / 2)", "max(strength.max(), 1)"),
    ("contour_map", "the tree's own depth for D", "f32(depth - d)", "f32(len(path) - 1 - d)"),
    ("best_split", "coherency ignored", "window)[node], weight)", "window)[node], 0)"),
    ("best_split", "coherency over the whole image", "window)[node], weight)", "window), weight)"),
    ("grow_tree", "the last cut missed", "len(rows) - min_leaf + 1", "len(rows) - min_leaf"),
    ("grow_tree", "equal values parted", "1]] < column", "1]] <= column"),
    ("class_variance", "classes pooled", "2 * labels + right", "1 * right"),
    ("simple_fusion", "a transposed patch", "(row + i, column + j,", "(row + j, column + i,"),
    ("simple_fusion", "votes in a byte", "classes + 1), f32)", "classes + 1), np.uint8)"),
    ("global_prior", "the maximum for the mean", "total(histograms)", "f32(histograms).max(0, initial=0)"),
    ("consensus", "a mirrored border", "(0, 0), (0, 0)])", "(0, 0), (0, 0)], 'symmetric')"),
    ("posterior", "a sum for the product", "f32(factors).prod(0)", "f32(factors).sum(0)"),
    ("posterior", "an epsilon against zeros", "f32(factors).prod(0)", "f32(factors).prod(0) + 1e-8"),
    ("hough_space", "votes that overwrite", "total(f32(votes)[:, :, None] * f32(likelihood)[:, None])", "(f32(votes)[:, :, None] * f32(likelihood)[:, None]).max(0)"),
    ("hull_prior", "the hull's rim left out", "y, x) >= 0", "y, x) > 0"),
    ("hull_prior", "the bounding box", "in pairwise(chain)", "in []"),
    ("mix_hypotheses", "equal weights", "tensordot(f32(strengths)", "tensordot(f32(strengths > 0)"),
    ("ism_prior", "a flipped mask", "masks[start : start + 512]", "masks[start : start + 512, ::-1, ::-1]"),
    ("ism_prior", "support ignored", " * f32(support)[:, None]", ""),
    ("log_posterior", "each pair twice", "np.tri(len(labels), k=-1)", "np.ones(pair.shape[:2])"),
    ("log_posterior", "a transposed pair", "labels[i], labels[j]]", "labels[j], labels[i]]"),
    ("acceptance", "no proposal ratio", "f32(log_proposal_ratio) + ", ""),
    ("log_proposal_ratios", "inner pairs in the cut", "~cluster & (labels == y)", "labels == y"),
    ("log_proposal_ratios", "upside down", "cuts - cuts[labels[cluster][0]]", "cuts[labels[cluster][0]] - cuts"),
    ("log_posterior_ratios", "eq. 3 as printed", "terms[:, cluster] /= 2", "terms[:, cluster] /= 1"),
    ("log_count_ratio", "smoothed again", "np.log(f32(counts_a))", "np.log1p(f32(counts_a))"),
    ("pair_probability", "sizes summed over trees first", "in node_counts.sum(2)", "in [node_counts.sum((0, 2))]"),
    ("pair_probability", "32-bit products", "node_counts.sum(2)", "node_counts.sum(2, np.int32)"),
    ("error_rate", "> for >=", ".prod(1) >= 1", ".prod(1) > 1"),
    ("error_probability", "K₀ for K₁", "* cosh) * cosh)", "* cosh))"),
    ("error_probability", "0 at a rate of 0", "if lam else f32(1)", "if lam else f32(0)"),
    ("node_error_bound", "γ² for γ⁴", "f32(margin) ** 4", "f32(margin) ** 2"),
    ("pair_error_bound", "C for C²", "leaf_size**2", "leaf_size"),
    ("clusters", "<= for <", "bond_draws < bonds", "bond_draws <= bonds"),
    ("clusters", "labels ignored", " & (labels[:, None] == labels)", ""),
    ("jump_probabilities", "a dropped proposal ratio", "weights = log_proposal", "weights = 0 * log_proposal"),
    ("jump_probabilities", "a tempered cut", "    weights += log", "    weights /= temperature\n    weights += log"),
    ("swcut_step", "a dropped proposal ratio", "weights = log_proposal", "weights = 0 * log_proposal"),
    ("swcut_step", "one draw used twice", "draws[2] < alpha", "draws[1] < alpha"),
    ("run_chains", "a dropped proposal ratio", "acceptance(cut,", "acceptance(0 * cut,"),
    ("run_chains", "eq. 3 as printed", "terms[:, cluster] /= 2", "terms[:, cluster] /= 1"),
    ("run_chains", "the last label never proposed", "rng.randrange(classes)", "rng.randrange(classes - 1)"),
    ("run_chains", "a chain that stands still", "states = list(map(step, states))", "list(map(step, states))"),
]
# fmt: on


@pytest.mark.parametrize(
    ("operation", "right", "wrong"),
    [pytest.param(o, *edit, id=f"{o}: {b}") for o, b, *edit in BUGS],
)
def test_a_planted_bug_is_caught(operation, right, wrong, monkeypatch):
    monkeypatch.setattr(trial, "SHRINK_SECONDS", 0)
    [outcome] = check(float32_port(right, wrong), only=operation, small=True).outcomes
    assert outcome.status == "failed"
    assert outcome.failure.faults[0].startswith(("differs", "breaks"))  # and did not crash


def test_every_operation_has_a_bug():
    assert {operation for operation, *_ in BUGS} == set(OPERATIONS)
