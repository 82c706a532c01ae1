"""Pictures of each method at work, on scenes that are drawn here. The manual's figures too."""

from refimpl.arrays import Array, record


@record
class Figure:
    """What each module's `figures()` yields."""

    name: str  # the file's stem
    picture: Array  # uint8 (H, W, 3)
    caption: str  # one line, with what was measured
