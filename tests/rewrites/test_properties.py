"""Random nests and the corpus compute the same after random rewrites."""

from random import Random

import pytest

from focus import process
from focus.frontend.platform import HOST
from focus.program.records import Program, Source
from focus.rewrites import rewrite
from focus.rewrites.catalogue import SPACE
from focus.rewrites.overlap import Overlap

from .fuzzing import run_arithmetic, run_batch
from .nest_generator import SHAPES


@pytest.mark.parametrize("seed", range(3))
def test_random_nests_are_unchanged_in_effect(seed, tmp_path):
    batch = run_batch(seed, 40, tmp_path)
    assert batch.failure == ""
    assert batch.rewritten > 30


@pytest.mark.parametrize("shape", SHAPES)
def test_staggered_rows_are_jammed_and_unchanged_in_effect(shape, tmp_path):
    batch = run_batch(2, 30, tmp_path, [shape])
    assert batch.failure == ""
    assert batch.applied["jam"] > 5


def test_random_arithmetic_is_unchanged_in_effect(tmp_path):
    batch = run_arithmetic(0, 100, tmp_path)
    assert batch.failure == ""
    assert min(batch.applied.values()) > 20


def test_overlooking_a_use_of_an_array_is_caught(monkeypatch, tmp_path):
    monkeypatch.setattr("focus.rewrites.flow.Flow._is_followed", lambda *_: True)
    assert run_arithmetic(0, 100, tmp_path).failure


@pytest.mark.parametrize(
    ("target", "answer", "seed"),
    [
        ("focus.rewrites.dependence._is_satisfiable", False, 5),
        (f"{Overlap.__module__}.Overlap.apart", True, 6),
    ],
    ids=["dependences", "overlap"],
)
def test_a_blind_analysis_is_caught(target, answer, seed, monkeypatch, tmp_path):
    monkeypatch.setattr(target, lambda *_: answer)
    assert "kernel" in run_batch(seed, 40, tmp_path, [""]).failure


@pytest.mark.parametrize(
    "name",
    ["dsp/fir", "dsp/edge", "dsp/iir", "dsp/lmsfir", "dsp/fft", "graph/floyd", "games/life"],
)
def test_the_spaces_steps_on_the_corpus(name, corpus, tmp_path):
    def output(text):
        (tmp_path / "program.c").write_bytes(text)
        process.run(["gcc", "program.c", "-lm"], folder=tmp_path).check()
        return process.run([str(tmp_path / "a.out")]).check().stdout

    path, rng = corpus / f"{name}.c", Random(name)
    program = Program(name, name, (Source(path),), name)
    expected = output(path.read_bytes())
    for length in (6, 12, 40):
        recipe = ("c-unroll-2", *rng.choices(SPACE, k=length))
        assert output(rewrite(program, recipe, HOST).sources[0].text) == expected, recipe
