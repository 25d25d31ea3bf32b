"""The CPU that machine code was made for, and which other CPUs can run it."""

from typing import NamedTuple, Self

from numba.core.registry import cpu_target


class Cpu(NamedTuple):
    """A compiler's target, as LLVM names it."""

    triple: str
    name: str
    features: str  # such as "+avx2,-avx512f"

    @classmethod
    def here(cls) -> Self:
        """This process's, which NUMBA_CPU_NAME and NUMBA_CPU_FEATURES can lower."""
        return cls(*cpu_target.target_context.codegen().magic_tuple())

    def runs_code_for(self, other: "Cpu") -> bool:
        """Whether this CPU has every feature that code compiled for `other` may use."""
        if self.triple != other.triple or not other._marked("+") <= self._marked("+"):
            return False
        if other == self or other.name == "generic":
            return True
        # A name implies features too, unless each is listed as on or off, as LLVM does on x86.
        if self.triple.startswith("x86_64"):
            return bool(self.features) and self._marked("+-") <= other._marked("+-")
        return other.name == self.name

    def _marked(self, signs: str) -> set[str]:
        return {each[1:] for each in self.features.split(",") if each and each[0] in signs}
