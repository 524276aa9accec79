/* The conversion to double ends the block, and both arms need its result. */
#include <stdio.h>

#define KEPT __attribute__((noinline))

KEPT double add(double a, double b) { return a + b; }

KEPT double pick(int negative, float a, int *code, float b)
{
    double wide = a * b + b;
    if (negative) {
        *code = 8;
        return -add(2.0, wide);
    }
    return 3 * add(4.0, wide);
}

int main(int argc, char **argv)
{
    int code;
    printf("%g ", pick(argc, argc + 0.5f, &code, argc + 2));
    printf("%g", pick(argc - 1, argc + 0.5f, &code, argc + 3));
    return 0;
}
