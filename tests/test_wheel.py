"""What users get from a wheel, outside the checkout."""

import os
import shutil
import subprocess
import sys
import zipfile

from hatchling.builders.wheel import WheelBuilder

from tests.support import ROOT


def test_the_wheel_alone_writes_a_report_and_tests_the_example_project(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    zipfile.ZipFile(wheel).extractall(tmp_path / "site")
    assert (tmp_path / "site/hsgcheck/py.typed").exists()
    project = shutil.copytree(ROOT / "examples/project", tmp_path / "project")

    def python(*arguments):
        environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
        command = [sys.executable, *arguments]
        return subprocess.check_output(command, cwd=project, env=environment, text=True)

    code = "import hsgcheck as h; h.verify('hsg.delta-direction', out='out'); print(h.__file__)"
    assert python("-c", code).startswith(str(tmp_path))
    assert "gives a larger bonus" in (project / "out/report.html").read_text("utf-8")
    printed = python("-m", "pytest", "-v")
    assert "test_softmax[learns-best-label] PASSED" in printed
    assert "6 passed, 1 skipped" in printed
