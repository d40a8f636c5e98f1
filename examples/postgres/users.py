"""Users in PostgreSQL, behind a filter that all of the service's processes share.

`python users.py` builds a new filter for twice the present rows, while the service runs.
docs/guides/database.md explains why no stored user is ever missed.
"""

import fcntl
import functools
import os
import time
import uuid
from pathlib import Path

import bloomwire
import psycopg
from psycopg.rows import TupleRow

RATE = 0.01
LEAST_KEYS = 1000

# Each filter has a file name that is never used again. Two symbolic links say which filter
# answers lookups, and which one a rebuild is filling.
FOLDER = Path(os.environ["FILTER_FOLDER"])
CURRENT = FOLDER / "current"
NEXT = FOLDER / "next"

# The trigger refuses an address from any program that would not tell the filter of it.
SCHEMA = """
CREATE TABLE IF NOT EXISTS users (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    email text NOT NULL UNIQUE
);
CREATE OR REPLACE FUNCTION refuse_unfiltered() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE 'store addresses with users.add, which puts them in the filter';
END $$;
CREATE OR REPLACE TRIGGER filtered BEFORE INSERT OR UPDATE OF email ON users FOR EACH STATEMENT
    WHEN (current_setting('users.filtered', true) IS DISTINCT FROM 'on')
    EXECUTE FUNCTION refuse_unfiltered();
"""

Connection = psycopg.Connection[TupleRow]


def connect() -> Connection:
    """Connects to the database that libpq's variables, such as PGHOST, name."""
    return psycopg.connect(autocommit=True)


@functools.lru_cache(maxsize=2)
def _open(name: Path) -> bloomwire.Guard:
    return bloomwire.Guard(bloomwire.shared(FOLDER / name))


def _target(link: Path) -> Path | None:
    try:
        return link.readlink()
    except FileNotFoundError:
        return None


def guard() -> bloomwire.Guard | None:
    """The filter that answers lookups now, with this process's counts for it, if there is one."""
    name = _target(CURRENT)
    try:
        return _open(name) if name else None
    except FileNotFoundError:  # a rebuild has just deleted it
        return None


def add(db: Connection, email: str) -> bool:
    """Stores a user, and says whether the address was free."""
    with db.transaction():
        db.execute("SET LOCAL users.filtered = on")
        row = db.execute("INSERT INTO users (email) VALUES (%s) ON CONFLICT DO NOTHING", [email])
        for link in NEXT, CURRENT:  # in this order, since a rebuild renames NEXT to CURRENT
            if row.rowcount and (name := _target(link)):
                _open(name).filter.add(email)
    return row.rowcount == 1


def find(db: Connection, email: str) -> int | None:
    """The user's id, or None if there is no such user."""

    def select(email: str) -> int | None:
        row = db.execute("SELECT id FROM users WHERE email = %s", [email]).fetchone()
        return row[0] if row else None

    filtered = guard()
    return filtered.get(email, select) if filtered else select(email)


def _wait_for_writers(db: Connection) -> None:
    """Waits until each transaction that has written anything so far has ended. None is held up."""
    [(now,)] = db.execute("SELECT pg_current_xact_id()::text")
    oldest_is_earlier = "SELECT WHERE pg_snapshot_xmin(pg_current_snapshot()) < %s::xid8"
    while db.execute(oldest_is_earlier, [now]).rowcount:
        time.sleep(0.02)


def rebuild(*, drop_first: bool = False) -> None:
    """Fills a new filter from the table, and then makes it the current one."""
    with open(FOLDER / "lock", "w") as lock, connect() as db:
        fcntl.flock(lock, fcntl.LOCK_EX)  # one rebuild at a time
        if drop_first:
            CURRENT.unlink(missing_ok=True)
        NEXT.unlink(missing_ok=True)  # a rebuild that was killed leaves it behind
        [(rows,)] = db.execute("SELECT count(*) FROM users")
        path = FOLDER / f"{uuid.uuid4()}.bloom"
        with bloomwire.shared(path, max(2 * rows, LEAST_KEYS), RATE) as new:
            NEXT.symlink_to(path.name)
            _wait_for_writers(db)
            with db.cursor().copy("COPY users (email) TO STDOUT") as table:
                new.update(email for (email,) in table.rows())
            NEXT.replace(CURRENT)
        _wait_for_writers(db)  # some may be about to open an older file
        for old in set(FOLDER.glob("*.bloom")) - {path}:
            old.unlink()


def start() -> None:
    """Prepares the table and a filter. An earlier filter may be of other data, so it is dropped."""
    FOLDER.mkdir(mode=0o700, parents=True, exist_ok=True)
    with connect() as db:
        db.execute(SCHEMA)
    rebuild(drop_first=True)


if __name__ == "__main__":
    rebuild()
