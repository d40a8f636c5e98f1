from contextlib import ExitStack

import pytest

from harness.server import PROGRAMS, Server


@pytest.fixture(params=PROGRAMS, ids=lambda program: program.parents[1].name)
def program(request):
    return request.param


@pytest.fixture
def start(program):
    """Starts servers. The test fails if one of them is no longer running at its end."""
    with ExitStack() as servers:
        yield lambda **settings: servers.enter_context(Server(program, **settings))


@pytest.fixture
def server(start):
    return start()


@pytest.fixture
def client(server):
    return server.client
