"""`refimpl score`: compare contours, regions or labels with the truth."""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from functools import partial
from pathlib import Path

from refimpl.arrays import Counts, Floats
from refimpl.cli import options, plots
from refimpl.errors import InputError
from refimpl.files.datasets import bsds
from refimpl.files.datasets.folders import IMAGE_OR_MAT_SUFFIXES, IMAGE_SUFFIXES, pair_files
from refimpl.files.images import require_same_size
from refimpl.files.masks import read_scored_masks
from refimpl.files.output import check_outputs
from refimpl.metrics.contours import boundary_counts, contour_scores
from refimpl.metrics.labels import label_scores
from refimpl.metrics.regions import region_counts, region_scores
from refimpl.metrics.thinning import thin
from refimpl.metrics.thresholds import threshold_levels

Pair = tuple[Path, Path]


def configure(parser: ArgumentParser) -> None:
    kinds = parser.add_subparsers(required=True, metavar="KIND")

    def add(name: str, summary: str, score: Callable[[Namespace], None]) -> ArgumentParser:
        kind = kinds.add_parser(name, help=summary, description=summary)
        kind.add_argument("predictions", type=Path, metavar="PREDICTIONS", help="file or folder")
        kind.add_argument("truth", type=Path, metavar="TRUTH", help="file or folder")
        kind.add_argument("--json", action="store_true", help="print the scores as JSON")
        options.add_list_option(kind)
        options.add_work_options(kind)
        kind.set_defaults(score=score, plot=None)
        return kind

    contours = add("contours", "ODS, OIS and AP of contour maps", _score_contours)
    regions = add("regions", "covering, PRI and VI of region hierarchies", _score_regions)
    labels = add("labels", "recall and Jaccard index of predicted masks", _score_labels)
    for kind in contours, regions:
        kind.add_argument("--thresholds", type=int, default=99, metavar="N", help="(default: 99)")
    for kind, plot in (contours, "precision-recall curve"), (labels, "confusion matrix"):
        kind.add_argument("--plot", type=Path, metavar="FILE", help=f"draw the {plot}")
        options.add_overwrite_option(kind)
    contours.add_argument("--invert", action="store_true", help="edges are dark on white")
    options.add_mask_options(labels)


def run(args: Namespace) -> int:
    args.score(args)
    return 0


def _score_contours(args: Namespace) -> None:
    threshold_levels(args.thresholds)
    pairs = _pairs(args, IMAGE_OR_MAT_SUFFIXES)
    count = partial(_count_boundaries, thresholds=args.thresholds, invert=args.invert)
    scores = contour_scores(options.workers(args).map(count, pairs, "scoring"))
    result = {"ods": scores.ods, "ois": scores.ois, "ap": scores.ap}
    if args.plot:
        plots.precision_recall(args.plot, scores)
    _report(args, pairs, result, [f"{key.upper():<4}{value:.4f}" for key, value in result.items()])


def _score_regions(args: Namespace) -> None:
    threshold_levels(args.thresholds)
    pairs = _pairs(args, {".mat"})
    count = partial(_count_regions, thresholds=args.thresholds)
    scores = region_scores(options.workers(args).map(count, pairs, "scoring"))
    rows = {"covering": scores.covering, "PRI": scores.pri, "VI": scores.vi}
    lines = [f"{name:<8}{best.ods:8.4f}{best.ois:8.4f}" for name, best in rows.items()]
    _report(args, pairs, asdict(scores), [f"{'ODS':>16}{'OIS':>8}", *lines])


def _score_labels(args: Namespace) -> None:
    pairs = _pairs(args, IMAGE_SUFFIXES)
    workers = options.workers(args)
    predictions, truths = read_scored_masks(pairs, args.classes, args.ignore, workers)
    scores = label_scores(predictions, truths)
    names = {-1: "unlabelled"}
    for legend in predictions.legend, truths.legend:
        names.update(zip(legend.ids, legend.names))
    totals = {
        "global_recall": scores.global_recall,
        "average_recall": scores.average_recall,
        "average_jaccard": scores.average_jaccard,
    }
    per_class = {names[label]: row for label, row in scores.per_class.items()}
    width = max(map(len, ["class", *per_class]))
    lines = [f"{key.replace('_', ' '):<16}{value:.4f}" for key, value in totals.items()]
    lines += ["", f"{'class':<{width}}  recall  Jaccard"]
    for name, row in per_class.items():
        lines.append(f"{name:<{width}}{row['recall']:8.4f}{row['jaccard']:9.4f}")
    lines.append(f"unlabelled: {'; '.join(truths.legend.ignored) or 'nothing'}")
    if args.plot:
        plots.confusion(args.plot, scores, [names[label] for label in scores.classes])
    _report(args, pairs, totals | {"per_class": per_class}, lines)


def _pairs(args: Namespace, suffixes: Collection[str]) -> list[Pair]:
    """Pair the files, and find out now if the plot could not be written afterwards."""
    pairs = pair_files(args.predictions, args.truth, args.list, suffixes, spare_partners=True)
    if args.plot:
        plots.check_plot(args.plot)
        check_outputs([args.plot], [path for pair in pairs for path in pair], args.overwrite)
    return pairs


def _count_boundaries(pair: Pair, thresholds: int, invert: bool) -> Counts:
    prediction, truth = pair
    strength, annotations = bsds.read_contour_map(prediction, invert), bsds.read_boundaries(truth)
    require_same_size(prediction, strength, truth, annotations[0])
    if not bsds.is_mat(truth):  # a thin prediction could never recall all of a thick line
        annotations = list(thin(annotations))
    with _naming(pair):
        return boundary_counts(strength, annotations, thresholds)


def _count_regions(pair: Pair, thresholds: int) -> Floats:
    ucm2, segmentations = bsds.read_ucm2(pair[0]), bsds.read_segmentations(pair[1])
    with _naming(pair):
        return region_counts(ucm2, segmentations, thresholds)


@contextmanager
def _naming(pair: Pair) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{pair[0]} and {pair[1]}: {error}") from None


def _report(args: Namespace, pairs: list[Pair], result: object, lines: list[str]) -> None:
    heading = f"{len(pairs)} image{'s' * (len(pairs) > 1)}"
    print(json.dumps(result) if args.json else "\n".join([heading, *lines]))
