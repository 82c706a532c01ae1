"""Whether mirrored images are fair examples, or some classes differ as left does from right."""

import numpy as np

from refimpl.arrays import Array
from refimpl.extensions.context.cell_forest import CellForest
from refimpl.extensions.context.channels import mirrored
from refimpl.extensions.context.held_out import HeldOut
from refimpl.extensions.context.training_pixels import fold_map

CLEAR_LOSS = 0.15  # in one class's Jaccard; chance moves a rare class's by about half of this


def sides_are_alike(trial: CellForest, channels: list[Array], held_out: HeldOut) -> bool:
    """The `trial` trees saw no mirrored image. See if they label held-out ones as well mirrored."""
    plain, reflected = {}, {}
    for i in held_out.images:
        folds = fold_map(i, len(channels), channels[i].shape)
        plain[i] = trial.predict_held_out(channels[i], folds)[0]
        reflected[i] = trial.predict_held_out(mirrored(channels[i]), folds[:, ::-1])[0][:, ::-1]
    before, after = (held_out.jaccard(held_out.read_cells(each)) for each in (plain, reflected))
    return not np.any(before - after > CLEAR_LOSS)
