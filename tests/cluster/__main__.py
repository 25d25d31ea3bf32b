"""Install or start the test cluster: HDFS, YARN, S3 and an emulator of Google Cloud Storage."""

import argparse
import shlex
import signal
import sys
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path

from tests.cluster import installation


def start() -> None:
    from tests.cluster.hadoop import Hadoop, unmet_need
    from tests.cluster.object_stores import BUCKET, S3, GcsEmulator

    if not installation.is_installed():
        sys.exit(f"Error: The test cluster is not installed: {installation.HOW_TO_INSTALL}.")
    if need := unmet_need():
        sys.exit(f"Error: {need}.")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="sts-cluster-")))
        s3, gcs = S3(folder / "s3"), GcsEmulator(folder / "gcs")
        hadoop = Hadoop(folder / "hadoop", s3.hadoop_settings)
        for server in [stack.enter_context(each) for each in (s3, gcs, *hadoop.servers.values())]:
            server.wait_until_ready()
        for name, value in (s3.variables | gcs.variables | hadoop.variables).items():
            print(f"export {name}={shlex.quote(value)}")
        print(f"# Use --master yarn, hdfs:///, s3a://{BUCKET}/ and gs://{BUCKET}/.")
        print(f"# The logs are in {folder}. Ctrl-C stops the servers, and deletes their data.")
        sys.stdout.flush()
        signal.pause()


if __name__ == "__main__":
    actions = {"install": installation.install, "start": start}
    parser = argparse.ArgumentParser("python -m tests.cluster", description=__doc__)
    parser.add_argument("action", choices=actions)
    actions[parser.parse_args().action]()
