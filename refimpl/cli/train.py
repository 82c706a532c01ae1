"""`refimpl train`: learn a segmenter from a folder of images and a folder of masks."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from refimpl.api import SEGMENTERS
from refimpl.cli import options
from refimpl.files.datasets.folders import pair_files
from refimpl.files.images import read_image, require_same_size
from refimpl.files.masks import read_masks
from refimpl.files.output import check_outputs, drafted


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("images", type=Path, metavar="IMAGES", help="a folder, or one image")
    parser.add_argument("masks", type=Path, metavar="MASKS", help="a folder, or one mask")
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="MODEL")
    options.add_mask_options(parser)
    options.add_list_option(parser)
    options.add_pattern_option(parser, "masks")
    options.add_work_options(parser)
    options.add_overwrite_option(parser)
    options.add_printed_option(parser)
    options.add_method_options(parser, SEGMENTERS)


def run(args: Namespace) -> int:
    model, workers = options.estimator(args, SEGMENTERS), options.workers(args)
    pairs = pair_files(args.images, args.masks, args.list, pattern=args.pattern)
    image_paths, mask_paths = zip(*pairs)
    lists = [path for path in (args.list, args.classes) if path]
    check_outputs([args.output], [*image_paths, *mask_paths, *lists], args.overwrite)

    masks, legend = read_masks(mask_paths, args.classes, args.ignore)
    images = workers.map(read_image, image_paths, "reading")
    for pair in zip(image_paths, images, mask_paths, masks):
        require_same_size(*pair)
    print(f"images: {len(pairs)}, such as {image_paths[0].name} with {mask_paths[0].name}")
    print(legend.describe(), flush=True)

    model.fit(images, masks, **workers.keywords)
    model.metadata["legend"] = legend.to_json()
    print(model.report.text(dict(zip(legend.ids, legend.names))))
    model.rgba = True  # in Python, a model of three channels may still be handed RGBA arrays
    with drafted(args.output, args.overwrite) as draft:
        model.save(draft)
    print(args.output)
    return 0
