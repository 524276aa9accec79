import pytest

from focus.advice import Advising
from focus.program.records import Program, Source

MAIN = r"""
#include <stdio.h>
#include "mix.h"
volatile unsigned seed = 7;
static unsigned crowd(unsigned x, int n) {
    unsigned v[28];
#pragma clang loop unroll(full)
    for (int i = 0; i < 28; i++) v[i] = x * (i + 3);
    while (n--)
#pragma clang loop unroll(full)
        for (int i = 0; i < 28; i++) v[i] += v[(i + 5) % 28] >> 3;
#pragma clang loop unroll(full)
    for (int i = 0; i < 28; i++) x ^= v[i];
    return x;
}
int main(void) {
    unsigned x = seed;
    for (int i = 0; i < ROUNDS; i++) x = mix(x, 1) + mix(x + i, 2);
    printf("%u\n", crowd(x, seed));
    return 0;
}
"""
# Too large for LLVM to inline twice, though the constant `how` leaves few cycles of it.
MIX = r"""
#define TWIST x ^= x >> 7; x *= 0x9e3779b1u; x += x << 3;
#define FOUR TWIST TWIST TWIST TWIST
unsigned mix(unsigned x, int how) {
    if (x >> 8 == 12345) { FOUR FOUR FOUR FOUR FOUR FOUR FOUR FOUR FOUR FOUR }
    return x * 5 + x % (how * 64u);
}
"""


@pytest.fixture
def project(write):
    """Two files and a header: a call worth inlining, and more live values than registers."""
    write("project/mix.h", "#define ROUNDS 500\nunsigned mix(unsigned x, int how);\n")
    write("project/mix.c", MIX)
    return write("project/main.c", MAIN).parent


@pytest.fixture
def program(project):
    return Program("p", "p", (Source(project / "main.c"), Source(project / "mix.c")), "")


@pytest.fixture(scope="session")
def advising(llvm):
    return Advising(llvm)
