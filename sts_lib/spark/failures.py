"""The root cause of a failure in Spark, in place of two languages' stack traces."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from py4j.protocol import Py4JError
from pyspark.errors import PySparkException

from sts_lib.errors import StsError

SPARK_ERRORS = (Py4JError, PySparkException)

_CAUSE = re.compile(r"^(?:Caused by)?:? ?([\w.]+(?:Error|Exception|ArrowInvalid): .+)", re.M)


def root_cause(error: BaseException) -> str:
    trace = str(error)
    causes = _CAUSE.findall(trace)
    return (causes[-1] if causes else trace.strip().splitlines()[0]).rstrip(".")


def raise_our_own(error: BaseException) -> None:
    """Raise the StsError that failed a task, if one did."""
    if ours := re.findall(r"StsError: (.+)", str(error)):
        raise StsError(ours[-1]) from error


@contextmanager
def job_failures() -> Iterator[None]:
    try:
        yield
    except SPARK_ERRORS as error:
        raise_our_own(error)
        raise StsError(
            f"Spark failed: {root_cause(error)}. Every executor must reach the inputs, the output "
            "and the work folder, and have the libraries (--pack-env). --resume keeps what is done."
        ) from error
