"""What the editor says, and what it is told."""

import asyncio
import io
import os
from collections.abc import Callable, Coroutine
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

from lsprotocol import types as lsp
from lsprotocol.converters import get_converter
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path
from pygls.workspace import TextDocument

from derive.cli.server import answers, fixes
from derive.cli.server.buffers import Buffer, Json, Part, Point, Region, difference
from derive.cli.server.checking import Checked
from derive.cli.server.queue import Queue
from derive.formats.formats import format_of

T = TypeVar("T")

SUMMARY = "derive/summary"
_TYPING_SECONDS = 0.3  # a keystroke waits this long for the next
_POLL_SECONDS = 1.0  # not every editor can watch files
_FORMAT_BY_LANGUAGE = {
    **dict.fromkeys(("markdown", "quarto", "rmd", "mdx"), "markdown"),
    **dict.fromkeys(("latex", "tex", "plaintex"), "latex"),
    **dict.fromkeys(("rst", "restructuredtext"), "rst"),
    **dict.fromkeys(("text", "plaintext"), "text"),
    "html": "html",
}
_typed = get_converter().structure

# pygls ends a line at a form feed or U+2028 too, and would then misplace every later edit.
TextDocument.lines = property(  # type: ignore[method-assign, assignment]
    lambda document: io.StringIO(document.source, newline="").readlines()
)


class Server(LanguageServer):
    def __init__(self) -> None:
        notebooks = lsp.NotebookDocumentFilterWithNotebook(notebook="jupyter-notebook")
        sync = lsp.NotebookDocumentSyncOptions(notebook_selector=[notebooks])
        super().__init__("derive", version("derive-check"), notebook_document_sync=sync)
        self.queue = Queue()
        self._tasks: set[asyncio.Task[None]] = set()
        self._told_of_baseline: set[str] = set()

    def start(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)  # the loop itself would not keep it alive
        task.add_done_callback(self._tasks.discard)

    def refresh(self, uri: str, buffer: Buffer | None) -> None:
        """`buffer` is None for one that is closed, or is no document."""
        before = self.queue.buffers.get(uri)
        self.queue.update(uri, buffer)
        kept = {part.uri for part in buffer.parts} if buffer else set()
        for part in before.parts if before else ():
            if part.uri not in kept:
                self._publish(part._replace(version=None), [])
        if buffer:
            is_typing = before is not None and _is_keystroke(before.text, buffer.text)
            self.start(self._diagnose(buffer, _TYPING_SECONDS * is_typing))

    def file(self, uri: str) -> Buffer | None:
        """A Python file is no document, whatever the editor calls it: to check one is to run it."""
        document, path = self.workspace.get_text_document(uri), _path(uri)
        by_language = _FORMAT_BY_LANGUAGE.get(document.language_id or "", "")
        format = format_of(Path(path), by_language and "markdown") if path else by_language
        parts = (Part(uri, document.version, document.source),)
        return Buffer(uri, path, format, parts, False, self._encoding) if format else None

    def notebook(self, uri: str) -> Buffer | None:
        notebook = self.workspace.get_notebook_document(notebook_uri=uri)
        parts = []
        for cell in notebook.cells if notebook else ():
            text = self.workspace.get_text_document(cell.document)
            is_code = cell.kind == lsp.NotebookCellKind.Code
            parts.append(Part(cell.document, text.version, text.source, is_code))
        return Buffer(uri, _path(uri), "notebook", tuple(parts), True, self._encoding)

    async def ask(
        self, question: Callable[[Region, Checked], T], uri: str, at: lsp.Range
    ) -> T | None:
        region = Region(uri, *(Point(end.line, end.character) for end in (at.start, at.end)))
        for buffer in self.queue.buffers.values():
            if any(part.uri == uri for part in buffer.parts):
                return await self.queue.ask(buffer, partial(question, region))
        return None

    async def follow_files(self) -> None:
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            if len(self._tasks) > 1:  # a check is under way
                continue
            if outdated := await self.queue.outdated():
                buffers = (self.queue.buffers.get(uri) for uri in outdated)
                await asyncio.gather(*(self._diagnose(buffer) for buffer in buffers if buffer))
                if self.can("workspace.inlay_hint.refresh_support"):
                    self.workspace_inlay_hint_refresh(None)

    def can(self, capability: str) -> Any:
        found: Any = self.client_capabilities
        for name in capability.split("."):
            found = getattr(found, name, None)
        return found

    @property
    def _encoding(self) -> str:
        return lsp.PositionEncodingKind(self.workspace.position_encoding).value

    async def _diagnose(self, buffer: Buffer, delay: float = 0) -> None:
        await asyncio.sleep(delay)
        found = await self.queue.ask(buffer, answers.overview)
        if found is None:
            return
        for part in buffer.parts:
            self._publish(part, found.diagnostics[part.uri])
        if SUMMARY in (self.can("experimental") or ()):
            told = {"uri": buffer.uri, "summary": found.summary, "counts": found.counts}
            self.protocol.notify(SUMMARY, told)
        elif "held" in found.counts and buffer.uri not in self._told_of_baseline:
            self._told_of_baseline.add(buffer.uri)
            message = f"{os.path.basename(buffer.name)}: {found.summary}"
            self.window_show_message(lsp.ShowMessageParams(lsp.MessageType.Info, message))

    def _publish(self, part: Part, diagnostics: list[Json]) -> None:
        typed = [_typed(diagnostic, lsp.Diagnostic) for diagnostic in diagnostics]
        told = lsp.PublishDiagnosticsParams(part.uri, typed, part.version)
        self.text_document_publish_diagnostics(told)

    def as_action(self, action: Json) -> lsp.CodeAction:
        """With versions where the editor takes them, so that no fix lands on newer text."""
        changes = action.pop("changes").items()
        edit: Json = {"changes": {part.uri: edits for part, edits in changes}}
        if self.can("workspace.workspace_edit.document_changes"):
            named = (({"uri": part.uri, "version": part.version}, edits) for part, edits in changes)
            edit = {
                "documentChanges": [{"textDocument": at, "edits": edits} for at, edits in named]
            }
        return _typed({**action, "kind": "quickfix", "edit": edit}, lsp.CodeAction)


def _path(uri: str) -> str | None:
    return to_fs_path(uri) if uri.startswith("file:") else None


def _is_keystroke(old: str, new: str) -> bool:
    return len(new) == len(old) + 1 and len(difference(old, new)[1]) == 1


def serve() -> None:
    server = Server()
    on = server.feature

    @on(lsp.INITIALIZED)
    def initialized(params: lsp.InitializedParams) -> None:
        server.start(server.follow_files())

    @on(lsp.TEXT_DOCUMENT_DID_OPEN)
    @on(lsp.TEXT_DOCUMENT_DID_CHANGE)
    def changed(params: Any) -> None:
        server.refresh(params.text_document.uri, server.file(params.text_document.uri))

    @on(lsp.TEXT_DOCUMENT_DID_CLOSE)
    def closed(params: lsp.DidCloseTextDocumentParams) -> None:
        server.refresh(params.text_document.uri, None)

    @on(lsp.NOTEBOOK_DOCUMENT_DID_OPEN)
    @on(lsp.NOTEBOOK_DOCUMENT_DID_CHANGE)
    def notebook_changed(params: Any) -> None:
        server.refresh(params.notebook_document.uri, server.notebook(params.notebook_document.uri))

    @on(lsp.NOTEBOOK_DOCUMENT_DID_CLOSE)
    def notebook_closed(params: lsp.DidCloseNotebookDocumentParams) -> None:
        server.refresh(params.notebook_document.uri, None)

    @on(lsp.TEXT_DOCUMENT_HOVER)
    async def hover(params: lsp.HoverParams) -> lsp.Hover | None:
        at = lsp.Range(params.position, params.position)
        found = await server.ask(answers.hover, params.text_document.uri, at)
        return _typed(found, lsp.Hover) if found else None

    @on(lsp.TEXT_DOCUMENT_INLAY_HINT)
    async def hints(params: lsp.InlayHintParams) -> list[lsp.InlayHint]:
        found = await server.ask(answers.hints, params.text_document.uri, params.range)
        return [_typed(hint, lsp.InlayHint) for hint in found or ()]

    @on(lsp.TEXT_DOCUMENT_CODE_ACTION, lsp.CodeActionOptions([lsp.CodeActionKind.QuickFix]))
    async def actions(params: lsp.CodeActionParams) -> list[lsp.CodeAction]:
        found = await server.ask(fixes.actions, params.text_document.uri, params.range)
        return [server.as_action(action) for action in found or ()]

    try:
        server.start_io()
    finally:
        server.queue.close()
