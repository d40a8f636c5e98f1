"""The web service: `PUT /users/EMAIL`, `GET /users/EMAIL` and `GET /metrics`."""

import dataclasses
import json
import os
import threading
from http import HTTPStatus
from wsgiref.types import StartResponse, WSGIEnvironment

import users

_thread = threading.local()


def _database() -> users.Connection:
    db: users.Connection | None = getattr(_thread, "db", None)
    if db is None or db.closed:
        db = _thread.db = users.connect()
    return db


def _metrics() -> dict[str, float]:
    guard = users.guard()
    if guard is None:
        return {"worker": os.getpid()}
    return {
        "worker": os.getpid(),
        **dataclasses.asdict(guard.counts),
        "planned_keys": guard.filter.geometry.capacity,
        "estimated_rate": guard.filter.estimated_rate(),
        "overfull": guard.filter.is_overfull(),
    }


def _answer(method: str, raw_path: str) -> tuple[HTTPStatus, object]:
    try:
        path = raw_path.encode("latin-1").decode()  # WSGI gives the bytes as Latin-1
    except UnicodeDecodeError:
        return HTTPStatus.BAD_REQUEST, "the path is not UTF-8"
    if (method, path) == ("GET", "/metrics"):
        return HTTPStatus.OK, _metrics()
    email = path.removeprefix("/users/")
    if email in (path, "") or "\0" in email or method not in ("GET", "PUT"):
        return HTTPStatus.BAD_REQUEST, "expected GET or PUT /users/EMAIL, or GET /metrics"
    if method == "PUT":
        is_new = users.add(_database(), email)
        return (HTTPStatus.CREATED, "added") if is_new else (HTTPStatus.CONFLICT, "taken")
    found = users.find(_database(), email)
    return (HTTPStatus.NOT_FOUND, "unknown") if found is None else (HTTPStatus.OK, {"id": found})


def app(request: WSGIEnvironment, respond: StartResponse) -> list[bytes]:
    status, body = _answer(request["REQUEST_METHOD"], request["PATH_INFO"])
    respond(f"{status.value} {status.phrase}", [("Content-Type", "application/json")])
    return [json.dumps(body).encode() + b"\n"]
