"""`refimpl score`: compare contours, regions or labels with the truth."""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Collection
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

from refimpl.cli import options, plots
from refimpl.cli.score_counts import Pair, count_all, count_boundaries, count_regions
from refimpl.files.datasets.folders import (
    IMAGE_OR_MAT_SUFFIXES,
    IMAGE_SUFFIXES,
    list_partners,
    pair_files,
    some_names,
)
from refimpl.files.masks import scored_masks
from refimpl.files.masks.stored import read_stored_mask
from refimpl.files.output import check_outputs
from refimpl.metrics.contours import TOLERANCE, check_tolerance, contour_scores
from refimpl.metrics.labels import label_scores
from refimpl.metrics.regions import region_scores
from refimpl.metrics.thresholds import threshold_levels

NO_AP = "every threshold gives the same recall, as with a binary map, so the curve has no area"


@dataclass(frozen=True)
class ScoreReport:
    scores: dict[str, Any]  # for JSON
    lines: list[str]  # the same, as text
    settings: dict[str, Any]


def configure(parser: ArgumentParser) -> None:
    kinds = parser.add_subparsers(required=True, metavar="KIND")

    def add(
        name: str, summary: str, score: Callable[..., ScoreReport], suffixes: Collection[str]
    ) -> ArgumentParser:
        kind = kinds.add_parser(name, help=summary, description=summary)
        kind.add_argument("predictions", type=Path, metavar="PREDICTIONS", help="file or folder")
        kind.add_argument("truth", type=Path, metavar="TRUTH", help="file or folder")
        kind.add_argument("--json", action="store_true", help="print the scores as JSON")
        options.add_list_option(kind)
        options.add_pattern_option(kind, "truths")
        options.add_work_options(kind)
        kind.set_defaults(score=score, suffixes=suffixes, plot=None)
        return kind

    maps = IMAGE_OR_MAT_SUFFIXES
    contours = add("contours", "ODS, OIS and AP of contour maps", _score_contours, maps)
    regions = add("regions", "covering, PRI and VI of regions", _score_regions, maps)
    labels = add("labels", "recall and Jaccard index of masks", _score_labels, IMAGE_SUFFIXES)
    for kind in contours, regions:
        kind.add_argument("--thresholds", type=int, default=99, metavar="N", help="(default: 99)")
    for kind, plot in (contours, "precision-recall curve"), (labels, "confusion matrix"):
        kind.add_argument("--plot", type=Path, metavar="FILE", help=f"draw the {plot}")
        options.add_overwrite_option(kind)
    contours.add_argument("--invert", action="store_true", help="edges are dark on white")
    contours.add_argument(
        "--tolerance",
        type=float,
        default=TOLERANCE,
        metavar="X",
        help=f"how far off an edge may be, as a share of the diagonal (default: {TOLERANCE})",
    )
    options.add_mask_options(labels)


def run(args: Namespace) -> int:
    pairs = pair_files(args.predictions, args.truth, args.list, args.suffixes, True, args.pattern)
    used = {path for pair in pairs for path in pair}
    truths = list_partners(args.truth, args.suffixes, args.pattern)
    unscored = [path for path in truths if path not in used]
    if args.plot:  # find out now if it could not be written afterwards
        plots.check_plot(args.plot)
        check_outputs([args.plot], [*used, *unscored], args.overwrite)

    outcome = args.score(args, pairs)
    settings = outcome.settings | {"list": args.list, "pattern": args.pattern}
    if args.json:
        scope = {"images": len(pairs), "pairs": pairs, "truths_without_prediction": unscored}
        print(json.dumps(outcome.scores | scope | {"settings": settings}, default=str))
        return 0
    print(f"{len(pairs)} image{'s' * (len(pairs) > 1)}", *outcome.lines, sep="\n")
    left_out = f"{len(unscored)} ({some_names(unscored)})" if unscored else "none"
    print(f"truths without a prediction: {left_out}")
    print("settings:", ", ".join(f"{name} {_shown(value)}" for name, value in settings.items()))
    return 0


def _score_contours(args: Namespace, pairs: list[Pair]) -> ScoreReport:
    threshold_levels(args.thresholds)
    check_tolerance(args.tolerance)
    settings = {"thresholds": args.thresholds, "tolerance": args.tolerance, "invert": args.invert}
    counts = count_all(partial(count_boundaries, **settings), pairs, options.workers(args))
    scores = contour_scores(counts)
    if args.plot:
        plots.precision_recall(args.plot, scores)
    result: dict[str, Any] = {"ods": scores.ods, "ois": scores.ois, "ap": scores.ap}
    lines = [f"{key.upper():<4}{value:.4f}" for key, value in result.items()]
    if not scores.has_curve:
        result |= {"ap": None, "why_no_ap": NO_AP}
        lines[-1] = f"AP  none: {NO_AP}"
    return ScoreReport(result, lines, settings | {"thresholds": len(counts[0])})


def _score_regions(args: Namespace, pairs: list[Pair]) -> ScoreReport:
    threshold_levels(args.thresholds)
    count = partial(count_regions, thresholds=args.thresholds)
    counts = count_all(count, pairs, options.workers(args))
    scores = region_scores(counts)
    rows = {"covering": scores.covering, "PRI": scores.pri, "VI": scores.vi}
    lines = [f"{name:<8}{best.ods:8.4f}{best.ois:8.4f}" for name, best in rows.items()]
    heading = f"{'ODS':>16}{'OIS':>8}"
    return ScoreReport(asdict(scores), [heading, *lines], {"thresholds": len(counts[0])})


def _score_labels(args: Namespace, pairs: list[Pair]) -> ScoreReport:
    paths = [path for pair in pairs for path in pair]
    stored = options.workers(args).map(read_stored_mask, paths, "reading")
    predictions, truths = scored_masks(stored[0::2], stored[1::2], args.classes, args.ignore)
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
    if args.plot:
        plots.confusion(args.plot, scores, [names[label] for label in scores.classes])
    return ScoreReport(
        totals | {"per_class": per_class, "unlabelled": truths.legend.ignored},
        [*lines, truths.legend.describe_ignored()],
        {"classes": args.classes, "ignore": args.ignore},
    )


def _shown(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list):
        return " and ".join(value)
    return "unset" if value is None else str(value)
