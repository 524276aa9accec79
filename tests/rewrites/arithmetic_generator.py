"""Random integer functions, whose values lie on either side of what fits 16 and 32 bits.

None has undefined behaviour: a signed operation's operands are too small to overflow it.
"""

from random import Random

PRELUDE = """
#include <stdio.h>
#include <string.h>
static unsigned state = 1;
static unsigned any(void) {
    static const unsigned edges[] = {0, 1, 0x7fff, 0x8000, 0xffff, 0x10000, 0x7fffffff, 0x80000000};
    state = state * 1664525u + 1013904223u;
    return state >> 31 ? (edges[state >> 20 & 7] ^ -(state >> 25 & 1)) : state * 2654435761u;
}
static int *same(int *p) { return p; }
"""
DIVISORS = (3, 7, 10, 641, 65535, 65537, 0x7FFFFFFF)


def program(rng: Random, count: int) -> str:
    functions = "".join(_function(rng, f"f{n}") for n in range(count))
    calls = "".join(f"TRY(f{n})\n" for n in range(count))
    return f"""{PRELUDE}{functions}
#define TRY(f) for (hash = n = 0; n < 300; n++) hash = hash * 31 + f(); printf(#f " %llu\\n", hash);
int main(void) {{ unsigned long long hash; int n;
{calls}return 0; }}
"""


def _function(rng, name):
    array, values = f"{name}_array", ["x", "y", f"{name}_array[1]", f"{name}_get()", "p[1]"]
    spoilers = [
        f"{array}[1] = {_value(rng)};",
        f"{name}_put({array} + 1, {_value(rng)});",
        f"p[1] = {_value(rng)};",
        f"if (any() & 1) x = {_value(rng)};",
        f"{{ int *q = &y; *q = {_value(rng)}; }}",
        f"same({array})[1] = {_value(rng)};",
        f"{{ int w = {_value(rng)}; memcpy(p + 1, &w, sizeof w); }}",
        f"{{ int *q = p; q++; *q = {_value(rng)}; }}",
        "{ void *q = p; unsigned char *r = q; r[6] = any(); }",
        f"x ^= {_value(rng)};",
        "p[1] ^= any() & 0x10000;",
    ]
    terms = [_term(rng, rng.choice(values), rng.choice(values)) for _ in range(4)]
    return f"""
static int {array}[2]{rng.choice(["", f" = {{0, {_edge(rng)}}}"])};
static void {name}_put(int *to, int value) {{ *to = value; }}
static int {name}_get(void) {{ int v = (int)any(); return {_clamp(rng)}; }}
static unsigned long long {name}(void)
{{
    int x = {_first(rng)}, y = {_first(rng)}, *p = {array}, z = (int)any();
    unsigned long long hash = 0;
    if (any() & 1) {array}[1] = {_first(rng)};
    {" ".join(rng.sample(spoilers, rng.randint(0, 2)))}
    z {rng.choice("/%")}= {rng.choice(DIVISORS)};
    {" ".join(f"hash = (hash << 5) - hash + {term};" for term in terms)}
    return hash + z;
}}
"""


def _edge(rng):
    return rng.choice([255, 32767, 32767, 32768, 65535, 65536])


def _clamp(rng):
    low, high = rng.choice([0, -32768, -32769]), _edge(rng)
    below, above = rng.choice(["<", "<="]), rng.choice([">", ">="])
    return f"v {below} {low} ? {low} : v {above} {high + rng.randint(0, 1)} ? {high} : v"


def _first(rng):
    """Mostly small, so that a later store decides whether a product can be narrowed."""
    return "(short)any()" if rng.random() < 0.7 else _value(rng)


def _value(rng):
    return rng.choice([
        f"(int)(any() >> {rng.randint(15, 18)}) - {rng.choice([0, 0, 32768, 32769])}",
        f"(int)any() >> {rng.randint(15, 17)}",
        f"(int)any() {rng.choice('&%')} {_edge(rng) + rng.randint(0, 2)}",
        f"(int)any() / {rng.choice([65535, 65536, 65537])}",
        f"{rng.choice(['', '-', '~'])}({rng.choice(['short', 'unsigned short', 'char'])})any()",
        f"(int)(((any() & 255) << {rng.randint(7, 9)}) {rng.choice('|^+')} (any() & 255))",
        "(int)any()",
    ])  # fmt: skip


def _term(rng, left, right):
    divisor = rng.choice([*DIVISORS, rng.randrange(3, 1 << rng.randint(3, 31))])
    return rng.choice([
        f"(long long){left} * {right}",
        f"(unsigned long long){left} * {right}",
        f"(unsigned long long)(unsigned){left} * (unsigned){right}",
        f"(unsigned){left} * {right}",
        f"hash * {rng.choice([left, 'hash', f'{rng.getrandbits(64)}ull'])}",
        f"{left} {rng.choice('/%')} {divisor}",
        f"(unsigned){left} * {right} {rng.choice('/%')} {divisor * rng.randint(1, 2)}u",
    ])  # fmt: skip
