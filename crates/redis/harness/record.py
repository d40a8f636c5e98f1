"""Asks a server the commands of a `replies-*.tsv` fixture, and prints the fixture it gives.

To record RedisBloom anew, start it with an empty database, and run in `crates/redis`:

    python3 -m harness.record SOCKET 3 tests/fixtures/replies-resp3.tsv
"""

import argparse
from contextlib import closing
from pathlib import Path

from harness.wire import Wire


def replay(socket: Path, protocol: int, fixture: Path) -> list[str]:
    """The fixture's lines, with this server's replies. Comments stay as they are."""
    lines = []
    with closing(Wire(socket, protocol)) as wire:
        for line in fixture.read_text().splitlines():
            if not line.startswith("#"):
                command = line.partition("\t")[0]
                reply = wire.ask(command.split()).decode("latin-1").encode("unicode_escape")
                line = f"{command}\t{reply.decode()}"
            lines.append(line)
    return lines


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("socket", type=Path)
    parser.add_argument("protocol", type=int, choices=[2, 3])
    parser.add_argument("fixture", type=Path)
    print(*replay(**vars(parser.parse_args())), sep="\n")
