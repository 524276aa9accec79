/* A memory allocator with boundary tags and free lists by size, under a random load. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define WORDS 6000
#define BINS 8
#define SLOTS 128
#define MIN_BLOCK 4 /* two tags and two links */
#define NONE 0

static volatile uint32_t seed = 16370;
static uint32_t random_state;

/* Sixteen pseudo-random bits. */
static uint32_t next_random(void)
{
    random_state = random_state * 1664525u + 1013904223u;
    return random_state >> 16;
}

/* A block is known by the index of its first word. That and its last hold its size and state. */
struct arena {
    unsigned bin[BINS], word[WORDS];
};

static unsigned size_of(const struct arena *a, unsigned b) { return a->word[b] >> 1; }
static int in_use(const struct arena *a, unsigned b) { return a->word[b] & 1; }
static unsigned after(const struct arena *a, unsigned b) { return b + size_of(a, b); }
static unsigned *next_of(struct arena *a, unsigned b) { return &a->word[b + 1]; }
static unsigned *previous_of(struct arena *a, unsigned b) { return &a->word[b + 2]; }

static void set_tags(struct arena *a, unsigned b, unsigned size, unsigned used)
{
    a->word[b] = a->word[b + size - 1] = size << 1 | used;
}

static int bin_for(unsigned size)
{
    int bin = 0;

    while ((size >>= 1) >= MIN_BLOCK && bin < BINS - 1)
        bin++;
    return bin;
}

static void enlist(struct arena *a, unsigned b, unsigned size)
{
    unsigned *first = &a->bin[bin_for(size)];

    set_tags(a, b, size, 0);
    *next_of(a, b) = *first;
    *previous_of(a, b) = NONE;
    if (*first != NONE)
        *previous_of(a, *first) = b;
    *first = b;
}

/* Returns the block's size. */
static unsigned delist(struct arena *a, unsigned b)
{
    unsigned next = *next_of(a, b), previous = *previous_of(a, b);

    if (previous != NONE)
        *next_of(a, previous) = next;
    else
        a->bin[bin_for(size_of(a, b))] = next;
    if (next != NONE)
        *previous_of(a, next) = previous;
    return size_of(a, b);
}

static unsigned *claim(struct arena *a, unsigned b, unsigned size)
{
    unsigned spare = delist(a, b) - size;

    if (spare >= MIN_BLOCK)
        enlist(a, b + size, spare);
    else
        size += spare;
    set_tags(a, b, size, 1);
    return &a->word[b + 1];
}

unsigned *arena_allocate(struct arena *a, unsigned words)
{
    unsigned size = words + 2 < MIN_BLOCK ? MIN_BLOCK : words + 2;

    for (int bin = bin_for(size); bin < BINS; bin++)
        for (unsigned b = a->bin[bin]; b != NONE; b = *next_of(a, b))
            if (size_of(a, b) >= size)
                return claim(a, b, size);
    return NULL;
}

void arena_release(struct arena *a, const unsigned *data)
{
    unsigned b = (unsigned)(data - a->word) - 1, size = size_of(a, b);

    if (!in_use(a, after(a, b)))
        size += delist(a, after(a, b));
    if (!in_use(a, b - 1)) {
        b -= size_of(a, b - 1);
        size += delist(a, b);
    }
    enlist(a, b, size);
}

void arena_init(struct arena *a)
{
    set_tags(a, 0, 1, 1);
    set_tags(a, WORDS - 1, 1, 1);
    enlist(a, 1, WORDS - 2);
}

int main(int argc, char **argv)
{
    int repeats = argc > 1 ? atoi(argv[1]) : 6;
    static struct arena arena;
    static unsigned *held[SLOTS];
    uint32_t checksum = 0;

    random_state = seed;
    arena_init(&arena);
    for (int r = 0; r < repeats; r++)
        for (int i = 0; i < 4 * SLOTS; i++) {
            unsigned **slot = &held[next_random() % SLOTS], bits = next_random();
            if (*slot) {
                checksum = checksum * 31 + **slot;
                arena_release(&arena, *slot);
            }
            if ((*slot = arena_allocate(&arena, 1 + ((bits & 127) >> (bits >> 14)))) != NULL)
                **slot = (unsigned)(*slot - arena.word);
        }
    printf("allocator %08x\n", (unsigned)checksum);
    return 0;
}
