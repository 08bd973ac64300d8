"""From a step that fails to its mistake: where it is, what it is, and how to mend it.

`search` finds the edits that make a step hold. `suggestions` keeps the one that its author would
have typed, in one of the `forms` that authors use, and `text` writes it into their file. `chain`
counts each mistake once and carries its repair on, and `safety` says what `--fix` may do unseen.
"""

from derive.repair.chain import explain
from derive.repair.search import Repair, repairs

__all__ = ["Repair", "explain", "repairs"]
