import json
import statistics

import pytest

from focus.errors import FocusError
from focus.finch.analyzer import analyze
from focus.finch.checks import preflight
from focus.finch.summaries import of_checks

PROXY = 'compile = "../proxycomp";'


def test_the_checks_tell_effect_from_noise(spec):
    counter = r"echo >> \"$LOG\"; expr 100 + $(wc -l < \"$LOG\") % 10 > fitness"
    path = spec(PROXY, f'{PROXY} run = "echo 5 > fitness";', f'{PROXY} run = "{counter}";')
    checks = preflight(path, jobs=1)
    verdicts = [(check.steady, check.matters) for check in checks]
    assert verdicts == [(True, True), (True, False), (False, False)]
    assert checks[2].noise == pytest.approx(9 / 109)
    assert "differ by more than 2%" in of_checks(checks).renderables[1]
    assert "changed no fitness" in of_checks(checks[1:2]).renderables[1]


def test_variances_covariances_and_shades(example, cli):
    (example / "best.l").write_text("(sub (mul (dconst 0.3) (darg $d0)) (darg $d1))")
    words = ["-expr", "best.l", "-benches", "bench.spec", "-dotfname", "graph", "-srate", "100"]
    found = json.loads(
        cli("fanalyzer", *words, "--names", 'i,j"\\,b', "--json", cwd=example).stdout
    )
    spread = statistics.pvariance(range(10))
    assert found["samples"] == 200
    assert [(node["variance"], node["covariance"]) for node in found["nodes"]] == [
        pytest.approx((variance * spread, covariance * spread))
        for variance, covariance in [(1.09, 1.09), (0.09, 0.09), (0, 0), (1, 0.3), (1, -1)]
    ]
    graph = (example / "graph").read_text()
    assert r'n0 [label="sub\nvariance 8.992", fillcolor=gray0, fontcolor=white];' in graph
    assert r'n2 [label="0.3\nvariance 0", fillcolor=gray100, fontcolor=black];' in graph
    assert r'n4 [label="j\"\\\nvariance 8.25", fillcolor=gray8,' in graph
    assert "n1 -> n3;" in graph


def test_a_sample_is_about_its_rate_and_repeatable(example, spec):
    (example / "best.l").write_text("(cmul (barg $b0) (dconst 1e300) (darg $d1))")
    first, second = (analyze("best.l", spec(PROXY, PROXY), srate=20) for _ in range(2))
    assert 50 < first.samples < 110
    assert first == second
    assert first.nodes[0].shade == 1


def test_a_constant_function_is_white(example):
    (example / "best.l").write_text("(dconst 2)")
    analysis = analyze("best.l", "bench.spec")
    assert (analysis.samples, analysis.nodes[0].variance, analysis.nodes[0].shade) == (200, 0, 0)


def test_an_entry_of_a_state_file_can_be_analysed(example):
    entry = "// 3 : [0.741433,1]\n[ 0:1975087.856500 ]\n(darg $d1)\n"
    (example / "best.l").write_text(entry)
    assert analyze("best.l", "bench.spec").formula == "d1"
    (example / "best.l").write_text(entry * 2)
    with pytest.raises(FocusError, match="holds 2 expressions"):
        analyze("best.l", "bench.spec")


def test_wrong_calls(example, spec):
    (example / "best.l").write_text("(darg $d0)")
    with pytest.raises(FocusError, match="-srate must be from 1 to 100"):
        analyze("best.l", "bench.spec", srate=0)
    with pytest.raises(FocusError, match="No evaluation of the priority function was sampled"):
        analyze("best.l", spec('run = "true";'))
    with pytest.raises(FocusError, match="not this function's"):
        analyze("best.l", spec(f'{PROXY} run = "echo text >> ../notes";'))
    (example / "best.dot").write_text("mine")
    with pytest.raises(FocusError, match="Name the graph with -dotfname"):
        analyze("best.l", "bench.spec")


def test_a_graph_that_cannot_be_written_is_blamed_on_its_own_option(example):
    (example / "best.l").write_text("(darg $d0)")
    (example / "folder").mkdir()
    with pytest.raises(FocusError, match=r"Is a directory\. Give -dotfname another place"):
        analyze("best.l", "bench.spec", dotfname="folder")
