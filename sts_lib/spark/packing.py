"""This Python, whole, as one archive for executors that have nothing installed.

It holds the interpreter, its standard library, the installed packages and sts, and runs wherever
the operating system and CPU architecture are the same. `python -m sts_lib.spark.packing` prints
the archive's path.
"""

import hashlib
import io
import os
import site
import sys
import sysconfig
import tarfile
import tempfile
from collections.abc import Iterator
from pathlib import Path

from sts_lib.compiled.cache import cache_folder
from sts_lib.spark.session import CONF, PACKAGE

# Spark puts its own pyspark on PYTHONPATH, which must come first: it has to match the JVM's.
_LAUNCHER = b"""#!/bin/sh
here=$(cd "${0%/*}/.." && pwd)
export PYTHONHOME="$here" PYTHONNOUSERSITE=1
export PYTHONPATH="${PYTHONPATH:+$PYTHONPATH:}$here/packages"
export LD_LIBRARY_PATH="$here/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
exec "$here/bin/interpreter" "$@"
"""


def _tree(folder: Path, name: str, *left_out: str) -> Iterator[tuple[str, Path]]:
    for parent, folders, files in os.walk(folder):
        inside = Path(parent).relative_to(folder)
        unwanted = {"__pycache__", *(() if inside.parts else left_out)}
        folders[:] = set(folders) - unwanted
        yield from ((str(name / inside / file), Path(parent, file)) for file in files)


def _contents() -> dict[str, Path]:
    """Each file by its name in the archive."""
    base, standard = Path(sys.base_prefix), Path(sysconfig.get_path("stdlib"))
    files = {"bin/interpreter": Path(sys.executable).resolve()}
    files.update(_tree(standard, str(standard.relative_to(base)), "site-packages", "test"))
    libraries = "libpython*.so*" if base == Path("/usr") else "*.so*"  # not all of the system's
    files.update((f"lib/{file.name}", file) for file in standard.parent.glob(libraries))
    user = [site.getusersitepackages()] if site.ENABLE_USER_SITE else []
    for folder in reversed([*user, *site.getsitepackages()]):
        files.update(_tree(Path(folder), "packages", "pyspark", "sts_lib"))
    files.update(_tree(PACKAGE, "packages/sts_lib"))
    files.update(_tree(CONF, "packages/sts_lib/conf"))
    return {name: file for name, file in sorted(files.items()) if file.is_file()}


def pack() -> Path:
    """The archive, which is made again only when a file in it has changed."""
    files = _contents()
    state = [(name, file.stat().st_size, file.stat().st_mtime_ns) for name, file in files.items()]
    # Spark unpacks a plain .tar itself, and forgets which files can be run.
    path = cache_folder() / f"env-{hashlib.sha256(repr(state).encode()).hexdigest()[:16]}.tar.gz"
    if path.exists():
        return path
    print(f"Packing this Python environment into {path}.", file=sys.stderr)
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as work:
        with tarfile.open(
            Path(work, path.name), "w:gz", compresslevel=1, dereference=True
        ) as archive:
            for name, file in files.items():
                archive.add(file, name)
            launcher = tarfile.TarInfo("bin/python")
            launcher.size, launcher.mode = len(_LAUNCHER), 0o755
            archive.addfile(launcher, io.BytesIO(_LAUNCHER))
        Path(work, path.name).replace(path)
    return path


if __name__ == "__main__":
    try:
        print(pack())
    except OSError as error:
        print(f"Error: Cannot pack Python: {error}. Set STS_CACHE_DIR.", file=sys.stderr)
        sys.exit(2)
