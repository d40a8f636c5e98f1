"""A connection that keeps the exact bytes of replies, which a real client would interpret."""

import socket
from collections.abc import Iterable
from pathlib import Path


def encode(words: Iterable[str]) -> bytes:
    parts = [b"$%d\r\n%s\r\n" % (len(word), word) for word in map(str.encode, words)]
    return b"*%d\r\n%s" % (len(parts), b"".join(parts))


class Wire:
    def __init__(self, path: Path, protocol: int = 2) -> None:
        self._socket = socket.socket(socket.AF_UNIX)
        self._socket.settimeout(60)
        self._socket.connect(str(path))
        self._replies = self._socket.makefile("rb")
        self.ask(["HELLO", str(protocol)])

    def ask(self, words: Iterable[str]) -> bytes:
        self._socket.sendall(encode(words))
        return self._reply()

    def exchange(self, requests: bytes, reply_length: int) -> bytes:
        """Sends encoded commands whose replies have a known total length."""
        self._socket.sendall(requests)
        return self._replies.read(reply_length)

    def _reply(self) -> bytes:
        line = self._replies.readline()
        kind = line[:1]
        if kind == b"$" and (length := int(line[1:])) >= 0:
            return line + self._replies.read(length + 2)
        if kind in (b"*", b"%"):
            count = int(line[1:]) * (2 if kind == b"%" else 1)
            return line + b"".join(self._reply() for _ in range(count))
        return line

    def close(self) -> None:
        self._replies.close()
        self._socket.close()
