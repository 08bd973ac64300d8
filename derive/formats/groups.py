"""The groups of a LaTeX file, at whose end the definitions made within them lapse."""

from dataclasses import dataclass, field

_MAX_LEFT_OPEN = 8


@dataclass
class Groups:
    # Each is known by what closes it: an environment's name, or the place after its brace.
    open: list[str | int] = field(default_factory=list)
    defining: list[int] = field(default_factory=list)  # the depths of those with a definition
    untaken: set[int] = field(default_factory=set)  # where branches start that TeX skips
    after_definition: int = 0  # where the last one ended

    def defines_first(self, end: int) -> bool:
        """Note a definition; whether it is the first in a group."""
        self.after_definition = end
        is_first = len(self.open) > (self.defining[-1] if self.defining else 0)
        self.defining += [len(self.open)] * is_first
        return is_first

    def close(self, closer: str | int) -> int:
        """Close a group, with any left open within it; how many of them had definitions."""
        if closer not in self.open[-_MAX_LEFT_OPEN:]:
            return 0
        while self.open.pop() != closer:
            pass
        count = len(self.defining)
        while self.defining and self.defining[-1] > len(self.open):
            self.defining.pop()
        return count - len(self.defining)
