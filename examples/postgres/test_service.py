"""Runs the service under gunicorn, on a PostgreSQL of its own. `cargo xtask postgres` runs this."""

import contextlib
import http.client
import importlib
import itertools
import json
import os
import random
import re
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psycopg
import pytest

HERE = Path(__file__).parent
LOOPBACK = "127.0.0.1"


def wait_until(holds):
    deadline = time.monotonic() + 120
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.fixture(scope="session")
def postgres():
    """Starts a server, and points libpq's variables at it and at nothing else."""
    programs = Path(os.environ["POSTGRES_PROGRAMS"])
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("PG")]:
            patch.delenv(name)
        with socket.create_server((LOOPBACK, 0)) as free:
            port = str(free.getsockname()[1])
        password = secrets.token_hex()
        patch.setenv("PGHOST", LOOPBACK)
        patch.setenv("PGPORT", port)
        patch.setenv("PGUSER", "test")
        patch.setenv("PGPASSWORD", password)
        patch.setenv("PGDATABASE", "postgres")
        patch.setenv("FILTER_FOLDER", f"{folder}/filters")
        Path(folder, "password").write_text(password)
        owner = {"cwd": folder}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            shutil.chown(folder, "nobody")
            owner["user"] = "nobody"
        init = "-D data -U test -A scram-sha-256 --pwfile password -E UTF8 --no-locale --no-sync"
        subprocess.run([programs / "initdb", *init.split()], check=True, **owner)
        flags = ["-D", "data", "-h", LOOPBACK, "-p", port, "-k", "", "-F"]
        with subprocess.Popen([programs / "postgres", *flags], **owner) as server:
            try:
                wait_until(lambda: subprocess.call([programs / "pg_isready", "-q"]) == 0)
                yield
            finally:
                server.send_signal(signal.SIGINT)


@pytest.fixture
def users(postgres):
    module = importlib.import_module("users")
    with module.connect() as db:
        db.execute("DROP TABLE IF EXISTS users")
    module.start()
    return module


class Service:
    def __init__(self):
        with socket.create_server((LOOPBACK, 0)) as listener:
            self.port = listener.getsockname()[1]
            bind = ["--bind", f"fd://{listener.fileno()}", "--no-control-socket"]
            self.master = subprocess.Popen(
                [sys.executable, "-m", "gunicorn", *bind],
                cwd=HERE,
                pass_fds=[listener.fileno()],
                start_new_session=True,
            )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        os.killpg(self.master.pid, signal.SIGKILL)
        self.master.wait()

    def ask(self, method, path):
        """The status and the body. A request whose worker is killed is made again."""
        for _ in range(20):
            link = http.client.HTTPConnection(LOOPBACK, self.port, timeout=120)
            with contextlib.closing(link), contextlib.suppress(OSError, http.client.HTTPException):
                link.request(method, path)
                reply = link.getresponse()
                body = reply.read()
                if body.endswith(b"\n"):
                    assert reply.status < 500
                    return reply.status, json.loads(body)
        pytest.fail("the service does not answer")

    def add(self, email):
        assert self.ask("PUT", f"/users/{email}")[0] in (201, 409)

    def has(self, email):
        return {200: True, 404: False}[self.ask("GET", f"/users/{email}")[0]]

    def metrics(self):
        return self.ask("GET", "/metrics")[1]


def start_rebuild():
    return subprocess.Popen([sys.executable, HERE / "users.py"])


def missed(users):
    """The stored addresses that the current filter would call unknown."""
    with users.connect() as db:
        stored = [email for (email,) in db.execute("SELECT email FROM users")]
    return [email for email in stored if email not in users.guard().filter]


def test_no_user_is_missed_while_workers_and_rebuilds_are_killed(users):
    stored, done = [], threading.Event()

    def sign_up(client):
        choose = random.Random(client).choice
        for number in itertools.takewhile(lambda _: not done.is_set(), itertools.count()):
            email = f"user{client}-{number}@example.org"
            service.add(email)
            stored.append(email)
            assert service.has(email) and service.has(choose(stored))

    def let_more_sign_up():
        goal = len(stored) + 40
        wait_until(lambda: len(stored) >= goal or any(client.done() for client in clients))

    with Service() as service, ThreadPoolExecutor() as pool:
        first, killed = service.metrics(), set()
        clients = [pool.submit(sign_up, client) for client in range(4)]
        try:
            for turn in range(8):
                let_more_sign_up()
                before = users._target(users.NEXT), users._target(users.CURRENT)
                with start_rebuild() as rebuild:
                    wait_until(
                        lambda old=before: (
                            {users._target(users.NEXT), users._target(users.CURRENT)} - {None, *old}
                        )
                    )
                    worker = service.metrics()["worker"]
                    os.kill(worker, signal.SIGKILL)
                    killed.add(worker)
                    if turn % 2 == 0:
                        rebuild.kill()
                assert rebuild.returncode == 0 or turn % 2 == 0
                let_more_sign_up()
                assert missed(users) == []
        finally:
            done.set()
        for client in clients:
            client.result()
        assert len(killed) == 8 and len(stored) >= 640
        assert service.metrics()["planned_keys"] > first["planned_keys"]
        assert len(list(users.FOLDER.glob("*.bloom"))) == 1


def test_a_row_that_commits_after_a_later_one_reaches_the_new_filter(users):
    with users.connect() as slow, users.connect() as quick:
        with slow.transaction():
            users.add(slow, "first@example.org")
            users.add(quick, "second@example.org")
            rebuild = start_rebuild()
            wait_until(users.NEXT.is_symlink)
            users.add(quick, "third@example.org")  # a rebuild holds up no writer
            with pytest.raises(subprocess.TimeoutExpired):
                rebuild.wait(0.5)
        assert rebuild.wait() == 0
        assert users.find(quick, "first@example.org") == 1
    assert missed(users) == []


def test_a_rebuild_that_is_killed_changes_no_answer(users):
    with users.connect() as db:
        users.add(db, "ada@example.org")
        with db.transaction():
            users.add(db, "bob@example.org")
            with start_rebuild() as rebuild:
                wait_until(users.NEXT.is_symlink)
                rebuild.kill()
        users.add(db, "cy@example.org")
    assert missed(users) == []
    users.rebuild()
    assert missed(users) == [] and not users.NEXT.is_symlink()


def test_a_restart_trusts_no_earlier_filter(users):
    with Service() as service:
        service.add("ada@example.org")
    with users.connect() as db:  # as restoring a backup does
        db.execute("ALTER TABLE users DISABLE TRIGGER filtered")
        db.execute("INSERT INTO users (email) VALUES ('restored@example.org')")
    with Service() as service:
        assert service.has("ada@example.org") and service.has("restored@example.org")
        service.add("zo%C3%AB@example.org")
        assert service.ask("GET", "/users/%FF")[0] == service.ask("PUT", "/users/%00")[0] == 400
    with users.connect() as db:
        assert users.find(db, "zoë@example.org")


def test_another_program_cannot_store_an_address_behind_the_filter(users):
    with users.connect() as db:
        users.add(db, "ada@example.org")
        for sql in "INSERT INTO users (email) VALUES ('bob')", "UPDATE users SET email = 'bob'":
            with pytest.raises(psycopg.errors.RaiseException):
                db.execute(sql)


def test_the_counts_show_the_lookups_that_were_saved(users):
    with users.connect() as db:
        for number in range(1000):
            users.add(db, f"user{number}@example.org")
        found = [users.find(db, f"user{number}@example.org") for number in range(900, 6000)]
    counts = users.guard().counts
    assert counts.found == sum(map(bool, found)) == 100
    assert counts.skipped + counts.false_positives == 5000 and counts.false_positives < 100


def test_the_guide_quotes_the_example():
    guide = (HERE / "../../docs/guides/database.md").read_text()
    blocks = re.findall(r"```python\n(.*?)```", guide, re.DOTALL)
    assert blocks and all(block in (HERE / "users.py").read_text() for block in blocks)
