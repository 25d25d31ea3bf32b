"""Importing this, before any kernel, makes numba one of the future.

It has a version that sts does not know, and gives sts none but its public modules and names.
"""

import builtins

import numba

numba.__version__ = "9.0.0"
PUBLIC = {"numba": {*numba.__all__, "config", "types"}, "numba.extending": None}
plain_import = builtins.__import__


def guarded_import(name, globals=None, locals=None, fromlist=(), level=0):
    is_ours = (globals or {}).get("__name__", "").startswith("sts_lib")
    if is_ours and name.partition(".")[0] == "numba":
        if name not in PUBLIC:
            raise ModuleNotFoundError(f"numba {numba.__version__} has no module {name}")
        for each in fromlist or ():
            if each.startswith("_") or each not in (PUBLIC[name] or [each]):
                raise ImportError(f"numba {numba.__version__} has no name {each}")
    return plain_import(name, globals, locals, fromlist, level)


builtins.__import__ = guarded_import
