from types import SimpleNamespace

import pytest

import sts_lib
from sts_lib.compiled.cache import kernels_in_use
from sts_lib.spark import packing, shipping


@pytest.mark.parametrize("as_file", [False, True])
def test_a_worker_gets_the_drivers_kernels(spark, monkeypatch, as_file):
    def adopted(_):
        from sts_lib.compiled import cache

        shipping._adopted.clear()
        cache._adopted.clear()
        shipment.open()
        return list(cache._adopted)

    monkeypatch.setattr(shipping, "_sent", {})
    if as_file:
        monkeypatch.setattr(shipping, "MAX_BROADCAST_BYTES", 0)
    held = [sts_lib.load("softalign-1"), as_file]
    shipment = shipping.ship(spark, held)
    (keys,) = spark.sparkContext.parallelize([0], 1).map(adopted).collect()
    assert set(keys) == set(kernels_in_use().code)
    assert any(key.startswith("_link_similar") for key in keys)
    assert shipping.ship(spark, held) == shipment


def test_packing_follows_the_extras_that_a_requirement_names(monkeypatch):
    def distribution(name, *requires):
        return SimpleNamespace(name=name, requires=requires, files=[name], locate_file=str)

    installed = [
        distribution("torch", "toolkit[blas, fft]==1; os_name == 'posix'"),
        distribution("toolkit", "blas; extra == 'blas'", "solver; extra == 'solver'"),
        *map(distribution, ("blas", "solver", "numpy")),
    ]
    monkeypatch.setattr(packing.metadata, "distributions", lambda: installed)
    left_out = packing._files_of_other_distributions
    assert left_out(["spark"]) == {"torch", "toolkit", "blas", "solver"}
    assert left_out(["spark", "transformers"]) == {"solver"}
