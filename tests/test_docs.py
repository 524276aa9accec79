"""The manual is true: its commands run, its options and links exist, and it leaves none out."""

import json
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from importlib.util import find_spec
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from typer.main import get_command
from typer.testing import CliRunner

import focus
from focus.cli import app
from focus.toolchains import tic6x

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
FOCUS = get_command(app)

NEVER_RUN = re.compile(
    r"^(pip|dask|make (demo|test)|focus toolchain install) |--scheduler|--cluster(?!.*--dry-run)"
)
"""These install, take minutes or need a cluster. Their options are still parsed."""

OUTSIDE_TOOLS = re.compile(r"\b(?:cc|make|cmake|gcc(?:-\d+)?|clang-\d+)\b")

BUDGETS = {
    "search": "--evals 1 --length 2",
    "train": "--evals 1 --length 2",
    "enumerate": "--length 1",
    "finch": "-gens 1 -popsize 10",
    "aestimo": "--pairs 0",
}

# Short enough to simulate, and on the host long enough to time.
PROGRAM = """\
#include <stdio.h>
int main(void) {
    unsigned sum = 1;
#if defined __x86_64__ || defined __aarch64__
    volatile int rounds = 2000000;
#else
    volatile int rounds = 100;
#endif
    for (int i = 0, n = rounds; i < n; i++) sum = sum * sum + i;
    printf("%u\\n", sum);
    return 0;
}
"""
STAND_INS = {
    **dict.fromkeys(("prog.c", "fir.c", "blur.c", "main.c", "codec/main.c"), PROGRAM),
    **dict.fromkeys(("programs/sum.c", "my-programs/sum.c"), PROGRAM),
    **dict.fromkeys(("corpus/dsp/fir.c", "corpus/dsp/edge.c", "examples/sharpen.c"), PROGRAM),
    **dict.fromkeys(("input.dat", "big.dat", "big.txt", "big.z", "speech.pcm"), "data\n"),
    "codec.c": "int codec;\n",
    "Makefile": "program: prog.o\n\t$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^\n",
    "CMakeLists.txt": "cmake_minimum_required(VERSION 3.21)\n"
    "project(program C)\nadd_executable(program prog.c)\n",
}
TAKEN_AS_DONE = {
    "sharing.md": ["focus search prog.c"],
    "profile-guided.md": [
        "mkdir tuned",
        """echo '{"steps": ["profile-guided"], "toolchain": "gcc"}' > tuned/recipe.json""",
    ],
}


def tokens(page):
    for token in MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8")):
        yield from (token, *(token.children or ()))


def blocks(page, *languages):
    return [t.content for t in tokens(page) if t.type == "fence" and t.info in languages]


def spans(page):
    return [token.content for token in tokens(page) if token.type == "code_inline"]


def shell_lines(page):
    return [*filter(None, "".join(blocks(page, "sh")).replace("\\\n", "").splitlines())]


def links(page):
    for token in tokens(page):
        address = token.attrs.get("href") or token.attrs.get("src")
        if address and "://" not in address:
            name, _, anchor = address.partition("#")
            yield (page.parent / name).resolve() if name else page, anchor


def anchors(page):
    """As GitHub makes them."""
    parsed = [*tokens(page)]
    headings = (parsed[i + 1].content for i, t in enumerate(parsed) if t.type == "heading_open")
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def commands(group=FOCUS, name="focus"):
    yield name, group
    for word, command in getattr(group, "commands", {}).items():
        yield from commands(command, f"{name} {word}")


def resolve(words):
    """The command that `focus WORD...` names, and the words that are left."""
    command = FOCUS
    while hasattr(command, "commands") and words and words[0][0].isalpha():
        command, words = command.commands[words[0]], words[1:]
    return command, words


def options(command):
    return [[*p.opts, *p.secondary_opts] for p in command.params if p.param_type_name == "option"]


def each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: str(page.relative_to(ROOT)))


def lacking(lines):
    """The outside tools and extras that these lines need, and that are not installed."""
    text = "\n".join(lines)
    tools = OUTSIDE_TOOLS.findall(text)
    if "cortex-m" in text:
        tools += ["arm-none-eabi-gcc", "qemu-system-arm"]
    yield from (tool for tool in tools if not shutil.which(tool))
    if "c6713" in text and not tic6x.installed():
        yield "the C6713's compiler"
    for sign, module in {"--cluster": "dask_jobqueue", "read_store": "pandas"}.items():
        if sign in text and not find_spec(module):
            yield module


def run_focus(*words):
    """In this process, which saves loading it for each line."""
    budget = BUDGETS.get(words[0], "").split()
    done = CliRunner().invoke(app, [*words, *budget], catch_exceptions=False)
    assert done.exit_code == 0, f"focus {shlex.join(words)}\n{done.output}"
    return done.stdout


def run_line(line, monkeypatch):
    program, *words = shlex.split(line, comments=True)
    if program == "cd":
        monkeypatch.chdir(*words)
    elif program == "focus":
        run_focus(*words)
    else:
        cut = re.sub(r"--evals \d+", BUDGETS["search"], line)
        done = subprocess.run(cut, shell=True, capture_output=True, text=True)
        assert done.returncode == 0, f"{line}\n{done.stderr}"


@each([page for page in PAGES if blocks(page, "sh", "python")])
@pytest.mark.usefixtures("any_run_can_be_timed")
def test_the_commands_run(page, write, tmp_path, monkeypatch):
    """In the page's order, since later ones use what earlier ones made."""
    lines = [line for line in shell_lines(page) if not NEVER_RUN.search(line + " ")]
    scripts = blocks(page, "python")
    if missing := {*lacking([*lines, *scripts])}:
        pytest.skip(f"needs {', '.join(sorted(missing))}")
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    for name, content in STAND_INS.items():
        write(name, content)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")
    for line in [*TAKEN_AS_DONE.get(page.name, ()), *lines]:
        run_line(line, monkeypatch)
    for script in scripts:
        exec(re.sub(r"evals=\d+", "evals=1, length=2", script), {})


@each([*PAGES, *sorted(ROOT.glob("examples/*/focus.toml"))])
def test_the_command_lines_parse(page):
    text = page.read_text("utf-8") if page.suffix == ".toml" else "\n".join(shell_lines(page))
    for line in re.findall(r"(?m)^#? *(focus .*)", text):
        command, words = resolve(shlex.split(line, comments=True)[1:])
        command.make_context(command.name, words)


@each(PAGES)
def test_no_command_is_in_a_block_that_the_tests_would_miss(page):
    plain = (t.content for t in tokens(page) if t.type in ("fence", "code_block") and not t.info)
    assert not re.findall(r"(?m)^(?:focus|make|import) .*", "".join(plain))


@each(PAGES)
def test_what_the_text_names_exists(page):
    for span in spans(page):
        if span.startswith("focus ") and not span.startswith("focus cc"):
            command, words = resolve(span.split()[1:])
            known = {"--help", *(name for names in options(command) for name in names)}
            assert {word for word in words if word.startswith("-")} <= known, span
        elif function := re.fullmatch(r"focus\.(?!toml|mk)(\w+)(\(.*)?", span):
            assert function[1] in focus.__all__ or find_spec(span), span
        elif path := re.search(r"(?:^| )((?:experiments|tests|focus|examples)/[\w./-]*)", span):
            assert (ROOT / path[1]).exists(), span


@each([*PAGES, ROOT / "corpus" / "README.md"])
def test_the_links_resolve(page):
    for target, anchor in links(page):
        assert target.exists()
        assert not anchor or anchor in anchors(target), f"{target.name}#{anchor}"


def test_every_page_has_a_link_from_another():
    linked = {target for page in PAGES for target, _ in links(page) if target != page}
    assert {*PAGES[1:]} <= linked


def test_every_option_and_function_is_in_the_manual():
    named = {word for page in PAGES for span in spans(page) for word in re.split("[ (=]", span)}
    wanted = [names for _, command in commands() for names in options(command)]
    wanted += [[f"focus.{function}"] for function in focus.__all__]
    assert [names for names in wanted if named.isdisjoint(names)] == []


def test_every_key_of_the_json_is_in_the_manual(write, tmp_path, monkeypatch):
    write("prog.c", PROGRAM)
    monkeypatch.chdir(tmp_path)
    for page, line in {
        "commands.md": "search prog.c --out tuned",
        "report.md": "report",
        "your-build.md": "export tuned",
    }.items():
        keys = json.loads(run_focus(*line.split(), "--json")).keys()
        assert keys
        assert keys <= {*spans(ROOT / "docs" / page)}


def test_the_architecture_lists_the_layers_that_are_enforced():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    (contract,) = settings["tool"]["importlinter"]["contracts"]
    layers = [layer.split(" | ") for layer in contract["layers"]]
    text = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
    rows = re.findall(r"(?m)^\| (`[a-z].*?) \|", text)
    listed = [name for row in rows for name in re.findall(r"`(\w+)", row)]
    assert listed == [name for layer in layers for name in layer]
    assert {*listed} == {path.stem for path in ROOT.glob("focus/[a-z]*")} - {"py"}
