"""`sts report`."""

import logging
import shlex
from dataclasses import replace

import click
from click.core import ParameterSource

from sts_lib.cli import options
from sts_lib.cli.training_options import labelled_options
from sts_lib.counting import counted
from sts_lib.engine.protocol import Engine
from sts_lib.errors import StsError
from sts_lib.evaluation.datasets import MalformedLines, SetReader
from sts_lib.evaluation.labels import Labelling, scale_of
from sts_lib.evaluation.overlap import Fingerprints
from sts_lib.evaluation.public_formats import public_sources
from sts_lib.outputs.output import refuse_inputs
from sts_lib.report.page import Subject, render
from sts_lib.report.summary import Gold, Summary, summarise
from sts_lib.scoring.annotating import Annotator
from sts_lib.scoring.choosing import ModelChooser, scored_signature
from sts_lib.tables.paths import require_room_for_file, resolved, write_whole
from sts_lib.tables.sources import InputTable
from sts_lib.text.translation import Translator

log = logging.getLogger(__name__)


@click.command()
@click.argument("inputs", nargs=-1, required=True)
@click.option("-o", "--output", metavar="FILE", default="report.html", show_default=True)
@click.option("--overwrite", is_flag=True, help="Replace that file.")
@options.score_column_option
@options.model_options
@options.translation_options
@labelled_options
@options.engine_options
def report(
    inputs: tuple[str, ...],
    output: str,
    overwrite: bool,
    score_column: str | None,
    chooser: ModelChooser,
    translator: Translator | None,
    reader: SetReader,
    engine: Engine,
) -> None:
    """Describe a corpus on one HTML page, which needs no network.

    INPUTS are as for `sts score`. What that made with --details is reused, unless --model names
    another model. With --label, or for SemEval's and STS-B's files, the page also sets the scores
    against the gold.
    """
    path = engine.locate(output)
    require_room_for_file(path, overwrite)
    sets = _sets(inputs, replace(reader, locate=engine.locate))
    for pairs, _ in sets:
        refuse_inputs(output, [resolved(path)], pairs)
    model = chooser.choose(scored=scored_signature(pairs for pairs, _ in sets))
    trained = Fingerprints.of_model(model).pairs
    annotators = [Annotator.of(p, model, translator, score_column, details=True) for p, _ in sets]

    summary, malformed = Summary(), MalformedLines()
    for seed, ((pairs, gold), annotator) in enumerate(zip(sets, annotators, strict=True)):
        gold = replace(gold, trained=trained) if gold else None
        summary += summarise(engine, pairs, model, annotator, gold, malformed, seed)
    malformed.tell("the report")
    if summary.agreements and not any(each.pairs for each in summary.agreements.values()):
        log.warning("No pair has both a label and a score, so none is set against gold.")
    scores = model.signature
    if score_column is not None:
        scores = f"the column {annotators[0].given['score']!r}; the details are from {scores}"
    subject = Subject(inputs, scores, _filter_command(), malformed.count)
    write_whole(path, render(summary, subject, model, translator).encode(errors="replace"))
    log.info("Wrote %s, on %s.", output, counted(summary.grid.sum(), "scored pair"))


def _sets(inputs: tuple[str, ...], reader: SetReader) -> list[tuple[InputTable, Gold | None]]:
    labelling = reader.labelling or Labelling()
    if labelling.label is None and not all(public_sources(reader.locate(x)) for x in inputs):
        if labelling.scale:
            raise StsError("--scale is the scale of the gold labels. Name them with --label.")
        if labelling.label_map:
            raise StsError("--label-map is for the gold labels. Name them with --label.")
        return [(reader.corpus(inputs), None)]
    return [
        (each.pairs, Gold(each.name, each.label, scale, words))
        for each in reader.open(inputs)
        if each.label
        for words in [each.labelling.label_map]
        for scale in [each.labelling.scale or scale_of(each.pairs.first_rows[each.label], words)]
    ]


def _filter_command() -> str:
    """`sts filter` on the same inputs, with those of the given options that it shares."""
    context = click.get_current_context()
    words = ["sts", "filter", *context.params["inputs"], "-o", "kept"]
    for option in context.command.params:
        value = context.params[option.name or ""]
        is_given = context.get_parameter_source(option.name or "") is ParameterSource.COMMANDLINE
        if is_given and option.name not in (
            "inputs",
            "output",
            "overwrite",
            "label",
            "scale",
            "label_map",
        ):
            if isinstance(value, bool):
                words.append((option.opts if value else option.secondary_opts)[0])
            elif value != "":
                words += [option.opts[0], *map(str, value if isinstance(value, tuple) else [value])]
    return shlex.join(words)
