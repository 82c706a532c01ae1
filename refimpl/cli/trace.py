"""`refimpl trace`: write the inputs, draws and outputs of each stage of a method on one image."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from refimpl.api import load
from refimpl.cli import options
from refimpl.cli.check import require_hypothesis
from refimpl.errors import InputError
from refimpl.files.images import read_image
from refimpl.files.output import check_outputs
from refimpl.scrf.estimator import ContourForest

METHODS = {"scrf": ContourForest}


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("image", type=Path, metavar="IMAGE")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="DIR")
    parser.add_argument("--model", type=Path, help="a structured or rf2 model; without one, SCRF")
    options.add_overwrite_option(parser)
    options.add_printed_option(parser)
    options.add_method_options(parser, METHODS)


def run(args: Namespace) -> int:
    require_hypothesis("trace")
    from refimpl.oracle.traces.folder import INDEX, write_trace
    from refimpl.oracle.traces.recording import record_trace

    if args.model and (args.as_printed or any(name in args for name in ContourForest.parameters())):
        raise InputError("a model keeps its own parameters; give --model, or those of SCRF")
    inputs = [args.image, *filter(None, [args.model])]
    check_outputs([args.output / INDEX], inputs, args.overwrite)
    method = load(args.model) if args.model else options.estimator(args, METHODS)
    method.rgba = False  # `read_image` has dealt with alpha, so four channels are four bands
    trace = record_trace(method, read_image(args.image))
    write_trace(args.output, trace, inputs, args.overwrite)
    checked = sum(stage.operation is not None for stage in trace.stages)
    print(f"{args.output / INDEX}: {len(trace.stages)} stages, of which {checked} are operations")
    return 0
