/* SipHash-2-4, a keyed hash in 64-bit arithmetic, as the hash of a Bloom filter of short keys. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define FILTER_BITS 4096
#define PROBES 4
#define KEYS 250
#define POOL 1024

static volatile uint32_t seed = 59614;
static uint32_t random_state;

/* Sixteen pseudo-random bits. */
static uint32_t next_random(void)
{
    random_state = random_state * 1664525u + 1013904223u;
    return random_state >> 16;
}

struct sip {
    uint64_t v0, v1, v2, v3;
};

static uint64_t secret[2];
static uint32_t filter[FILTER_BITS / 32];
static uint8_t pool[POOL + 32];

static inline uint64_t rotate(uint64_t x, int n)
{
    return x << n | x >> (64 - n);
}

static void stir(struct sip *s, int rounds)
{
    while (rounds--) {
        s->v0 += s->v1;
        s->v2 += s->v3;
        s->v1 = rotate(s->v1, 13) ^ s->v0;
        s->v3 = rotate(s->v3, 16) ^ s->v2;
        s->v0 = rotate(s->v0, 32) + s->v3;
        s->v2 += s->v1;
        s->v1 = rotate(s->v1, 17) ^ s->v2;
        s->v3 = rotate(s->v3, 21) ^ s->v0;
        s->v2 = rotate(s->v2, 32);
    }
}

static void absorb(struct sip *s, uint64_t word)
{
    s->v3 ^= word;
    stir(s, 2);
    s->v0 ^= word;
}

static uint64_t little_endian(const uint8_t *bytes, unsigned count)
{
    uint64_t word = 0;

    while (count--)
        word = word << 8 | bytes[count];
    return word;
}

uint64_t siphash(const uint64_t key[2], const uint8_t *data, unsigned length)
{
    struct sip s = {key[0] ^ 0x736f6d6570736575, key[1] ^ 0x646f72616e646f6d,
                    key[0] ^ 0x6c7967656e657261, key[1] ^ 0x7465646279746573};
    unsigned left = length;

    for (; left >= 8; left -= 8, data += 8)
        absorb(&s, little_endian(data, 8));
    absorb(&s, little_endian(data, left) | (uint64_t)length << 56);
    s.v2 ^= 0xff;
    stir(&s, 4);
    return s.v0 ^ s.v1 ^ s.v2 ^ s.v3;
}

/* Adds a key, and says whether it seemed to be there already. */
static int test_and_add(const uint8_t *key, unsigned length)
{
    uint64_t hash = siphash(secret, key, length);
    int present = 1;

    for (int probe = 0; probe < PROBES; probe++, hash >>= 16) {
        unsigned bit = hash % FILTER_BITS;
        present &= filter[bit / 32] >> bit % 32;
        filter[bit / 32] |= 1u << bit % 32;
    }
    return present;
}

int main(int argc, char **argv)
{
    int repeats = argc > 1 ? atoi(argv[1]) : 4;
    uint32_t checksum = 0;

    random_state = seed;
    for (int i = 0; i < POOL + 32; i++)
        pool[i] = (uint8_t)next_random();
    secret[0] = little_endian(pool, 8);
    for (int r = 0; r < repeats; r++) {
        secret[1] = checksum;
        for (int i = 0; i < KEYS; i++) {
            unsigned start = next_random() % POOL;
            checksum += test_and_add(pool + start, 3 + start % 29);
        }
        for (int i = 0; i < FILTER_BITS / 32; i++) {
            checksum = checksum * 31 + filter[i];
            filter[i] = 0;
        }
    }
    printf("siphash %08x\n", (unsigned)checksum);
    return 0;
}
