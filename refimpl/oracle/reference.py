"""The functions that a port may offer, as this project computes them.

Most are the equations themselves. The others are the adapters, which take plain arrays and call
the equations. specs/oracle.md lists the arguments of each.
"""

# ruff: noqa: F401

from refimpl.forest.gains import gaussian_entropy, information_gain, log_det_gain
from refimpl.forest.splits import goes_right, split_response
from refimpl.forest.tree import forest_average
from refimpl.imaging.filters import bilateral
from refimpl.oracle.adapters.features import lab, nearest_words, predict_labels, region_descriptor
from refimpl.oracle.adapters.fields import clusters, jump_probabilities, run_chains, swcut_step
from refimpl.oracle.adapters.labels import (
    class_variance,
    consensus,
    hull_prior,
    ism_prior,
    mix_hypotheses,
)
from refimpl.oracle.adapters.trees import (
    best_split,
    candidate_scores,
    contour_map,
    grow_tree,
    route,
)
from refimpl.rf2.bounds import error_probability, error_rate, node_error_bound, pair_error_bound
from refimpl.rf2.estimates import log_count_ratio, pair_probability
from refimpl.rf2.posterior import (
    acceptance,
    log_posterior,
    log_posterior_ratios,
    log_proposal_ratios,
)
from refimpl.scrf.affinity import affinity
from refimpl.scrf.coherency import coherency, split_score
from refimpl.scrf.edges import level_edges, node_edges, tree_edges
from refimpl.structured.features import orientation_energy
from refimpl.structured.hough import hough_space
from refimpl.structured.patches import simple_fusion
from refimpl.structured.priors import global_prior, posterior
