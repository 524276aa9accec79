/* An adaptive binary range coder, which codes each byte as eight decisions down a tree. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define LENGTH 600
#define PRECISION 12
#define INERTIA 4

static volatile uint32_t seed = 54615;
static uint32_t random_state;

/* Sixteen pseudo-random bits. */
static uint32_t next_random(void)
{
    random_state = random_state * 1664525u + 1013904223u;
    return random_state >> 16;
}

struct coder {
    uint32_t low, high, code;
    uint8_t *next;
    uint16_t odds[256]; /* of a one, at each node of the tree */
};

static uint8_t message[LENGTH], packed[8 * LENGTH], unpacked[LENGTH];

static void start(struct coder *c, uint8_t *stream)
{
    c->low = c->code = 0;
    c->high = UINT32_MAX;
    c->next = stream;
    for (int i = 0; i < 256; i++)
        c->odds[i] = 1 << (PRECISION - 1);
}

static uint32_t split(const struct coder *c, int node)
{
    return c->low + (uint32_t)((uint64_t)(c->high - c->low) * c->odds[node] >> PRECISION);
}

static void narrow(struct coder *c, int node, uint32_t middle, int bit)
{
    if (bit) {
        c->high = middle;
        c->odds[node] += ((1 << PRECISION) - c->odds[node]) >> INERTIA;
    } else {
        c->low = middle + 1;
        c->odds[node] -= c->odds[node] >> INERTIA;
    }
}

static int settled(const struct coder *c)
{
    return (c->low ^ c->high) >> 24 == 0;
}

static uint8_t shift_out(struct coder *c)
{
    uint8_t top = c->low >> 24;

    c->low <<= 8;
    c->high = c->high << 8 | 0xff;
    return top;
}

size_t pack(const uint8_t *in, size_t length, uint8_t *out)
{
    struct coder c;

    start(&c, out);
    for (size_t i = 0; i < length; i++)
        for (int place = 7, node = 1; place >= 0; place--) {
            int bit = in[i] >> place & 1;
            narrow(&c, node, split(&c, node), bit);
            node = 2 * node + bit;
            while (settled(&c))
                *c.next++ = shift_out(&c);
        }
    for (int i = 0; i < 4; i++)
        *c.next++ = shift_out(&c);
    return (size_t)(c.next - out);
}

void unpack(uint8_t *in, uint8_t *out, size_t length)
{
    struct coder c;

    start(&c, in);
    for (int i = 0; i < 4; i++)
        c.code = c.code << 8 | *c.next++;
    while (length--) {
        int node = 1;
        do {
            uint32_t middle = split(&c, node);
            int bit = c.code <= middle;
            narrow(&c, node, middle, bit);
            node = 2 * node + bit;
            while (settled(&c)) {
                shift_out(&c);
                c.code = c.code << 8 | *c.next++;
            }
        } while (node < 256);
        *out++ = (uint8_t)node;
    }
}

int main(int argc, char **argv)
{
    int repeats = argc > 1 ? atoi(argv[1]) : 2;
    uint32_t checksum = 0;

    random_state = seed;
    for (int r = 0; r < repeats; r++) {
        for (int i = 0; i < LENGTH; i++) {
            uint32_t bits = next_random();
            message[i] = 'a' + (bits & bits >> 8 & 31);
        }
        checksum += (uint32_t)pack(message, LENGTH, packed);
        unpack(packed, unpacked, LENGTH);
        for (int i = 0; i < LENGTH; i++)
            checksum = checksum * 31 + unpacked[i];
    }
    printf("rangecoder %08x\n", (unsigned)checksum);
    return 0;
}
