"""Rewrites a file of random nests, and compares it with the original under gcc's sanitizers."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

from focus import process
from focus.frontend.platform import C6713, HOST
from focus.program.records import Program, Source
from focus.rewrites import rewrite
from focus.rewrites.catalogue import ARITHMETIC, REWRITES, Stage

from . import arithmetic_generator
from .nest_generator import LARGEST, MARGIN, SHAPES, SIDE, Nest

SANITIZED = ("-fsanitize=address,undefined", "-fno-sanitize-recover=all")
SELDOM_LEGAL = ("jam", "interchange", "tile", "fuse", "flatten", "distribute", "unswitch", "eager")
MARKS = {
    "narrow": rb"short\)\(.*?\) \* \(",
    "multiply": rb"\)focus_\w*product",
    "divide": rb"\)focus_\w*divide",
}

PRELUDE = f"""
#include <stdio.h>
#include <stdlib.h>
#define TWO 1 + 1
static unsigned state, hash;
static unsigned bump(void) {{ state = state * 1664525u + 1013904223u; return state >> 29; }}
static void mix(double value) {{
    union {{ double real; unsigned words[2]; }} bits;
    bits.real = value == value ? value : 0.5;
    hash = hash * 31 + bits.words[0] * 7 + bits.words[1] + (hash >> 13);
}}
#define LINE {2 * MARGIN + 16}
#define PLANE ({SIDE} * 20)
#define EACH(count) for (e = 0; e < (count); e++)
#define TRY(kernel, type, ALIASED) {{ \\
    static type p[LINE], q[LINE], r[LINE], u[PLANE], v[PLANE]; \\
    int trial, e; \\
    hash = 0; \\
    for (trial = 0; trial < 12; trial++) {{ \\
        int n = (bump() * 8 + bump()) % {LARGEST + 2} - 1; \\
        int m = (bump() * 8 + bump()) % {LARGEST + 2} - 1; \\
        EACH(LINE) p[e] = bump(), q[e] = bump(), r[e] = bump(); \\
        EACH(PLANE) u[e] = bump(), v[e] = bump(); \\
        kernel(n, m, p + {MARGIN}, q + {MARGIN}, r + {MARGIN}, (void *)u, (void *)v); \\
        ALIASED(kernel) \\
        EACH(LINE) mix(p[e]), mix(q[e]), mix(r[e]), mix(own_##kernel[e % {2 * MARGIN}]); \\
        EACH(PLANE) mix(u[e]), mix(v[e]); \\
        EACH(400) mix(grid_##kernel[e / 20][e % 20]); \\
    }} \\
    printf(#kernel " %u\\n", hash); \\
}}
#define APART(kernel)
#define OVERLAPPING(kernel) kernel(n, m, p + {MARGIN} + trial % 5, \\
    (trial & 1 ? p : q) + {MARGIN} + trial, trial & 2 ? own_##kernel + {MARGIN} : p + {MARGIN}, \\
    (void *)u, (void *)((trial & 4 ? u : v) + {SIDE} * (trial % 3) + trial % 2));
"""


@dataclass(frozen=True)
class Batch:
    nests: int
    rewritten: int
    applied: Counter
    """For each rewrite, the nests whose text it changed."""
    failure: str


def run_batch(seed: int, count: int, folder: Path, shapes=("", "", "", "", *SHAPES)) -> Batch:
    rng = Random(seed)
    is_c89 = seed % 4 == 0
    nests = [Nest(rng, f"kernel{n}", is_c89, shapes[n % len(shapes)]) for n in range(count)]
    texts = [nest.text() for nest in nests]
    tries = (f"TRY({n.name}, {n.type}, {rng.choice(['APART', 'OVERLAPPING'])})" for n in nests)
    main = (
        "int main(int argc, char **argv) {\nstate = atoi(argv[1]);\n"
        + "\n".join(tries)
        + "\nreturn 0; }\n"
    )
    original = folder / f"original{seed}.c"
    original.write_text(PRELUDE + "".join(texts) + main)
    flags = ("-std=c89", "-pedantic-errors") if is_c89 else ("-std=c99", "-pedantic-errors")
    program = Program("nests", "nests", (Source(original, flags),), str(seed))
    # Under another name, the host is taken to have no fused multiply-add, as the build ensures.
    platform = replace(HOST, name=C6713.name) if seed % 2 else HOST
    recipe, applied, rewritten = [], Counter(), 0
    for nest, text in zip(nests, texts, strict=True):
        steps = _effective_steps(rng, program, platform, nest, text.count("for ("))
        applied.update({name for name, _ in steps})
        applied.update(f"jam-{nest.shape}" for name, _ in steps if name == "jam" and nest.shape)
        rewritten += bool(steps)
        recipe += [step for _, step in steps]
    changed = folder / f"rewritten{seed}.c"
    changed.write_bytes(rewrite(program, tuple(recipe), platform).sources[0].text)
    inputs = str(rng.randrange(1 << 30))
    expected = _output(original, flags, inputs)
    found = _output(changed, (*flags, *SANITIZED), inputs)
    differences = [line for line in found.splitlines() if line not in expected.splitlines()]
    names = {line.split()[0] for line in differences if line.strip()}
    steps = [step for step in recipe if step.partition("@")[2].partition(".")[0] in names]
    failure = "" if found == expected else "\n".join([f"seed {seed}", *differences[:12], *steps])
    return Batch(count, rewritten, applied, failure)


def run_arithmetic(seed: int, count: int, folder: Path) -> Batch:
    """The same for functions of integer arithmetic. It counts operators, not nests."""
    original, changed = folder / f"integers{seed}.c", folder / f"respelled{seed}.c"
    original.write_text(arithmetic_generator.program(Random(seed), count))
    program = Program("integers", "integers", (Source(original),), str(seed))
    text = rewrite(program, ARITHMETIC, replace(HOST, name=C6713.name)).sources[0].text
    changed.write_bytes(text)
    applied = Counter({name: len(re.findall(mark, text)) for name, mark in MARKS.items()})
    expected, found = _output(original, (), ""), _output(changed, SANITIZED, "")
    assert expected.count("\n") == count, expected
    differences = [line for line in found.splitlines() if line not in expected.splitlines()]
    failure = "" if found == expected else "\n".join([f"seed {seed}", *differences[:12]])
    return Batch(count, count, applied, failure)


def _effective_steps(rng, program, platform, nest, loops):
    """Random steps for one function's loops, less those that change nothing."""
    rare = [(name, loop) for name in SELDOM_LEGAL for loop in range(1, loops + 1)]
    others = [
        (name, rng.randint(1, loops))
        for name, each in REWRITES.items()
        if name not in (*SELDOM_LEGAL, "jam-outer", "swap") and each.stage is not Stage.ARITHMETIC
    ]
    jams = [each for each in rare if each[0] == "jam" and nest.shape and rng.random() < 0.8]
    steps, text = {}, None
    for choices, wanted in ((jams, 1), (rare, rng.randint(1, 2)), (others, rng.randint(2, 5))):
        for name, loop in rng.sample(choices, len(choices)):
            if len(steps) >= wanted or name in steps:
                continue
            amounts = REWRITES[name].amounts[: 8 if name == "unroll-full" else 3]
            step = f"c-{name}{f'-{rng.choice(amounts)}' if amounts else ''}@{nest.name}.{loop}"
            after = rewrite(program, (*steps.values(), step), platform).sources[0].text
            if after not in (text, None):
                steps[name], text = step, after
    return list(steps.items())


def _output(source, flags, argument):
    binary = source.with_suffix("")
    result = process.run(["gcc", *flags, "-ffp-contract=off", str(source), "-o", str(binary)])
    if result.status == 0:
        # AddressSanitizer reserves terabytes of address space.
        result = process.run([str(binary), argument], limits=process.Limits(memory=1 << 60))
    return (result.stdout + result.stderr).decode()
