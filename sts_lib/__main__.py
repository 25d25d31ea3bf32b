"""The `sts` command as a process of its own, which may steer the garbage collector."""

import gc
import importlib


def run() -> None:
    """Libraries hold no garbage, and searching them for it would slow both start and exit."""
    gc.disable()
    from sts_lib.cli import main

    importlib.import_module("sts_lib.models")
    gc.freeze()
    gc.enable()
    try:
        main(prog_name="sts")
    finally:
        gc.freeze()


if __name__ == "__main__":
    run()
