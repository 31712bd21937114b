import os
import subprocess
import sys
import zipfile

from hatchling.builders.wheel import WheelBuilder

from tests.support import ROOT


def test_the_wheel_alone_writes_a_report_with_its_proofs(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    zipfile.ZipFile(wheel).extractall(tmp_path / "site")
    code = "import hsgcheck as h; h.verify('hsg.delta-direction', out='out'); print(h.__file__)"
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, env=environment)
    assert printed.decode().startswith(str(tmp_path))
    assert "gives a larger bonus" in (tmp_path / "out/report.html").read_text("utf-8")
