/* Dense linear systems by LU factorisation with partial pivoting, in double precision. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define ORDER 28
#define AT(i, j) a[(i) * stride + (j)]

static volatile uint32_t seed = 35304;
static uint32_t random_state;

/* Sixteen pseudo-random bits. */
static uint32_t next_random(void)
{
    random_state = random_state * 1664525u + 1013904223u;
    return random_state >> 16;
}

static double matrix[ORDER * ORDER], rhs[ORDER];
static int pivots[ORDER];

/* Overwrites a with L and U. Returns 0 if it is singular. */
int factorise(double *a, int stride, int n, int *pivot)
{
    for (int k = 0; k < n; k++) {
        int best = k;
        for (int i = k + 1; i < n; i++)
            if (fabs(AT(i, k)) > fabs(AT(best, k)))
                best = i;
        if (AT(best, k) == 0)
            return 0;
        pivot[k] = best;
        if (best != k)
            for (int j = 0; j < n; j++) {
                double held = AT(k, j);
                AT(k, j) = AT(best, j);
                AT(best, j) = held;
            }
        for (int i = k + 1; i < n; i++) {
            AT(i, k) /= AT(k, k);
            for (int j = k + 1; j < n; j++)
                AT(i, j) -= AT(i, k) * AT(k, j);
        }
    }
    return 1;
}

/* Overwrites b with the solution. */
void substitute(const double *a, int stride, int n, const int *pivot, double *b)
{
    for (int i = 0; i < n; i++) {
        double sum = b[pivot[i]];
        b[pivot[i]] = b[i];
        for (int j = 0; j < i; j++)
            sum -= AT(i, j) * b[j];
        b[i] = sum;
    }
    for (int i = n - 1; i >= 0; i--) {
        for (int j = i + 1; j < n; j++)
            b[i] -= AT(i, j) * b[j];
        b[i] /= AT(i, i);
    }
}

int main(int argc, char **argv)
{
    int repeats = argc > 1 ? atoi(argv[1]) : 1;
    double total = 0;

    random_state = seed;
    for (int r = 0; r < repeats; r++) {
        for (int i = 0; i < ORDER * ORDER; i++)
            matrix[i] = (int)next_random() - 32768;
        for (int i = 0; i < ORDER; i++) {
            /* One large entry in each row and column keeps the system well conditioned. */
            matrix[i * ORDER + (i * 5 + r) % ORDER] = 1e6;
            rhs[i] = next_random() * 100;
        }
        if (!factorise(matrix, ORDER, ORDER, pivots))
            return 1;
        substitute(matrix, ORDER, ORDER, pivots, rhs);
        for (int i = 0; i < ORDER; i++)
            total += rhs[i] * (i + 1);
    }
    printf("gauss %.4f\n", total);
    return 0;
}
