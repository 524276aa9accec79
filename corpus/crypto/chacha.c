/* The ChaCha20 stream cipher, with its rounds written as macros. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define MESSAGE_SIZE 2000

#define ROTATE(v, n) ((v) << (n) | (v) >> (32 - (n)))
#define MIX(a, b, c, n) (x[a] += x[b], x[c] ^= x[a], x[c] = ROTATE(x[c], n))
#define QUARTER_ROUND(a, b, c, d) \
    do {                          \
        MIX(a, b, d, 16);         \
        MIX(c, d, b, 12);         \
        MIX(a, b, d, 8);          \
        MIX(c, d, b, 7);          \
    } while (0)
#define LOAD32(p) ((p)[0] | (p)[1] << 8 | (p)[2] << 16 | (uint32_t)(p)[3] << 24)

static volatile uint32_t seed = 87658;
static uint32_t random_state;

/* Sixteen pseudo-random bits. */
static uint32_t next_random(void)
{
    random_state = random_state * 1664525u + 1013904223u;
    return random_state >> 16;
}

typedef struct {
    uint32_t word[16];
} chacha_state;

static uint8_t message[MESSAGE_SIZE];

void chacha_init(chacha_state *state, const uint8_t key[32], const uint8_t nonce[12])
{
    static const uint8_t constant[] = "expand 32-byte k";

    for (int i = 0; i < 4; i++)
        state->word[i] = LOAD32(constant + 4 * i);
    for (int i = 0; i < 8; i++)
        state->word[4 + i] = LOAD32(key + 4 * i);
    state->word[12] = 0;
    for (int i = 0; i < 3; i++)
        state->word[13 + i] = LOAD32(nonce + 4 * i);
}

static void next_block(chacha_state *state, uint8_t *stream)
{
    uint32_t x[16];

    for (int i = 0; i < 16; i++)
        x[i] = state->word[i];
    for (int rounds = 20; rounds > 0; rounds -= 2) {
        QUARTER_ROUND(0, 4, 8, 12);
        QUARTER_ROUND(1, 5, 9, 13);
        QUARTER_ROUND(2, 6, 10, 14);
        QUARTER_ROUND(3, 7, 11, 15);
        QUARTER_ROUND(0, 5, 10, 15);
        QUARTER_ROUND(1, 6, 11, 12);
        QUARTER_ROUND(2, 7, 8, 13);
        QUARTER_ROUND(3, 4, 9, 14);
    }
    for (int i = 0; i < 16; i++) {
        uint32_t word = x[i] + state->word[i];
        for (int shift = 0; shift < 32; shift += 8)
            *stream++ = (uint8_t)(word >> shift);
    }
    state->word[12]++;
}

void chacha_encrypt(chacha_state *state, uint8_t *data, size_t length)
{
    uint8_t stream[64];

    while (length > 0) {
        size_t count = length < sizeof stream ? length : sizeof stream;
        next_block(state, stream);
        for (size_t i = 0; i < count; i++)
            data[i] ^= stream[i];
        data += count;
        length -= count;
    }
}

int main(int argc, char **argv)
{
    int repeats = argc > 1 ? atoi(argv[1]) : 10;
    uint32_t checksum = 0;
    chacha_state state;

    random_state = seed;
    for (int i = 0; i < MESSAGE_SIZE; i++)
        message[i] = (uint8_t)next_random();
    for (int r = 0; r < repeats; r++) {
        chacha_init(&state, message, message + 32);
        chacha_encrypt(&state, message, MESSAGE_SIZE);
    }
    for (int i = 0; i < MESSAGE_SIZE; i++)
        checksum = checksum * 31 + message[i];
    printf("chacha %08x\n", (unsigned)checksum);
    return 0;
}
