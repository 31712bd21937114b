import json
from itertools import repeat
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

from hsgcheck.cli import main
from hsgcheck.runtime import compiling

# So that small test cases reach the compiled kernels.
compiling._tiny_calls = repeat(compiling.TINY_CALLS)

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


class Finished(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Run a command in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Finished(stop.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def claims_file(tmp_path):
    def write(text):
        path = Path(tmp_path, "mine.py")
        path.write_text(f"from fractions import Fraction\nfrom hsgcheck import *\n{text}", "utf-8")
        return path

    return write
