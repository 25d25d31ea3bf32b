"""What a search found, in sentences that can be quoted."""

from collections.abc import Iterator, Mapping
from typing import Any

from sts_lib.counts import counted
from sts_lib.leaks.judge import raised
from sts_lib.outputs.record import Counts


def summary_of(record: Mapping[str, Any]) -> Iterator[str]:
    yield f"{Counts(**record['counts'])}.".replace(" scored", " searched")
    if (least := record["options"]["min_score"]) is None:
        yield "The search was for verbatim copies alone, with no model."
    else:
        yield (
            f"The search was for copies, and for rewordings that {record['model']} scores "
            f"{least:g} or more, rising to {raised(least, 1):.3g} for short items and code."
        )
    for each in record["benchmarks"]:
        found, short = each["found"], len(each["too_short"])
        kinds = f"{each['verbatim']:,} verbatim, and {found - each['verbatim']:,} only reworded"
        yield (
            f"{each['name']}: found {found:,} of {counted(each['items'], 'item')} "
            f"({found / each['items']:.1%}) in {counted(each['rows'], 'row')}"
            + (f": {kinds}." if found and least is not None else ".")
            + (f" Too short to tell: {short:,}." if short else "")
        )
    if any(each["found"] > each["verbatim"] for each in record["benchmarks"]):
        yield "A rewording with a low score may be only a similar item. Read some before you quote."
    yield f"Rows with a leak: {record['rejected']['leak']:,}. Clean rows: {record['kept']:,}."
