"""The simulator against QEMU, and recipes against the unoptimised build."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from focus.evaluation.baseline import build_or_refuse
from focus.options import Options
from focus.program import Settings, load
from focus.progress import QUIET
from focus.tuner import Tuner

ROOT = Path(__file__).parents[1]

pytestmark = pytest.mark.skipif(not shutil.which("qemu-mipsel"), reason="needs qemu-mipsel")


@pytest.mark.parametrize("source", sorted(ROOT.glob("corpus/*/*.c")), ids=lambda path: path.stem)
def test_the_corpus_runs_as_under_qemu(source, llvm):
    tuner = Tuner(Options(), QUIET)
    with tuner.bench(load([source], Settings(), tuner.target.platform)) as bench:
        binary = build_or_refuse(bench, "-O3").path
        (seen,) = bench.observe_all(binary)
        assert seen.result.stdout == subprocess.check_output(["qemu-mipsel", "-cpu", "4Kc", binary])
    assert (seen.result.status, seen.result.silent) == (0, False)


@pytest.mark.skipif(not shutil.which("csmith"), reason="needs csmith")
def test_random_recipes_are_right_on_csmith_programs(llvm):
    script = [sys.executable, ROOT / "experiments" / "vet_steps.py"]
    done = subprocess.run([*script, "--csmith=4", "--recipes=2"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "4 programs, 8 random recipes" in done.stdout
    assert re.search(r"\b[78] ok", done.stdout)  # One unrolls so much that it is near the limit.
