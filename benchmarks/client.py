"""As much of an editor as it takes to time and test `derive server`."""

import json
import subprocess
import sys
from itertools import count
from pathlib import Path
from queue import Queue
from threading import Thread
from typing import Any

PATIENCE_SECONDS = 180
DIAGNOSTICS = "textDocument/publishDiagnostics"


class Client:
    def __init__(self, **capabilities: Any) -> None:
        command = [sys.executable, "-m", "derive", "server"]
        self.server = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.heard: list[dict] = []
        self._inbox: Queue[dict] = Queue()
        self._numbers = count(1)
        Thread(target=self._listen, daemon=True).start()
        self.request("initialize", processId=None, rootUri=None, capabilities=capabilities)
        self.notify("initialized")

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self.server.stdin.close()
        self.server.wait(PATIENCE_SECONDS)

    def notify(self, method: str, **params: Any) -> None:
        self._send({"method": method, "params": params})

    def request(self, method: str, **params: Any) -> Any:
        number = next(self._numbers)
        self._send({"id": number, "method": method, "params": params})
        reply = self.until(lambda message: message.get("id") == number and "method" not in message)
        assert "error" not in reply, reply
        return reply["result"]

    def until(self, is_awaited) -> dict:
        while True:
            self.heard.append(message := self._inbox.get(timeout=PATIENCE_SECONDS))
            assert message, "the server has ended"
            if is_awaited(message):
                return message

    def diagnostics(self, uri: str, version: int | None = None) -> list[dict]:
        """The next that are published for the document, or those for that version of it."""

        def is_awaited(message: dict) -> bool:
            told = message["params"] if message.get("method") == DIAGNOSTICS else {}
            return told.get("uri") == uri and version in (None, told.get("version"))

        return self.until(is_awaited)["params"]["diagnostics"]

    def open(self, uri: str, text: str, language: str = "markdown") -> int:
        document = {"uri": uri, "languageId": language, "version": next(self._numbers)}
        self.notify("textDocument/didOpen", textDocument={**document, "text": text})
        return document["version"]

    def change(self, uri: str, text: str, **range: Any) -> int:
        document = {"uri": uri, "version": next(self._numbers)}
        changes = [{"text": text, "range": range} if range else {"text": text}]
        self.notify("textDocument/didChange", textDocument=document, contentChanges=changes)
        return document["version"]

    def _send(self, message: dict) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self.server.stdin.flush()

    def _listen(self) -> None:
        while header := self.server.stdout.readline():
            if header.startswith(b"Content-Length"):
                length = int(header.partition(b":")[2])
            elif header == b"\r\n":
                self._inbox.put(json.loads(self.server.stdout.read(length)))
        self._inbox.put({})


def uri_of(path: str | Path) -> str:
    return Path(path).resolve().as_uri()
