"""This Python as one archive for executors that have nothing installed.

It holds the interpreter, its standard library, sts and the packages that sts requires, and runs
wherever the operating system and CPU architecture are the same. `python -m sts_lib.spark.packing`
prints the archive's path. Its arguments are extras to pack too.
"""

import hashlib
import io
import os
import re
import site
import sys
import sysconfig
import tarfile
import tempfile
import tomllib
from collections.abc import Collection, Iterator
from importlib import metadata
from importlib.util import cache_from_source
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
# Python reads no .pth file on PYTHONPATH, and setuptools provides distutils by one.
_SITE_CUSTOMIZE = b"import os, site\nsite.addsitedir(os.path.dirname(__file__))\n"
_GENERATED = {"bin/python": _LAUNCHER, "packages/sitecustomize.py": _SITE_CUSTOMIZE}

_UNUSED_FOLDERS = {"__pycache__", "tests"}
_UNUSED_SUFFIXES = (".a", ".h", ".pxd", ".pyi", ".pyx")


def _tree(folder: Path, name: str, *left_out: str) -> Iterator[tuple[str, Path]]:
    for parent, folders, files in os.walk(folder):
        inside = Path(parent).relative_to(folder)
        unwanted = {*_UNUSED_FOLDERS, *(() if inside.parts else left_out)}
        folders[:] = set(folders) - unwanted
        used = (file for file in files if not file.endswith(_UNUSED_SUFFIXES))
        yield from ((str(name / inside / file), Path(parent, file)) for file in used)


def _plain_name(requirement: str) -> str:
    return re.sub(r"[-_.]+", "-", re.split(r"[^\w.-]", requirement)[0]).lower()


def _own_requirements(extras: Collection[str]) -> list[str]:
    """A checkout knows them best: it may not be installed, or have changed since."""
    if CONF.parent != PACKAGE:
        project = tomllib.loads((CONF.parent / "pyproject.toml").read_text("utf-8"))["project"]
        optional = project["optional-dependencies"]
        return [*project["dependencies"], *(line for extra in extras for line in optional[extra])]
    return [line for line in metadata.requires("sts") or () if _applies(line, extras)]


def _applies(requirement: str, chosen_extras: Collection[str]) -> bool:
    extras = re.findall(r"""extra *== *["'](.+?)["']""", requirement)
    return not extras or any(extra in chosen_extras for extra in extras)


def _extras_of(requirement: str) -> list[str]:
    named = re.match(r"[\w.-]+ *\[(.*?)\]", requirement)
    return re.findall(r"[\w.-]+", named[1]) if named else []


def _files_of_other_distributions(extras: Collection[str]) -> set[str]:
    """Those that sts does not require. A distribution that lists no files is packed to be safe."""
    installed = [(_plain_name(each.name or ""), each) for each in metadata.distributions()]
    needs = {name: each.requires or () for name, each in reversed(installed)}
    lines: set[str] = set()
    found = set(_own_requirements(extras))
    while found := found - lines:
        lines |= found
        found = {
            line
            for wanted in found
            for line in needs.get(_plain_name(wanted), ())
            if _applies(line, _extras_of(wanted))
        }
    required = set(map(_plain_name, lines))
    files: dict[bool, set[str]] = {True: set(), False: set()}
    for name, each in installed:
        files[name in required].update(str(each.locate_file(file)) for file in each.files or ())
    return files[False] - files[True]


def _contents(extras: Collection[str]) -> dict[str, Path]:
    """Each file by its name in the archive."""
    base, standard = Path(sys.base_prefix), Path(sysconfig.get_path("stdlib"))
    files = {"bin/interpreter": Path(sys.executable).resolve()}
    files.update(_tree(standard, str(standard.relative_to(base)), "site-packages", "test"))
    libraries = "libpython*.so*" if base == Path("/usr") else "*.so*"  # not all of the system's
    files.update((f"lib/{file.name}", file) for file in standard.parent.glob(libraries))
    user = [site.getusersitepackages()] if site.ENABLE_USER_SITE else []
    others = _files_of_other_distributions(extras)
    for folder in reversed([*user, *site.getsitepackages()]):
        packages = _tree(Path(folder), "packages", "pyspark", "sts_lib")
        files.update((name, file) for name, file in packages if str(file) not in others)
    files.update(_tree(PACKAGE, "packages/sts_lib"))
    files.update(_tree(CONF, "packages/sts_lib/conf"))
    return {name: file for name, file in sorted(files.items()) if file.is_file()}


def pack(more_extras: Collection[str] = ()) -> Path:
    """The archive, which is made again only when a file in it has changed."""
    files = _contents(["spark", *more_extras])
    state = [(name, file.stat().st_size, file.stat().st_mtime_ns) for name, file in files.items()]
    # Spark unpacks a plain .tar itself, and forgets which files can be run.
    path = cache_folder() / f"env-{hashlib.sha256(repr(state).encode()).hexdigest()[:16]}.tar.gz"
    if path.exists():
        return path
    print(f"Packing this Python environment into {path}.", file=sys.stderr)
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as work:
        _write(Path(work, path.name), files)
        Path(work, path.name).replace(path)
    return path


def _write(path: Path, files: dict[str, Path]) -> None:
    first_names: dict[Path, str] = {}
    with tarfile.open(path, "w:gz", compresslevel=1, format=tarfile.GNU_FORMAT) as archive:
        for name, file in {**files, **_bytecode(files)}.items():
            entry, status = tarfile.TarInfo(name), file.stat()
            entry.mode, entry.mtime = status.st_mode & 0o777, int(status.st_mtime)
            # A shared library has several names, and is packed once.
            if ".so" in name and (first := first_names.setdefault(file.resolve(), name)) != name:
                entry.type, entry.linkname = tarfile.LNKTYPE, first
                archive.addfile(entry)
                continue
            entry.size = status.st_size
            with file.open("rb") as content:
                archive.addfile(entry, content)
        for name, text in _GENERATED.items():
            entry = tarfile.TarInfo(name)
            entry.size, entry.mode = len(text), 0o755
            archive.addfile(entry, io.BytesIO(text))


def _bytecode(files: dict[str, Path]) -> dict[str, Path]:
    """What Python has compiled here already, and a new executor would otherwise compile again."""
    sources = ((name, file) for name, file in files.items() if name.endswith(".py"))
    cached = ((cache_from_source(name), Path(cache_from_source(file))) for name, file in sources)
    return {name: file for name, file in cached if not sys.pycache_prefix and file.is_file()}


if __name__ == "__main__":
    try:
        print(pack(sys.argv[1:]))
    except OSError as error:
        print(f"Error: Cannot pack Python: {error}. Set STS_CACHE_DIR.", file=sys.stderr)
        sys.exit(2)
