/* Conjugate gradients on a sparse matrix in compressed rows: the voltages in a resistor mesh. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SIDE 10
#define NODES (SIDE * SIDE)
#define MAX_ITERATIONS 30

static volatile uint32_t seed = 61447;
static uint32_t random_state;

/* Sixteen pseudo-random bits. */
static uint32_t next_random(void)
{
    random_state = random_state * 1664525u + 1013904223u;
    return random_state >> 16;
}

struct sparse {
    int rows;
    int *row_start, *column;
    float *value;
};

static float current[NODES], voltage[NODES], residual[NODES], direction[NODES], product[NODES];

void multiply(const struct sparse *a, const float *x, float *y)
{
    for (int i = 0; i < a->rows; i++) {
        float sum = 0;
        for (int k = a->row_start[i]; k < a->row_start[i + 1]; k++)
            sum += a->value[k] * x[a->column[k]];
        y[i] = sum;
    }
}

float dot(int n, const float *x, const float *y)
{
    float sum = 0;

    while (n--)
        sum += *x++ * *y++;
    return sum;
}

/* out = x + scale * y */
void add_scaled(int n, float *out, const float *x, float scale, const float *y)
{
    for (int i = 0; i < n; i++)
        out[i] = x[i] + scale * y[i];
}

void solve(const struct sparse *a, const float *b, float *x)
{
    int n = a->rows;
    float error = dot(n, b, b), goal = error * 1e-7f;

    memset(x, 0, n * sizeof *x);
    memcpy(residual, b, n * sizeof *b);
    memcpy(direction, b, n * sizeof *b);
    for (int i = 0; i < MAX_ITERATIONS && error > goal; i++) {
        float step, previous = error;

        multiply(a, direction, product);
        step = error / dot(n, direction, product);
        add_scaled(n, x, x, step, direction);
        add_scaled(n, residual, residual, -step, product);
        error = dot(n, residual, residual);
        add_scaled(n, direction, residual, error / previous, direction);
    }
}

/* Each node is joined to its neighbours, and leaks to the ground. */
static void build_mesh(struct sparse *a)
{
    static const int dx[] = {0, -1, 0, 1, 0}, dy[] = {-1, 0, 0, 0, 1};
    int used = 0;

    for (int node = 0; node < NODES; node++) {
        a->row_start[node] = used;
        for (int d = 0; d < 5; d++) {
            int x = node % SIDE + dx[d], y = node / SIDE + dy[d];
            if (x < 0 || x >= SIDE || y < 0 || y >= SIDE)
                continue;
            a->column[used] = y * SIDE + x;
            a->value[used++] = d == 2 ? 4.1f + next_random() / 131072.0f : -1;
        }
    }
    a->row_start[NODES] = used;
}

int main(int argc, char **argv)
{
    int repeats = argc > 1 ? atoi(argv[1]) : 1;
    static int row_start[NODES + 1], column[5 * NODES];
    static float value[5 * NODES];
    struct sparse mesh = {NODES, row_start, column, value};
    double power = 0;

    random_state = seed;
    build_mesh(&mesh);
    for (int r = 0; r < repeats; r++) {
        for (int i = 0; i < NODES; i++)
            current[i] = next_random() / 32768.0f - 1;
        solve(&mesh, current, voltage);
        power += dot(NODES, current, voltage);
    }
    printf("conjgrad power %.4f\n", power);
    return 0;
}
