"""C programs, built by the real compiler."""

import re
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from focus import process
from focus.process import MEGABYTE
from focus.targets.base import RUN_LIMITS, Launch
from focus.targets.c6713 import C6713
from focus.toolchains import tic6x

from .c6713_bench import needs_toolchain

pytestmark = needs_toolchain("C programs on the C6713")

CORPUS = sorted((Path(__file__).parents[2] / "corpus").rglob("*.c"))
HEADERS = "assert errno fcntl math setjmp stdio stdlib string sys/stat sys/time time unistd"
PRELUDE = "".join(f"#include <{name}.h>\n" for name in HEADERS.split())
WORK = """
volatile int sink, rounds = 1000;
#define KEPT __attribute__((noipa))
#define WORK for (int i = 0; i < rounds; i++) sink += i;
"""


def build(source, binary, level="-O2"):
    gcc = tic6x.compiler()
    process.run(
        [gcc.command, *gcc.compile_flags, level, source, *gcc.link_flags, "-o", binary]
    ).check()
    return binary


@pytest.fixture
def run(tmp_path):
    def build_and_run(text, prelude=PRELUDE, **options):
        (tmp_path / "program.c").write_text(prelude + text)
        (tmp_path / "run").mkdir(exist_ok=True)
        binary = build(tmp_path / "program.c", tmp_path / "program")
        return C6713().run(Launch(binary, tmp_path / "run", **options))

    return build_and_run


@pytest.mark.parametrize("source", CORPUS, ids=lambda path: path.stem)
def test_a_corpus_program_prints_what_it_does_on_the_host(source, tmp_path):
    cc = shutil.which("cc") or pytest.skip("the corpus's output on the host: there is no cc")
    process.run([cc, "-ffp-contract=off", source, "-lm", "-o", tmp_path / "host"]).check()
    expected = process.run([tmp_path / "host"]).check().stdout
    run = C6713().run(Launch(build(source, tmp_path / "program", "-O3"), tmp_path))
    assert (run.outcome, run.status) == ("ok", 0), run.cause
    if "<math.h>" not in source.read_text():
        assert run.stdout == expected
    else:
        real = re.compile(rb"-?\d+\.\d+")
        assert real.sub(b"", run.stdout) == real.sub(b"", expected)
        found, wanted = (list(map(float, real.findall(text))) for text in (run.stdout, expected))
        assert found == pytest.approx(wanted, rel=1e-4)


def test_arguments_streams_and_status(run, tmp_path):
    (tmp_path / "input").write_text("12 " * 2000)
    result = run(
        r"""int main(int argc, char **argv, char **envp) {
            long long sum = 0;
            for (int n; scanf("%d", &n) == 1;) sum += n;
            for (int i = 0; i < argc; i++) printf("[%s]", argv[i]);
            fprintf(stderr, "%lld %zu %d", sum << 32, sizeof sum, !argv[argc] && !*envp);
            return 300;
        }""",
        args=("a b", "", "é"),
        stdin=tmp_path / "input",
    )
    assert result.stdout.decode() == "[program][a b][][é]"
    assert (result.status, result.stderr) == (300 % 256, b"%d 8 1" % (24000 << 32))


FILES = r"""int main(void) {
    static char block[5000];
    FILE *file = fopen("made", "w+");
    memset(block, 'x', sizeof block);
    fwrite(block, 1, sizeof block, file);
    fseek(file, -2, SEEK_END);
    fputs("yz", file);
    rewind(file);
    printf("%d ", (int)fread(block, 1, sizeof block, file));
    fclose(file);
    fputs("!", file = fopen("made", "a"));
    fclose(file);
    printf("%d", !fopen("absent", "r"));
    %s
}"""


def test_files(run, tmp_path):
    result = run(FILES.replace("%s\n", "return 0;"))
    assert (result.outcome, result.stdout) == ("ok", b"5000 1")
    assert (tmp_path / "run" / "made").read_text() == "x" * 4998 + "yz!"


def test_errno_rename_remove_and_the_sandbox(run, tmp_path):
    result = run(
        FILES.replace(
            "%s\n",
            """assert(errno == ENOENT);
            struct stat status;
            assert(rename("made", "../moved") == 0 && stat("moved", &status) == 0);
            assert(S_ISREG(status.st_mode) && status.st_size == 5001);
            assert(!fopen("../program.c", "r") && tmpfile());
            assert(close(open("gone", O_CREAT | O_WRONLY)) == 0 && remove("gone") == 0);
            assert(write(99, "x", 1) == -1 && errno == EBADF);""",
        )
    )
    assert result.outcome == "ok", result.stderr
    assert {path.name for path in (tmp_path / "run").iterdir()} - {"tmp"} == {"moved"}


def test_division_is_exact(run):
    result = run("""volatile double one = 1;
        int main(void) {
            for (int i = 1; i < 40; i++)
                for (int j = 1; j < 40; j++)
                    assert(one * i * j / j == i && (float)(one * i * j) / j == i);
            printf("%.17g %g", strtod("0.3", 0), one / (one - 1));
        }""")
    assert result.stdout == b"0.29999999999999999 inf"


def test_constructors_and_exit_handlers_run_in_order(run):
    result = run("""
        __attribute__((constructor(200))) void b(void) { putchar('b'); }
        __attribute__((constructor(101))) void a(void) { putchar('a'); }
        __attribute__((constructor)) void c(void) { putchar('c'); }
        __attribute__((destructor)) void f(void) { putchar('f'); }
        void e(void) { putchar('e'); }
        int main(void) { atexit(e); putchar('d'); }""")
    assert result.stdout == b"abcdef"


def test_the_heap_ends_at_the_memory_limit(run):
    text = """int main(void) {
        int blocks = 0;
        for (void *block; posix_memalign(&block, 4096, 10 << 20) == 0;) blocks++;
        return blocks;
    }"""
    assert run(text, limits=replace(RUN_LIMITS, memory=105 * MEGABYTE)).status == 10


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("assert(argc == 9);", "aborted (SIGABRT)"),
        ("return *(volatile int *)(argc - 1);", "read the bad address 0x00000000"),
        ("volatile char a[999]; return a[0] = main(argc) + a[1];", "overflowed its stack"),
        ('for (;;) puts("again and again");', "more than the output limit"),
    ],
)
def test_crashes(run, body, cause):
    result = run(f"int main(int argc) {{ {body} }}", limits=replace(RUN_LIMITS, output=50_000))
    assert result.outcome == "crashed"
    assert cause in result.cause


def test_the_clock_follows_the_cycles_and_can_be_skewed(run):
    text = """int main(void) {
        struct timeval before, after;
        gettimeofday(&before, 0);
        for (int i = 0; i < 200; i++) WORK
        gettimeofday(&after, 0);
        long long spent = (after.tv_sec - before.tv_sec) * 1000000 + after.tv_usec - before.tv_usec;
        printf("%lld %d %d", spent, gmtime(&after.tv_sec)->tm_year, (int)clock());
    }"""
    plain, skewed = run(WORK + text), run(WORK + text, clock_skew=True)
    microseconds = int(plain.stdout.split()[0])
    assert microseconds * 225 == pytest.approx(plain.measurements["speed"], rel=0.01)
    assert plain.measurements["clock_reads"] == 3
    assert all(a != b for a, b in zip(plain.stdout.split(), skewed.stdout.split(), strict=True))


@pytest.mark.parametrize(
    ("text", "loops"),
    [
        ('int main(void) { printf("%f", 1e100 * rounds); WORK }', 1),
        ('KEPT void say(void) { puts("a tail call"); } int main(void) { say(); WORK }', 1),
        ('int main(void) { WORK return puts("a tail call from main"); }', 1),
        ("void late(void) { WORK } int main(void) { atexit(late); WORK exit(0); }", 1),
        ("__attribute__((constructor)) void early(void) { WORK } int main(void) { WORK }", 1),
        ('KEPT void write(void) { WORK } int main(void) { write(); puts("x"); WORK }', 2),
    ],
)
def test_what_counts(run, text, loops):
    prelude = "#include <stdio.h>\n#include <stdlib.h>\n" + WORK
    once = run("int main(void) { WORK }", prelude).measurements["speed"]
    result = run(text, prelude, profile=True)
    assert result.measurements["speed"] == pytest.approx(loops * once, rel=0.1)
    assert sum(result.profile.values()) == result.measurements["speed"]


def test_sprintf_counts(run):
    text = 'char text[200]; int main(void) { sprintf(text, "%f", 1e100 * rounds); }'
    measured = run(WORK + text).measurements
    assert measured["speed"] > 0.9 * measured["total_cycles"]


def test_a_chosen_function_counts_with_its_callees_until_a_longjmp(run):
    text = """jmp_buf back;
        KEPT void inner(void) { WORK longjmp(back, 1); }
        KEPT void chosen(void) { WORK inner(); }
        int main(void) { WORK if (!setjmp(back)) chosen(); WORK }"""
    whole, part = run(WORK + text), run(WORK + text, function="chosen", profile=True)
    assert set(part.profile) == {"chosen", "inner", "longjmp"}
    assert part.measurements["speed"] == pytest.approx(whole.measurements["speed"] / 2, rel=0.1)


def test_an_array_may_be_named_signal(run):
    text = 'int signal[2] = {3, 4}; int main(void) { printf("%.1f", signal[0] * 0.5); return 0; }'
    assert run(text, prelude="#include <stdio.h>\n").stdout == b"1.5"
