from dataclasses import replace

import pytest

from focus.errors import FocusError
from focus.frontend.platform import AU1500
from focus.program import Settings, bounds, load, walk

MAIN = "int main(int x, char **v) {{ {}; return x; }}\n".format
DOUBLING = "#define A0 x++;\n" + "".join(f"#define A{n + 1} A{n} A{n}\n" for n in range(40))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (MAIN(f"x = {'~' * 1_000_000}x"), "nested many thousands deep"),
        (DOUBLING + MAIN("A40"), "counting its headers and expanded macros"),
        ('#include "/dev/zero"\n' + MAIN(""), "a device"),
        (" " * bounds.LARGEST_SOURCE + MAIN(""), "over 32 MB"),
    ],
    ids=["deep", "macro", "device", "large"],
)
def test_a_source_that_would_end_focus_is_refused(write, monkeypatch, text, cause):
    monkeypatch.setattr(bounds, "_EXPANDING", replace(bounds._EXPANDING, output=1 << 20))
    with pytest.raises(FocusError, match=cause):
        load([write("main.c", text)], Settings(), AU1500)


def test_a_source_that_is_only_slow_to_read_is_accepted(write, monkeypatch):
    monkeypatch.setattr(bounds, "_GLANCE", replace(bounds._GLANCE, seconds=1e-6))
    assert load([write("main.c", MAIN(f"x = {'~' * 2000}x"))], Settings(), AU1500).name


@pytest.mark.parametrize(
    ("text", "cause"),
    [("a = " + "[" * 5000, "nests"), ("#" * 20_000, "limit for a file")],
    ids=["deep", "large"],
)
def test_a_setup_file_past_a_limit_is_refused(write, monkeypatch, text, cause):
    monkeypatch.setattr(walk, "LARGEST_DOCUMENT", 10_000)
    with pytest.raises(FocusError, match=cause):
        load([write("focus.toml", text)], Settings(), AU1500)
