"""What a type checker makes of a user's script."""

import re
import subprocess
import sys

from tests.support import ROOT

SCRIPT = ROOT / "tests/typed_script.py"


def test_mypy_accepts_a_users_script_but_for_its_marked_mistakes():
    command = [sys.executable, "-m", "mypy", str(SCRIPT)]
    printed = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout
    found = set(re.findall(r"^\S+?:(\d+): error: .*\[([\w-]+)\]$", printed, re.MULTILINE))
    lines = enumerate(SCRIPT.read_text("utf-8").splitlines(), 1)
    marked = {
        (str(number), line.split("# error: ")[1]) for number, line in lines if "# error: " in line
    }
    assert found == marked, printed
