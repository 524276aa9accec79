/* The Burrows-Wheeler transform by Shell sort, then move-to-front coding, and their inverses. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BLOCK 700

static volatile uint32_t seed = 48458;
static uint32_t random_state;

/* Sixteen pseudo-random bits. */
static uint32_t next_random(void)
{
    random_state = random_state * 1664525u + 1013904223u;
    return random_state >> 16;
}

static uint8_t text[2 * BLOCK], last[BLOCK], restored[BLOCK];
static short order[BLOCK];

static int comes_after(const uint8_t *a, const uint8_t *b, int n)
{
    do {
        if (*a != *b)
            return *a > *b;
        a++, b++;
    } while (--n);
    return 0;
}

/* The block needs room for a second copy of itself. Returns the row of the unrotated block. */
int transform(uint8_t *block, int n, uint8_t *out)
{
    int gap = 1, row = 0;

    memcpy(block + n, block, n);
    for (int i = 0; i < n; i++)
        order[i] = (short)i;
    while (gap < n / 3)
        gap = 3 * gap + 1;
    for (; gap > 0; gap /= 3)
        for (int i = gap; i < n; i++) {
            short held = order[i];
            int j = i;
            for (; j >= gap && comes_after(block + order[j - gap], block + held, n); j -= gap)
                order[j] = order[j - gap];
            order[j] = held;
        }
    for (int i = 0; i < n; i++) {
        out[i] = block[order[i] + n - 1];
        if (order[i] == 0)
            row = i;
    }
    return row;
}

void invert(const uint8_t *in, int n, int row, uint8_t *out)
{
    short first[257] = {0};

    for (int i = 0; i < n; i++)
        first[in[i] + 1]++;
    for (int c = 1; c < 256; c++)
        first[c] += first[c - 1];
    for (int i = 0; i < n; i++)
        order[first[in[i]]++] = (short)i;
    for (int i = 0; i < n; i++) {
        row = order[row];
        out[i] = in[row];
    }
}

void move_to_front(uint8_t *data, int n, int decoding)
{
    uint8_t recent[256];

    for (int c = 0; c < 256; c++)
        recent[c] = (uint8_t)c;
    for (; n > 0; n--, data++) {
        int rank = 0;
        uint8_t symbol;

        if (decoding)
            rank = *data;
        else
            while (recent[rank] != *data)
                rank++;
        symbol = recent[rank];
        *data = decoding ? symbol : (uint8_t)rank;
        for (; rank > 0; rank--)
            recent[rank] = recent[rank - 1];
        recent[0] = symbol;
    }
}

int main(int argc, char **argv)
{
    int repeats = argc > 1 ? atoi(argv[1]) : 2;
    uint32_t checksum = 0;

    random_state = seed;
    for (int r = 0; r < repeats; r++) {
        int row;
        for (int i = 0; i < BLOCK; i++)
            text[i] = i > 40 && next_random() % 3 ? text[i - 37] : 'a' + next_random() % 20;
        row = transform(text, BLOCK, last);
        move_to_front(last, BLOCK, 0);
        for (int i = 0; i < BLOCK; i++)
            checksum = checksum * 31 + last[i];
        move_to_front(last, BLOCK, 1);
        invert(last, BLOCK, row, restored);
        checksum += memcmp(text, restored, BLOCK) != 0;
    }
    printf("blocksort %08x\n", (unsigned)checksum);
    return 0;
}
