"""What the page says and draws."""

from contextlib import closing
from xml.etree import ElementTree

import matplotlib
import pytest

from focus.report.page.drawing import as_file
from focus.report.page.findings import gather
from focus.report.page.plots import draw
from focus.store.searches import Searches

X = "\N{MULTIPLICATION SIGN}"
PLOTS = ("speedup", "contributions", "pareto", "programs", "profile")

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def latest(store):
    def read():
        with closing(Searches(store)) as searches:
            return gather(searches, searches.ended()[0])

    return read


@pytest.fixture
def add_full(add, real):
    """A search with something for every section. `name` is given to all that a user names."""

    def add_search(name="fir", ratios=(1.1, None, 1.25), **changes):
        for other in ("fft", "iir", "lpc", f"{name}2"):
            add(other, [1.1])
        plain = add(name, ratios)
        baseline, best = plain["baseline"], plain["best"]
        plain["evaluations"][1]["cause"] = name
        parts = {
            "baseline": baseline | {"profile": {name: 900, "main": 100}},
            "best": best | {"steps": [name, "gvn"], "profile": {name: 600, "inlined": 200}},
            "contributions": [
                {"step": "gvn", "cost": best["cost"] * 1.02},
                {"step": name, "cost": best["cost"] * 1.2},
            ],
            "pareto": [
                {"steps": [], **baseline["measurements"]},
                {"steps": [name], **best["measurements"]},
            ],
            "neighbours": [{"program": f"{name}2", "distance": 1.5, "weight": 1}],
            "inputs": [
                {"name": name, "held_back": False, "speedup": 1.25},
                {"name": "big.txt", "held_back": True, "speedup": 1.125},
            ],
            "evaluations": plain["evaluations"],
            "notes": [name],
        }
        return add(name, ratios, **parts | changes)

    return add_search


def test_a_real_search_is_reported_with_its_own_figures(real, page):
    shown = page(store=real.options.store)
    assert real.speedup > 1
    for fact in (f"{real.speedup:.3f}{X}", real.subject.compiler, real.subject.level, "simulated"):
        assert fact in shown.text["result"]
    assert " ".join(real.best.steps) in shown.text["result"]
    assert {"speedup", "pareto", "profile"} <= {*shown.drawn}
    assert {*real.best.steps} <= {*shown.drawn["contributions"]}
    assert max(real.baseline.profile, key=real.baseline.profile.get) in shown.drawn["profile"]
    for scored in real.evaluations:
        assert " ".join(scored.evaluation.recipe) in shown.text["evaluations"]


def test_a_full_page_has_every_section_and_needs_nothing_else(add_full, page):
    add_full()
    shown = page()
    assert {*shown.drawn} == {*PLOTS}
    assert [t for t in shown.drawn["contributions"] if t[0] == "+"] == ["+20.00%", "+2.00%"]
    assert {"fir", "fir2"} <= {*shown.drawn["programs"]}
    assert f"big.txt held back 1.125{X}" in shown.text["inputs"]
    assert "fir 900 600 \N{MINUS SIGN}33.33%" in shown.text["profile"]

    ids = [attributes["id"] for _, attributes in shown.elements if "id" in attributes]
    assert len(ids) == len({*ids})
    attributes = [pair for _, attributes in shown.elements for pair in attributes.items()]
    links = {value for name, value in attributes if name in ("href", "src", "clip-path")}
    assert links
    assert links <= {form.format(id_) for id_ in ids for form in ("#{}", "url(#{})")}


def test_the_same_search_gives_the_same_bytes_whatever_the_settings(add_full, report):
    def contents():
        written = report(plots="png")
        return {path.name: path.read_bytes() for path in (written.page, *written.plots)}

    add_full()
    first = contents()
    with matplotlib.rc_context({"text.usetex": True, "font.size": 30, "savefig.bbox": "tight"}):
        assert contents() == first
    assert [*first] == ["report.html", *(f"report-{name}.png" for name in PLOTS)]


def test_names_stay_text(add_full, page, tmp_path):
    name, legible = '_$\\x$<b>&"漢\x1b\udce9', '_$\\x$<b>&"漢\\x1b\\udce9'
    add_full(name[:-1], notes=[name], function=name)
    shown = page(plots="svg")
    assert "b" not in [tag for tag, _ in shown.elements]
    assert legible in shown.text["result"]
    drawn = legible.removesuffix("\\udce9")
    for section in ("contributions", "programs", "profile"):
        assert drawn in shown.drawn[section]
        assert drawn in ElementTree.parse(tmp_path / f"report-{section}.svg").getroot().itertext()
    for section in ("inputs", "pareto", "evaluations"):
        assert drawn in shown.text[section]


def test_a_png_spells_out_what_its_font_lacks(add_full, latest):
    add_full("é漢$^$")
    figure = draw(latest())["profile"]
    assert as_file(figure, "png").startswith(b"\x89PNG")
    assert "é\\u6f22$^$" in [text.get_text() for text in figure.axes[0].texts]


@pytest.mark.parametrize(
    ("ratios", "verdict"),
    [
        ([0.9], "No candidate was better"),
        ([None, None], "Every candidate failed"),
        ([], "No candidate was evaluated"),
    ],
)
def test_without_a_gain_the_answer_is_the_baseline(add, page, ratios, verdict):
    add(ratios=ratios)
    shown = page()
    assert f"No gain {verdict}, so the answer is the baseline" in " ".join(
        shown.text["result"].split()
    )
    assert "The answer is the baseline" in shown.text["contributions"]
    assert "Too few other programs" in shown.text["programs"]
    assert shown.text["evaluations"].count("died of SIGSEGV") == ratios.count(None)
    assert ("speedup" in shown.drawn) == bool(ratios)


def test_a_long_search_leads_with_its_improvements_and_keeps_the_rest(add, page):
    add(ratios=[1.1, *[1.0] * 997, 1.2, None])
    shown = page()
    assert sum(tag == "tr" and a.get("class") == "improved" for tag, a in shown.elements) == 2 * 2
    assert "999 ok, 1 crashed" in shown.text["evaluations"]
    assert "step-500 gvn" in shown.text["evaluations"]
    assert {"1", "10", "100", "1,000"} <= {*shown.drawn["speedup"]}


def test_a_noisy_search_gives_its_interval_and_is_not_called_simulated(add, page):
    noisy = {"unit": "microseconds", "noise": 0.02, "interval": [1.07, 1.13], "confidence": 0.99}
    add(ratios=[1.1], target="host", **noisy)
    shown = page()
    assert f"1.070{X} to 1.130{X}, with 99% confidence" in shown.text["result"]
    assert "simulated" not in " ".join(shown.text.values())
    assert "not timed one at a time" in shown.text["contributions"]


def test_random_search_averages_the_seeds_of_the_same_subject_and_objective(add, latest):
    add(ratios=[1.0, 4.0, 4.0], model="none", seed=1)
    add(ratios=[1.21, 1.0, 1.0, 9.0], model="none", seed=2)
    add(ratios=[7.0], model="none", seed=3)
    add(ratios=[7.0] * 3, model="none", seed=4, searcher="ga")
    add(ratios=[7.0] * 3, model="none", seed=5, objective="size")
    add(ratios=[7.0] * 3, model="none", seed=6, key="other flags")
    add(ratios=[1.5, 1.5])
    random = latest().random
    assert random.seeds == 2
    assert random.mean == pytest.approx([1.1, 2.2, 2.2])
    assert (random.least, random.most) == ((1, 1.21, 1.21), (1.21, 4, 4))


def test_a_random_search_is_not_compared_with_itself(add, latest):
    add(ratios=[1.2], model="none")
    assert latest().random is None


def test_the_map_marks_the_neighbour_and_not_its_namesake(add, latest):
    for key in ("a", "b", "c"):
        add("twin", [1.1], key=key)
    add("fft", [1.1])
    add("elsewhere", [1.1], target="c6713")
    marked = []
    for distance in (0.001, 1000):
        add(neighbours=[{"program": "twin", "distance": distance, "weight": 1}])
        places = latest().map
        assert sorted(place.program for place in places.others) == ["fft", "twin", "twin"]
        (place,) = places.neighbours
        marked.append(abs(complex(place.x - places.itself.x, place.y - places.itself.y)))
    assert marked[0] < marked[1]


def test_the_map_takes_in_other_targets_where_the_model_did(add, latest):
    for name in ("fft", "iir", "lpc"):
        add(name, [1.1], target="c6713")
    add(neighbours=[{"program": "iir", "distance": 1, "weight": 1}])
    places = latest().map
    assert [place.program for place in places.neighbours] == ["iir"]
    assert {place.program for place in places.others} == {"fft", "lpc"}


def test_a_search_for_size_speaks_of_size_and_lists_speed_beside_it(add, page):
    add(ratios=[1.1], objective="size", unit="bytes")
    shown = page()
    assert "smaller than" in shown.text["result"]
    assert "bytes Improvement simulated cycles" in " ".join(shown.text["evaluations"].split())
