"""This is the command `sts report`."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import click
import numpy as np

from sts_lib.cli import options
from sts_lib.cli.filter import filter
from sts_lib.cli.repeating import typed_words
from sts_lib.cli.training_options import labelled_options
from sts_lib.counts import counted
from sts_lib.engine.protocol import Engine
from sts_lib.english.translation import Translator
from sts_lib.errors import StsError
from sts_lib.evaluation.datasets import MalformedLines, SetReader
from sts_lib.evaluation.labels import Labelling, scale_of
from sts_lib.evaluation.overlap import Fingerprints
from sts_lib.evaluation.public_formats import PublicLayout
from sts_lib.jobs.report.agreement import Gold
from sts_lib.jobs.report.command import Command, are_read_alike, filter_command
from sts_lib.jobs.report.mined import Mined
from sts_lib.jobs.report.page import Subject, render
from sts_lib.jobs.report.sliders import sliders_for
from sts_lib.jobs.report.summary import Summariser, Summary
from sts_lib.jobs.scoring.annotating import Annotator, to_numbers
from sts_lib.jobs.scoring.choosing import ModelChooser, scored_signature
from sts_lib.models.naming import options_naming
from sts_lib.outputs.output import refuse_inputs
from sts_lib.pair_model import PairModel
from sts_lib.storage.paths import AnyPath, is_remote, require_room_for_file, resolved, write_whole
from sts_lib.tables.sources import InputTable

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
    """Choose a threshold on one HTML page, which needs no network.

    INPUTS are as for `sts score`. What that made with --details is reused, unless --model names
    another model. With --label, or for SemEval's and STS-B's files, the page also sets the scores
    against the gold.

    \b
    Example:
      sts report pairs.csv --columns question1 question2 -o report.html
    """
    path = engine.locate(output)
    require_room_for_file(path, overwrite)
    sets = _sets(inputs, reader)
    tables = [pairs for pairs, _ in sets]
    for pairs in tables:
        refuse_inputs(output, [resolved(path)], pairs)
    model = chooser.choose(scored=scored_signature(tables), needs_scores=score_column is None)
    trained = Fingerprints.of_model(model).pairs
    annotators = [Annotator.of(x, model, translator, score_column, details=True) for x in tables]
    sliders = sliders_for(model.details, _users_scores(tables, annotators))

    summary, malformed = Summary.empty(sliders), MalformedLines()
    for seed, ((pairs, gold), annotator) in enumerate(zip(sets, annotators, strict=True)):
        gold = replace(gold, trained=trained) if gold else None
        summariser = Summariser(pairs.columns, annotator, sliders, gold, seed)
        summary += summariser.run(engine, pairs, annotator.needed(model), malformed)
    malformed.tell("the report")
    if summary.agreements and not any(each.pairs for each in summary.agreements.values()):
        log.warning("No pair has both a label and a score, so none is set against gold.")
    subject = Subject(
        inputs,
        tables[0].columns,
        annotators[0].given["score"] if annotators[0].is_users_score else None,
        reader.limit,
        [gold for _, gold in sets if gold],
        Mined.of(tables),
        _command(inputs, tables, annotators, model, _output_folder(engine, path, inputs)),
        malformed.count,
    )
    page = render(summary, subject, sliders, model, translator)
    write_whole(path, page.encode(errors="replace"))
    log.info("Wrote %s, on %s.", output, counted(summary.grid.total, "scored pair"))


def _sets(inputs: tuple[str, ...], reader: SetReader) -> list[tuple[InputTable, Gold | None]]:
    labelling = reader.labelling or Labelling()
    if labelling.label is None and not all(map(reader.public_sources, inputs)):
        if labelling.scale:
            raise StsError("--scale is the scale of the gold labels. Name them with --label.")
        if labelling.label_map:
            raise StsError("--label-map is for the gold labels. Name them with --label.")
        return [(reader.corpus(inputs), None)]
    sets: list[tuple[InputTable, Gold | None]] = []
    for each in reader.open(inputs):
        if each.label:
            words = each.labelling.label_map
            scale = each.labelling.scale or scale_of(each.pairs.first_rows[each.label], words)
            sets.append((each.pairs, Gold(each.name, each.label, scale, words)))
    return sets


def _users_scores(tables: Sequence[InputTable], annotators: Sequence[Annotator]) -> np.ndarray:
    columns = (
        to_numbers(pairs.first_rows[annotator.given["score"]]).to_numpy()
        for pairs, annotator in zip(tables, annotators, strict=True)
        if annotator.is_users_score
    )
    return np.concatenate([[], *columns])


def _command(
    inputs: tuple[str, ...],
    tables: Sequence[InputTable],
    annotators: Sequence[Annotator],
    model: PairModel,
    folder: AnyPath,
) -> Command:
    if any(isinstance(pairs.sources[0].layout, PublicLayout) for pairs in tables):
        return Command(note="sts filter reads tables, and not the layout of a public benchmark.")
    words = typed_words({x.opts[-1] for x in filter.params} - {"--output", "--overwrite"})
    for option, values in options_naming(model.signature).items():
        if option not in words:  # The page may outlive the defaults.
            words += [option, *values]
    if annotators[0].translator and annotators[0].is_users_score:
        words.append("--details")  # Or nothing is translated, and no translation has a problem.
    is_submitted = click.get_current_context().find_root().info_name == "spark-submit.sh"
    groups = [inputs] if are_read_alike(tables, annotators) else [(name,) for name in inputs]
    program = "./spark-submit.sh" if is_submitted else "sts"
    return filter_command(program, groups, words, tables, folder)


def _output_folder(engine: Engine, page: AnyPath, inputs: Sequence[str]) -> AnyPath:
    """Choose the current folder, unless a cluster's executors could not reach it."""
    if engine.name == "spark" and is_remote(str(page)):
        return page.parent
    if engine.name == "spark" and is_remote(inputs[0]):
        return engine.locate(inputs[0]).parent
    return Path()
