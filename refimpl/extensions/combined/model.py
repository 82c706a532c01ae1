"""What `CombinedSegmenter` learns."""

from refimpl.arrays import Floats, record
from refimpl.extensions.combined.logistic import LogisticRegression
from refimpl.extensions.context.model import ContextModel
from refimpl.imaging.textons import Codebook
from refimpl.rf2.region_forest import RegionModel


@record
class CombinedModel:
    """A context forest, and what turns its answers into a prior from regions."""

    context: ContextModel  # its class weights and Jaccard indices are those of the whole method
    words: list[Codebook]  # one for each scale of `edge_patterns`
    logistic: LogisticRegression
    regions: RegionModel
    region_given_pixel: Floats  # (K, K) p(its region's class is z | a pixel's class is y)
    region_weight: float  # the power of the regions' prior; 0 if they did not pay
