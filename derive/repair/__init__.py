"""From the engine's outcomes to verdicts: where a mistake is, what it is, and how to mend it."""

from derive.repair.chains import explain
from derive.repair.search import Repair, repairs

__all__ = ["Repair", "explain", "repairs"]
