/* Motion estimation as in a video encoder: a full search for each block, then half-pixel steps. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define WIDTH 48
#define HEIGHT 40
#define BLOCK 8
#define RANGE 3

static volatile uint32_t seed = 64859;
static uint32_t random_state;

/* Sixteen pseudo-random bits. */
static uint32_t next_random(void)
{
    random_state = random_state * 1664525u + 1013904223u;
    return random_state >> 16;
}

struct match {
    int dx, dy, cost; /* the displacement is in half pixels */
};

static uint8_t frames[2][HEIGHT * WIDTH];

/* The sum of absolute differences. It gives up once that reaches the limit. */
int block_distance(const uint8_t *a, const uint8_t *b, int stride, int limit)
{
    int sum = 0;

    for (int y = 0; y < BLOCK && sum < limit; y++, a += stride, b += stride)
        for (int x = 0; x < BLOCK; x++)
            sum += abs(a[x] - b[x]);
    return sum;
}

int interpolated_distance(const uint8_t *a, const uint8_t *b, int stride, int dx, int dy)
{
    int sum = 0, right = dx & 1, down = dy & 1 ? stride : 0;

    b += (dy >> 1) * stride + (dx >> 1);
    for (int y = 0; y < BLOCK; y++, a += stride, b += stride)
        for (int x = 0; x < BLOCK; x++) {
            int error = a[x] - ((b[x] + b[x + right] + b[x + down] + b[x + right + down] + 2) >> 2);
            sum += error < 0 ? -error : error;
        }
    return sum;
}

struct match estimate(const uint8_t *block, const uint8_t *reference, int stride)
{
    struct match best = {0, 0, 256 * BLOCK * BLOCK}, whole;

    for (int dy = -RANGE; dy <= RANGE; dy++)
        for (int dx = -RANGE; dx <= RANGE; dx++) {
            int cost = block_distance(block, reference + dy * stride + dx, stride, best.cost);
            if (cost < best.cost)
                best = (struct match){2 * dx, 2 * dy, cost};
        }
    whole = best;
    for (int dy = whole.dy - 1; dy <= whole.dy + 1; dy++)
        for (int dx = whole.dx - 1; dx <= whole.dx + 1; dx++) {
            int cost = (dx | dy) & 1 ? interpolated_distance(block, reference, stride, dx, dy)
                                     : whole.cost;
            if (cost < best.cost)
                best = (struct match){dx, dy, cost};
        }
    return best;
}

/* A woven pattern, seen from a shaking camera with a noisy sensor. */
static void film(uint8_t *frame)
{
    unsigned left = next_random() % RANGE, top = next_random() % RANGE;

    for (unsigned y = top; y < top + HEIGHT; y++)
        for (unsigned x = left; x < left + WIDTH; x++)
            *frame++ = (uint8_t)(((x * 9 ^ y * 7) & 127) + (next_random() >> 12));
}

int main(int argc, char **argv)
{
    int repeats = argc > 1 ? atoi(argv[1]) : 2;
    uint32_t checksum = 0;

    random_state = seed;
    film(frames[1]);
    for (int r = 0; r < repeats; r++) {
        uint8_t *now = frames[r & 1], *before = frames[~r & 1];

        film(now);
        for (int y = RANGE + 1; y + BLOCK + RANGE < HEIGHT; y += BLOCK)
            for (int x = RANGE + 1; x + BLOCK + RANGE < WIDTH; x += BLOCK) {
                struct match m = estimate(now + y * WIDTH + x, before + y * WIDTH + x, WIDTH);
                checksum = checksum * 31 + (m.cost * 256 + m.dy * 16 + m.dx);
            }
    }
    printf("motion %08x\n", (unsigned)checksum);
    return 0;
}
