/* Heat diffusion in a plate with a moving source, by a five-point stencil in double precision. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define ROWS 18
#define COLUMNS 22
#define STEPS 4

static volatile uint32_t seed = 27581;
static uint32_t random_state;

/* Sixteen pseudo-random bits. */
static uint32_t next_random(void)
{
    random_state = random_state * 1664525u + 1013904223u;
    return random_state >> 16;
}

static double plate[ROWS][COLUMNS], scratch[ROWS][COLUMNS];

static void init_plate(int m, int n, double u[m][n], double v[m][n])
{
    int i, j;

    for (i = 0; i < m; i++)
        for (j = 0; j < n; j++)
            u[i][j] = v[i][j] = 20 + next_random() % 60;
}

/* Each step goes from u to v and back. The border keeps its temperature. */
void diffuse(int steps, int m, int n, double rate, double u[m][n], double v[m][n])
{
    double keep = 1 - 4 * rate;
    int t, i, j;

    for (t = 0; t < steps; t++) {
        for (i = 1; i < m - 1; i++)
            for (j = 1; j < n - 1; j++)
                v[i][j] = keep * u[i][j]
                          + rate * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]);
        for (i = 1; i < m - 1; i++)
            for (j = 1; j < n - 1; j++)
                u[i][j] = keep * v[i][j]
                          + rate * (v[i - 1][j] + v[i + 1][j] + v[i][j - 1] + v[i][j + 1]);
    }
}

static double mean(int m, int n, double u[m][n])
{
    double sum = 0;
    int i, j;

    for (i = 0; i < m; i++)
        for (j = 0; j < n; j++)
            sum += u[i][j];
    return sum / (m * n);
}

int main(int argc, char **argv)
{
    int repeats = argc > 1 ? atoi(argv[1]) : 1;
    double total = 0;

    random_state = seed;
    init_plate(ROWS, COLUMNS, plate, scratch);
    for (int r = 0; r < repeats; r++) {
        int row = 1 + next_random() % (ROWS - 2), column = 1 + next_random() % (COLUMNS - 2);
        plate[row][column] += 300;
        diffuse(STEPS, ROWS, COLUMNS, 0.15, plate, scratch);
        total += mean(ROWS, COLUMNS, plate);
    }
    printf("heat %.4f centre %.4f\n", total, plate[ROWS / 2][COLUMNS / 2]);
    return 0;
}
