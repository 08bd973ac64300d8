"""Tokens read from the front, as TeX reads them."""

from __future__ import annotations

from derive.latex.tokens import Kind, Token, Tokens

_END = Token(Kind.MARK, "", -1, -1)


class Stream:
    def __init__(self, tokens: Tokens) -> None:
        self._stack = list(reversed(tokens))
        self.last = _END

    def __bool__(self) -> bool:
        return bool(self._stack)

    @property
    def next(self) -> Token:
        return self._stack[-1] if self._stack else _END

    def pop(self) -> Token:
        self.last = self._stack.pop()
        return self.last

    def push(self, tokens: Tokens) -> None:
        self._stack.extend(reversed(tokens))

    def preview(self, count: int) -> Stream:
        return Stream(self._stack[: -count - 1 : -1])

    def rest(self) -> list[Token]:
        return [self.pop() for _ in range(len(self._stack))]

    def take(self, mark: str) -> bool:
        found = bool(self._stack) and self.next.kind is Kind.MARK and self.next.text == mark
        if found:
            self.pop()
        return found

    def until(self, closer: str) -> list[Token]:
        """Up to `closer` outside braces, which is dropped; or everything, if it never comes."""
        taken = []
        depth = 0
        nested = (("{", "["), ("}", "]")) if closer == "]" else (("{",), ("}",))
        while self._stack:
            token = self.pop()
            if depth <= 0 and token.text == closer:
                break
            depth += (token.text in nested[0]) - (token.text in nested[1])
            taken.append(token)
        return taken

    def argument(self) -> list[Token]:
        if self.take("{"):
            return self.until("}")
        return [self.pop()] if self._stack and self.next.text != "}" else []

    def option(self) -> list[Token] | None:
        return self.until("]") if self.take("[") else None
