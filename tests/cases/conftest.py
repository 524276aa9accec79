import pytest

KERNEL = """
#include <stdio.h>
volatile int size = 300;
int data[400];
static int weigh(const int *values, int count, int scale) {
    int sum = 0;
    for (int i = 0; i < count; i++) sum += values[i] * scale;
    return sum;
}
static int work(void) {
    int total = 0, count = size;
    for (int i = 0; i < count; i++) data[i] = i ^ count;
    /* With a constant bound, some recipes would unroll this up to the limit on a build. */
    for (int round = 0; round < count / 15; round++)
        total ^= weigh(data + round, count, total & 7) + round;
    return total;
}
"""


@pytest.fixture
def kernel(write, llvm):
    """Writes a program with a loop worth tuning, whose `main` can call `work()`."""

    def write_kernel(main='int main(void) { printf("%d\\n", work()); return 0; }', name="prog.c"):
        return write(name, f"{KERNEL}{main}\n")

    return write_kernel
