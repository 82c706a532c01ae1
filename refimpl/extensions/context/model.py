"""What `ContextForest` learns, and how that labels an image."""

from dataclasses import asdict, replace
from typing import Any, Self

from refimpl.arrays import Array, Floats, record
from refimpl.extensions.context.cell_forest import CellForest
from refimpl.extensions.context.channels import cell_channels, cell_colours
from refimpl.extensions.context.choices import Choices, contrast_of
from refimpl.extensions.context.pixel_forest import PixelForest
from refimpl.imaging.resizing import resize, resize_labels


@record
class ContextModel:
    """Both forests, and how their answers are smoothed and weighed."""

    cells: CellForest
    pixels: PixelForest  # it has no trees if they did not pay
    choices: Choices
    contrast: float  # of the training images' colours; 0 to take each image's own
    location: Floats  # (32, 32, K)
    class_weights: Floats  # (K,)
    native_class_weights: Floats  # (K,) for use without the priors of a whole scene
    jaccard: Floats  # (K,) on held-out pixels, or NaN

    @property
    def chosen(self) -> dict[str, Any]:
        """The parameters of `ContextForest` that would make these choices again."""
        layout = self.cells.layout
        grid = {"cell_size": layout.cell_size, "reach": layout.reach, "mirror": layout.mirror}
        return grid | asdict(self.choices) | {"class_weights": tuple(self.class_weights.tolist())}

    def native(self) -> Self:
        """The model for a crop or a wider field, where a pixel's label rests on what is near."""
        if self.cells.layout.cells:  # format 1 was never measured without its global prior
            return replace(
                self, cells=replace(self.cells, layout=replace(self.cells.layout, cells=0))
            )
        choices = replace(self.choices, global_weight=0.0, location_weight=0.0)
        return replace(self, choices=choices, class_weights=self.native_class_weights)

    def smoothed(self, local: Floats, channels: Array) -> Floats:
        colours = cell_colours(channels, self.cells.layout)
        return self.choices.smooth_cells(local, colours, self.contrast or contrast_of(colours))

    def factors(self, image: Array) -> dict[str, Floats]:
        """For a uint8 image. They broadcast to (h, w, K), which is its pixels or else its cells."""
        channels = cell_channels(image, self.cells.layout)
        local, image_wide = self.cells.predict(channels)
        return self.factors_from(image, self.smoothed(local, channels), image_wide)

    def factors_from(self, image: Array, local: Floats, image_wide: Floats) -> dict[str, Floats]:
        """The same, given the cells' smoothed labels and their global prior."""
        pixels = location = None
        if self.pixels.trees:
            local = resize(local, image.shape)
            pixels = self.choices.smooth_pixels(
                self.pixels.predict(image, local), image, self.contrast
            )
        if self.choices.location_weight:
            location = resize_labels(self.location, local.shape)
        factors = self.choices.factors(local, pixels, image_wide[None, None], location)
        return factors | {"weights": self.class_weights[None, None]}
