"""The CPU that machine code was made for, and which other CPUs can run it."""

import contextlib
from typing import NamedTuple, Self

from llvmlite import binding
from numba import config


class Cpu(NamedTuple):
    """This is a compiler's target, as LLVM names it."""

    triple: str
    name: str
    features: str  # such as "+avx2,-avx512f"

    @classmethod
    def here(cls) -> Self:
        """Describe this process's CPU, which NUMBA_CPU_NAME and NUMBA_CPU_FEATURES can lower."""
        features = config.CPU_FEATURES
        if features is None:
            with contextlib.suppress(RuntimeError):  # LLVM cannot list them on every system.
                features = binding.get_host_cpu_features().flatten()
        name = config.CPU_NAME or binding.get_host_cpu_name()
        return cls(binding.get_process_triple(), name, features or "")

    def runs_code_for(self, other: "Cpu") -> bool:
        """Tell whether this CPU has every feature that code compiled for `other` may use."""
        if self.triple != other.triple or not other._marked("+") <= self._marked("+"):
            return False
        if other == self or other.name == "generic":
            return True
        # A name implies features too, unless each is listed as on or off, as LLVM does on x86.
        if self.triple.startswith("x86_64"):
            return bool(self.features) and self._marked("+-") <= other._marked("+-")
        return other.name == self.name

    def _marked(self, signs: str) -> set[str]:
        return {each[1:] for each in self.features.split(",") if each.startswith(tuple(signs))}
