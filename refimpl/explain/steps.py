"""One step of the SW-cut sampler, with the reason for its outcome."""

import numpy as np
from PIL import Image
from scipy import ndimage
from scipy.special import logsumexp

from refimpl.arrays import Array, Bools, Floats, Ints, record
from refimpl.explain.view import BLACK, GREY, MARK, PANEL, ClassPalette, View
from refimpl.imaging.drawing import at_width, paint, panels
from refimpl.imaging.resizing import resize_labels
from refimpl.rf2.chain import Field, step_draws
from refimpl.rf2.posterior import log_posterior_ratios, log_proposal_ratios
from refimpl.rf2.swcut import choose, grow_cluster, jumps, step

LARGEST_EXPONENT = 6  # a ratio beyond exp(±6) is printed by its logarithm


@record
class Step(View):
    """One step from state A. State B is A with `label` in the `cluster`."""

    before: Ints  # (N,) state A
    after: Ints  # (N,) B if the jump was accepted, and else A
    cluster: Bools  # (N,)
    label: int
    log_cut_ratio: float  # eq. 3's ratio of proposals
    log_choice_ratio: float  # of proposing the old label in B, to proposing the new one in A
    log_posterior_ratio: float  # eq. 3's other ratio, divided by the temperature
    alpha: float  # eq. 2
    draw: float  # the jump is accepted if this is below α
    classes: ClassPalette
    layout: Ints  # (H, W) the node that each pixel shows

    @property
    def accepted(self) -> bool:
        return bool((self.after != self.before).any())

    def __str__(self) -> str:
        names, cut, choice = self.classes.names, self.log_cut_ratio, self.log_choice_ratio
        return (
            f"cluster: {np.flatnonzero(self.cluster).tolist()}\n"
            f"proposed: {names[self.before[self.cluster][0]]} -> {names[self.label]}\n"
            f"proposal ratio: {_ratio(cut)} for the cuts, times {_ratio(choice)} for the label\n"
            f"posterior ratio: {_ratio(self.log_posterior_ratio)}\n"
            f"α = {self.alpha:.3g} and the draw is {self.draw:.3g}: {self._outcome}"
        )

    def picture(self) -> Image.Image:
        proposed = np.where(self.cluster, self.label, self.before)
        ratio = _ratio(self.log_cut_ratio + self.log_choice_ratio)
        cluster = np.array([GREY, MARK], np.uint8)[self.cluster.astype(int)]
        ratios = f"proposal ratio {ratio},\nposterior ratio {_ratio(self.log_posterior_ratio)}"
        verdict = f"alpha {self.alpha:.2g}, draw {self.draw:.2g}\n{self._outcome}"
        pictures = {
            "state A": self.painted(self.before),
            f"the cluster\n{self.cluster.sum()} of {len(self.cluster)} nodes": self._drawn(cluster),
            f"state B: {ratios}": self.painted(proposed),
            verdict: self.painted(self.after),
        }
        legend = self.classes.legend | {"in the cluster": MARK, "outside it": GREY}
        return Image.fromarray(panels(pictures, width=PANEL, legend=legend))

    def painted(self, labels: Ints) -> Array:
        return self._drawn(paint(labels, self.classes.colours))

    def _drawn(self, colours: Array) -> Array:
        picture = at_width(colours[self.layout], PANEL)
        nodes = resize_labels(self.layout, picture.shape[:2])
        picture[ndimage.maximum_filter(nodes, 2) != ndimage.minimum_filter(nodes, 2)] = BLACK
        return picture

    @property
    def _outcome(self) -> str:
        return "accepted" if self.accepted else "refused"


def step_of(
    field: Field,
    labels: Ints,
    temperature: float,
    rng: np.random.Generator,
    classes: ClassPalette,
    layout: Ints,
) -> Step:
    """The step that `swendsen_wang` makes with the same generator. Needs K ≥ 2."""
    node, pair = field.node, field.pair
    bonds, bond_draws, draws = step_draws(field, rng)
    seed_draw, label_draw, accept_draw = draws
    cluster = grow_cluster(bonds, labels, int(seed_draw * len(node)), bond_draws)
    proposal, alpha = jumps(node, pair, bonds, labels, cluster, temperature)
    old, new = labels[cluster][0], choose(proposal, label_draw)
    cut = log_proposal_ratios(bonds, labels, cluster, len(proposal))
    posterior = log_posterior_ratios(node, pair, labels, cluster) / temperature
    return Step(
        before=labels,
        after=step(node, pair, bonds, labels, bond_draws, draws, temperature).labels,
        cluster=cluster,
        label=new,
        log_cut_ratio=cut[new],
        log_choice_ratio=_choice(cut + posterior, new, old) - _choice(cut + posterior, old, new),
        log_posterior_ratio=posterior[new],
        alpha=alpha[new],
        draw=accept_draw,
        classes=classes,
        layout=layout,
    )


def _choice(weights: Floats, current: int, proposed: int) -> float:
    """The log probability of proposing a label, from the log weights of all."""
    return weights[proposed] - logsumexp(np.delete(weights, current))


def _ratio(logarithm: float) -> str:
    if abs(logarithm) > LARGEST_EXPONENT:
        return f"exp({logarithm:.1f})"
    return f"{np.exp(logarithm):.3g}"
