"""The decisions that one pass over an operand takes where its notation is ambiguous."""

from collections import Counter

Question = tuple[str, str]  # the kind of ambiguity, and the name or occurrence that it is about
Answers = tuple[tuple[Question, int], ...]  # those that differ from the usual


class Choices:
    def __init__(self, answers: Answers = ()) -> None:
        self._answers = dict(answers)
        self._seen: Counter[str] = Counter()
        self.asked: dict[Question, int] = {}  # and how many answers each has
        self.notes: list[str] = []

    def note(self, note: str) -> None:
        if note not in self.notes:
            self.notes.append(note)

    def pick(self, kind: str, *unusual: str, about: str = "") -> int:
        """0 for the usual reading, or which of the others, each given by its note.

        Questions `about` the same name get one answer; any other is a question of its own.
        """
        if not unusual:
            return 0
        if not about:
            self._seen[kind] += 1
        question = kind, about or str(self._seen[kind])
        self.asked[question] = len(unusual) + 1
        answer = min(self._answers.get(question, 0), len(unusual))
        if answer:
            self.note(unusual[answer - 1])
        return answer

    def either(self, kind: str, usual: bool, yes: str, no: str, about: str = "") -> bool:
        """A question with two answers, of which the caller knows the likelier."""
        return usual != bool(self.pick(kind, no if usual else yes, about=about))

    def extent(self, kind: str, usual: int, *others: tuple[int, str]) -> int:
        """Where an operator's reach ends: the usual place, or another one with its note."""
        notes = {end: note for end, note in reversed(others) if end != usual}
        ends = [end for end in dict(others) if end in notes]
        return [usual, *ends][self.pick(kind, *(notes[end] for end in ends))]
