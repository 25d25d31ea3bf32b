import pytest

import sts_lib
from sts_lib.compiled.cache import kernels_in_use
from sts_lib.spark import shipping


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
