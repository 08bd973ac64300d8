"""From the engine's outcomes to verdicts: where a mistake is, what it is, and how to mend it."""

from derive.diagnosis.chains import explain
from derive.diagnosis.search import Repair, repairs
from derive.diagnosis.verdict import judge

__all__ = ["Repair", "explain", "judge", "repairs"]
