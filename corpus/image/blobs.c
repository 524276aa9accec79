/* Labels the connected regions of a bitmap in two passes with union-find, and measures them. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define H 48
#define W 64
#define MAX_LABELS (H * W / 4 + 1)

static volatile uint32_t seed = 23021;
static uint32_t random_state;

/* Sixteen pseudo-random bits. */
static uint32_t next_random(void)
{
    random_state = random_state * 1664525u + 1013904223u;
    return random_state >> 16;
}

struct region {
    int area, sum_x, sum_y, perimeter;
};

/* Both have a border of background. */
static unsigned char bitmap[H + 2][W + 2];
static short labels[H + 2][W + 2];
static short parent[MAX_LABELS];
static struct region regions[MAX_LABELS];

static int find(int a)
{
    for (; parent[a] != a; a = parent[a])
        parent[a] = parent[parent[a]];
    return a;
}

static int unite(int a, int b)
{
    a = find(a);
    b = find(b);
    return a < b ? (parent[b] = a) : (parent[a] = b);
}

/* Pixels that touch at a corner are connected. Returns the number of regions. */
int label_regions(int h, int w, unsigned char in[][w + 2], short out[][w + 2])
{
    int used = 0, count = 0;

    for (int y = 1; y <= h; y++)
        for (int x = 1; x <= w; x++) {
            int label = 0;
            if (in[y][x]) {
                label = out[y][x - 1];
                for (int k = -1; k <= 1; k++) {
                    int above = out[y - 1][x + k];
                    if (above && above != label)
                        label = label ? unite(label, above) : above;
                }
                if (!label) {
                    label = ++used;
                    parent[label] = label;
                }
            }
            out[y][x] = label;
        }
    /* A parent is never above its child, so it has its final number first. */
    for (int a = 1; a <= used; a++)
        parent[a] = parent[a] == a ? ++count : parent[parent[a]];
    for (int y = 1; y <= h; y++)
        for (int x = 1; x <= w; x++)
            out[y][x] = parent[out[y][x]];
    return count;
}

void measure(int h, int w, short in[][w + 2], struct region *region)
{
    for (int y = 1; y <= h; y++)
        for (int x = 1; x <= w; x++)
            if (in[y][x]) {
                struct region *r = region + in[y][x];
                r->area++;
                r->sum_x += x;
                r->sum_y += y;
                r->perimeter += !in[y - 1][x] + !in[y + 1][x] + !in[y][x - 1] + !in[y][x + 1];
            }
}

int main(int argc, char **argv)
{
    int repeats = argc > 1 ? atoi(argv[1]) : 4;
    uint32_t checksum = 0;

    random_state = seed;
    for (int y = 1; y <= H; y++)
        for (int x = 1; x <= W; x++)
            bitmap[y][x] = next_random() < 25000;
    for (int r = 0; r < repeats; r++) {
        unsigned char *row = bitmap[1 + next_random() % H];
        int count;

        for (int x = 1; x <= W; x++)
            row[x] = next_random() < 25000;
        count = label_regions(H, W, bitmap, labels);
        measure(H, W, labels, regions);
        for (struct region *p = regions + 1; p <= regions + count; p++) {
            checksum = checksum * 31 + (p->sum_y / p->area * W + p->sum_x / p->area) * p->perimeter;
            *p = (struct region){0};
        }
    }
    printf("blobs %08x\n", (unsigned)checksum);
    return 0;
}
