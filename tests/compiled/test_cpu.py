import pytest

from sts_lib.compiled.cpu import Cpu

X86, ARM = "x86_64-unknown-linux-gnu", "aarch64-unknown-linux-gnu"
HASWELL = Cpu(X86, "haswell", "+avx2,-avx512f,-sse4a")
SKYLAKE = Cpu(X86, "skylake-avx512", "+avx2,+avx512f,-sse4a")
ZEN = Cpu(X86, "znver3", "+avx2,-avx512f,+sse4a")
GENERIC = Cpu(X86, "generic", "")
GRAVITON = Cpu(ARM, "neoverse-v1", "+crc,+neon")


@pytest.mark.parametrize(
    ("host", "target", "runs"),
    [
        (HASWELL, HASWELL, True),
        (SKYLAKE, HASWELL, True),
        (ZEN, HASWELL, True),
        (HASWELL, SKYLAKE, False),
        (SKYLAKE, ZEN, False),
        (SKYLAKE._replace(features=HASWELL.features), SKYLAKE, False),
        (HASWELL, GENERIC, True),
        (GENERIC, HASWELL, False),
        (HASWELL, SKYLAKE._replace(features=""), False),
        (GENERIC, SKYLAKE._replace(features=""), False),
        (GRAVITON, GENERIC, False),
        (GRAVITON, GRAVITON._replace(features="+neon"), True),
        (GRAVITON._replace(name="neoverse-n1"), GRAVITON, False),
    ],
)
def test_a_cpu_runs_code_whose_every_feature_it_has(host, target, runs):
    assert host.runs_code_for(target) == runs
