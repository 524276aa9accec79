"""Random loop nests: strides, offsets, overlap, reductions, conditions and odd bounds.

Every nest is free of undefined behaviour for sizes up to `LARGEST`, so any report from a
sanitizer is a rewrite's fault.
"""

from random import Random

LARGEST = 9
SIDE = 64
"""Of the two-dimensional arrays. Rows of 64 four-byte elements are worth padding."""
MARGIN = 256
"""How far a one-dimensional subscript may stray from zero."""
SHAPES = ("triangle", "wavefront")
"""Nests that chance alone seldom makes: uneven rows, and stencils that work in place."""


class Nest:
    """The function `kernel(n, m, a, b, c, x, y)`, which may also use two arrays of its own."""

    def __init__(self, rng: Random, name: str, is_c89: bool, shape: str = "") -> None:
        """`shape` is one of `SHAPES`, or none."""
        self.rng, self.name, self.is_c89 = rng, name, is_c89
        self.type = rng.choice(["unsigned", "unsigned", "float", "unsigned char"])
        self._declares_first = is_c89 or rng.random() < 0.3
        self._index_type = rng.choice(["int"] * 6 + ["long", "unsigned"])
        self._is_tame = rng.random() < (0.9 if shape else 0.6)
        """Tame nests look like kernels, so that the rewrites that reorder often apply."""
        self._arrays = rng.sample(["a", "b", "c", "x", "y", "own", "grid"], rng.randint(2, 4))
        self.shape = shape
        self._ranges: list[tuple[str, str, int]] = []
        self._count = 0

    def text(self) -> str:
        rng, t = self.rng, self.type
        depths = (rng.choice([1, 2, 2, 2, 3]) for _ in range(rng.choice([1, 1, 2])))
        loops = [self._loop([], max(depth, 2 if self.shape else 1), []) for depth in depths]
        indices = f"{self._index_type} i = 0, j = 0, k = 0;" if self._declares_first else ""
        reads_index = self._declares_first and rng.random() < 0.05
        body = (
            "\n".join(loops).replace("own", f"own_{self.name}").replace("grid", f"grid_{self.name}")
        )
        results = "total" + " + (i & 7) + (j & 7)" * reads_index
        results += " + scratch" * (rng.random() < 0.2)
        return f"""
static {t} own_{self.name}[{2 * MARGIN}], grid_{self.name}[{SIDE}][{SIDE}];
struct {self.name}_pair {{ {t} first, second; }};
static void {self.name}(int n, int m, {t} *a, {t} *b, {t} *c, {t} x[][{SIDE}], {t} (*y)[{SIDE}])
{{
    {t} total = 1, scratch = 2; {indices}
{body}
    c[{MARGIN - 1}] = {results};
}}
"""

    def _loop(self, indices, depth, scalars):
        rng, index = self.rng, "ijk"[len(indices)]
        low, high, step = self._range(indices)
        declared = "" if self._declares_first else f"{self._index_type} "
        if step > 0:
            test = (
                f"<= {high} - 1"
                if self._index_type != "unsigned" and rng.random() < 0.2
                else f"< {high}"
            )
            move = "++" if step == 1 else f" += {step}"
            header = f"{declared}{index} = {low}; {index} {test}; {index}{move}"
        else:
            move = "--" if step == -1 else f" -= {-step}"
            header = f"{declared}{index} = {high} - 1; {index} >= {low}; {index}{move}"
        indices, lines = [*indices, index], []
        if rng.random() < 0.25 and (depth == 1 or self.shape != "wavefront"):
            self._count += 1
            lines.append(f"{self.type} t{self._count} = {self._value(indices, scalars, 1)};")
            scalars = [*scalars, f"t{self._count}"]
        if depth == 1:
            lines += [self._statement(indices, scalars) for _ in range(rng.choice([1, 1, 2, 3]))]
        else:
            others = {"triangle": [0, 1, 2], "wavefront": [0]}.get(self.shape, [0, 0, 0, 1, 2])
            parts = [True] + [rng.random() < 0.4 for _ in range(rng.choice(others))]
            for is_loop in rng.sample(parts, len(parts)):
                lines.append(
                    self._loop(indices, depth - 1, scalars)
                    if is_loop
                    else self._statement(indices, scalars)
                )
        return "for (" + header + ") {\n" + "\n".join(lines) + "\n}"

    def _range(self, indices):
        rng = self.rng
        is_uneven = bool(indices) and self.shape == "triangle" and rng.random() < 0.75
        if self._ranges and not is_uneven and rng.random() < 0.4:
            return rng.choice(self._ranges)
        is_signed = self._index_type != "unsigned"
        low = rng.choice(["0", "0", "0", "1", "2", "-1" if is_signed else "3"])
        high = rng.choice(["n", "n", "m", "3", "4", "7", "8", "n - 1" if is_signed else "m"])
        if not is_signed and high in "nm":
            high = f"(unsigned)({high} < 0 ? 0 : {high})"
        step = rng.choice([1] * 6 + [-1, -1, 2, 3, -2]) if is_signed else 1
        if is_uneven:
            edges = ["{}", "{}", "{} + 1", *["7 - {}", "{} - 1"] * is_signed]
            edge, step = rng.choice(edges).format(rng.choice(indices)), 1 if step > 0 else -1
            return rng.choice([(edge, high, step), (low, edge, step)])
        if indices and rng.random() < 0.15:
            return rng.choice([(indices[-1], high, step), (low, indices[-1], step)])
        self._ranges.append((low, high, step))
        return low, high, step

    def _statement(self, indices, scalars, may_branch=True):
        rng = self.rng
        value, kind = self._value(indices, scalars, 2), rng.random()
        if kind < 0.12 and may_branch:
            test = rng.choice(
                ["m > 4", "n & 1", f"{indices[-1]} & 1", f"{self._element(indices)} > 2"]
            )
            branches = [self._statement(indices, scalars, False) for _ in range(rng.randint(1, 2))]
            return f"if ({test}) " + " else ".join(f"{{ {each} }}" for each in branches)
        if self._is_tame and rng.random() < 0.7:
            kind = 1
        if kind < 0.2:
            return f"scratch = {value}; {self._element(indices, True)} = scratch;"
        if kind < 0.32:
            return (
                f"{rng.choice(['total', *scalars, *scalars])} {rng.choice(['+=', '-='])} {value};"
            )
        if kind < 0.35 and not self._is_tame:
            return rng.choice([
                f"if ({self._element(indices)} == 3) {rng.choice(['break', 'continue'])};",
                f"{self._element(indices, True)}++;",
                f"{self._element(indices, True)} = bump();",
                f"{self._element(indices, True)} = scratch;",
                f"total += {self._element(indices, True)}--;",
                f"{{ {self.type} *p = &{self._element(indices)}; p[1] = *p + 1; }}",
                f"{{ int at = {indices[-1]} + 2; a[at] = b[at - 1]; at++; }}",
                f"{{ struct {self.name}_pair two; two.first = {value}; "
                "two.second = 1; total += two.first; }",
                f"{{ int at = {indices[-1]} * 2; a[at] += a[at - 2]; }}",
            ])  # fmt: skip
        return f"{self._element(indices, True)} {rng.choice(['=', '=', '+=', '-='])} {value};"

    def _value(self, indices, scalars, depth):
        rng = self.rng
        if depth == 0 or rng.random() < 0.2:
            others = ["3", "TWO", f"({self.type})({indices[-1]} & 7)", *scalars, *scalars]
            return self._element(indices) if rng.random() < 0.75 else rng.choice(others)
        left, right = (self._value(indices, scalars, depth - 1) for _ in range(2))
        if self.type == "unsigned char":
            left, right = f"(unsigned char){left}", f"(unsigned char){right}"
        if rng.random() < 0.08:
            return f"({indices[-1]} > 2 ? {left} : {right})"
        if rng.random() < 0.08:
            guarded = rng.choice([left, right, f"{right} > 3", "m", self._element(indices)])
            return f"({self.type})({left} > 2 {rng.choice(['&&', '||'])} {guarded})"
        return f"({left} {rng.choice('+-**')} {right})"

    def _element(self, indices, is_target=False):
        rng = self.rng
        row = indices[max(len(indices) - 2, 0)]
        if self.shape == "wavefront" and self._index_type != "unsigned" and rng.random() < 0.9:
            offsets = [4, 4] if is_target else [rng.randint(3, 5), rng.randint(2, 6)]
            return f"x[{row} + {offsets[0]}][{indices[-1]} + {offsets[1]}]"
        if self.shape == "triangle" and rng.random() < 0.5:
            # As in a solver, where each row reads the results of the others.
            return f"a[{row if is_target else rng.choice(indices)}]"
        if self.shape == "triangle" and is_target and self._is_tame:
            return f"grid[{row} + 4][{indices[-1]} + 4]"
        if self._is_tame and rng.random() < 0.85:
            array = self._arrays[0] if is_target else rng.choice(self._arrays[1:])
        else:
            array = rng.choice(self._arrays)
        if self._index_type == "unsigned":
            signed = [f"(int){index}" for index in indices]
            if rng.random() < 0.7:
                return array + "".join(
                    f"[{rng.choice(indices)}]" for _ in range(1 + (array in ("x", "y", "grid")))
                )
            indices = signed
        if array in ("x", "y", "grid"):
            picked = rng.sample(indices, 2) if len(indices) > 1 else rng.sample([*indices, "2"], 2)
            return array + "".join(
                f"[{index} + {rng.choice([4] * (8 if self._is_tame else 2) + [3, 5, 6])}]"
                for index in picked
            )
        terms = []
        for place, index in enumerate(indices):
            if rng.random() < 0.7 or (is_target and self._is_tame):
                factor = rng.choice([""] * 5 + ["2 * ", "-", "" if place else f"{LARGEST + 3} * "])
                terms.append(factor + index)
        terms += rng.choice([[], [], ["1"], ["-1"], ["2"], ["n"]])
        if not self._is_tame and rng.random() < 0.05:
            terms.append(f"({indices[-1]} * {indices[0]} & 7)")
        return f"{array}[{' + '.join([*terms, *[str(MARGIN)] * (array == 'own')]) or 0}]"
