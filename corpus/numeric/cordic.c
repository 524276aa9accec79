/* Fixed-point CORDIC: points go to polar form, are turned and shrunk, and come back. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define POINTS 200
#define ITERATIONS 16
#define HALF_TURN 0x80000000u /* angles wrap around with their 32 bits */
#define INVERSE_GAIN 39797    /* 0.60725 in Q16 */

static volatile uint32_t seed = 19693;
static uint32_t random_state;

/* Sixteen pseudo-random bits. */
static uint32_t next_random(void)
{
    random_state = random_state * 1664525u + 1013904223u;
    return random_state >> 16;
}

static const uint32_t arctangent[ITERATIONS] = {
    536870912, 316933406, 167458907, 85004756, 42667331, 21354465, 10679838, 5340245,
    2670163,   1335087,   667544,    333772,   166886,   83443,    41722,    20861,
};

static int32_t xs[POINTS], ys[POINTS];

static int32_t multiply_q16(int32_t a, int32_t b)
{
    return (int32_t)(((int64_t)a * b + 0x8000) >> 16);
}

void to_polar(int32_t x, int32_t y, int32_t *radius, uint32_t *angle)
{
    *angle = 0;
    if (x < 0) {
        x = -x;
        y = -y;
        *angle = HALF_TURN;
    }
    for (int i = 0; i < ITERATIONS; i++) {
        int32_t dx = y >> i, dy = x >> i;
        if (y > 0) {
            x += dx;
            y -= dy;
            *angle += arctangent[i];
        } else {
            x -= dx;
            y += dy;
            *angle -= arctangent[i];
        }
    }
    *radius = multiply_q16(x, INVERSE_GAIN);
}

void to_cartesian(int32_t radius, uint32_t angle, int32_t *x, int32_t *y)
{
    *x = multiply_q16(radius, INVERSE_GAIN);
    *y = 0;
    if (angle + HALF_TURN / 2 >= HALF_TURN) {
        *x = -*x;
        angle += HALF_TURN;
    }
    for (int i = 0; i < ITERATIONS; i++) {
        int sign = angle < HALF_TURN ? 1 : -1;
        int32_t turned = *x - sign * (*y >> i);
        *y += sign * (*x >> i);
        *x = turned;
        angle -= sign * arctangent[i];
    }
}

int main(int argc, char **argv)
{
    int repeats = argc > 1 ? atoi(argv[1]) : 8;
    uint32_t checksum = 0;

    random_state = seed;
    for (int r = 0; r < repeats; r++) {
        for (int i = 0; i < POINTS; i++) {
            int32_t radius, push = ((int32_t)next_random() - 32768) * 64;
            uint32_t angle;

            to_polar(xs[i] + push, ys[i], &radius, &angle);
            to_cartesian(radius - radius / 8, angle + (uint32_t)radius * 300, &xs[i], &ys[i]);
            checksum = checksum * 31 + (uint32_t)(xs[i] ^ ys[i]);
        }
    }
    printf("cordic %08x\n", (unsigned)checksum);
    return 0;
}
