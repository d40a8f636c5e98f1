"""A private server on a Unix socket. `cargo xtask redis` sets the variables read here."""

import os
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Self

from redis import Redis, exceptions
from redis.backoff import NoBackoff
from redis.retry import Retry

PROGRAMS = [Path(path) for path in os.environ["BLOOMWIRE_SERVERS"].split(os.pathsep)]
MODULE = Path(os.environ["BLOOMWIRE_MODULE"])

PATIENCE_SECONDS = 60


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError("the server did not reach the expected state")
        time.sleep(0.005)


def free_port() -> int:
    """For a server that must also listen on loopback: a primary, or one of a cluster."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def setting_prefix(client: Redis) -> str:
    """Only Redis 8 and later let a module's settings go without its name."""
    return "" if client.config_get("bf-error-rate") else "bloomwire."


class Server:
    """Runs from its creation to the end of its `with`. Settings spell `-` as `_`."""

    def __init__(self, program: Path, **settings: object) -> None:
        self._temporary = tempfile.TemporaryDirectory(prefix="bloomwire-")
        self.folder = Path(self._temporary.name)
        self.socket = self.folder / "socket"
        self._log = self.folder / "log"
        defaults = {
            "port": 0,
            "unixsocket": self.socket,
            "dir": self.folder,
            "logfile": self._log,
            "save": "",
            "enable_debug_command": "yes",
            "loadmodule": MODULE,
        }
        self._command = [str(program)]
        for name, value in (defaults | settings).items():
            self._command += [f"--{name.replace('_', '-')}", str(value)]
        self.client = self.connect()
        self.start()

    def connect(self, protocol: int = 2, username: str | None = None) -> Redis:
        """A new client. It never retries, which would hide a crash."""
        return Redis(
            unix_socket_path=str(self.socket),
            protocol=protocol,
            username=username,
            password=username,
            socket_timeout=PATIENCE_SECONDS,
            retry=Retry(NoBackoff(), 0),
        )

    def start(self) -> None:
        self._process = subprocess.Popen(self._command, cwd=self.folder)
        try:
            wait_until(self._is_ready)
        except BaseException:
            self.kill()
            raise

    def _is_ready(self) -> bool:
        self.require_alive()
        try:
            return bool(self.client.ping())
        except exceptions.ConnectionError:
            return False

    def require_alive(self) -> None:
        if self._process.poll() is not None:
            raise ChildProcessError(f"the server ended:\n{self.log()}")

    def log(self) -> str:
        return self._log.read_text(errors="replace")

    def kill(self) -> None:
        """Ends the server as `kill -9` does, with no chance to save."""
        self._process.kill()
        self._process.wait()
        self.client.connection_pool.disconnect()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        try:
            self.require_alive()
        finally:
            self.kill()
            self._temporary.cleanup()
