"""spark-submit's entry point for `sts leaks`."""

import sys

from sts_lib.cli import main

if __name__ == "__main__":
    # An empty --master leaves the choice to spark-submit.
    main(["leaks", "--master", "", *sys.argv[1:]], prog_name="spark-submit.sh")
