/* A matrix and its transpose, each times a vector. Fused, the two nests share their loop overhead;
   tiled, the walk down the columns stays in the cache. */
#include <stdio.h>

#define N 128

static int matrix[N][N], by_rows[N], by_columns[N], left[N], right[N];

static void multiply(void)
{
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            by_rows[i] += matrix[i][j] ^ right[j];
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            by_columns[i] += matrix[j][i] ^ left[j];
}

int main(void)
{
    unsigned seed = 1, sum = 0;
    for (int at = 0; at < N * N; at++) {
        seed += seed << 3 | 5;
        matrix[at / N][at % N] = left[at % N] = seed >> 24;
        right[at % N] = seed >> 20 & 255;
    }
    for (int pass = 0; pass < 6; pass++) {
        multiply();
        left[pass] = by_rows[pass] & 255;
    }
    for (int i = 0; i < N; i++)
        sum = sum * 31 + by_rows[i] + by_columns[i];
    printf("%u\n", sum);
    return 0;
}
