/* Base64 with MIME's line breaks, encoded and decoded by walking pointers. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define MAXLEN 2000
#define GROUPS_PER_LINE 19

static volatile uint32_t seed = 64704;
static uint32_t random_state;

/* Sixteen pseudo-random bits. */
static uint32_t next_random(void)
{
    random_state = random_state * 1664525u + 1013904223u;
    return random_state >> 16;
}

char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
unsigned char plain[MAXLEN];
char coded[2 * MAXLEN];

void encode(register const unsigned char *p, int n, register char *q)
{
    int groups = 0;

    for (; n >= 3; n -= 3, p += 3) {
        *q++ = alphabet[p[0] >> 2];
        *q++ = alphabet[(p[0] & 03) << 4 | p[1] >> 4];
        *q++ = alphabet[(p[1] & 017) << 2 | p[2] >> 6];
        *q++ = alphabet[p[2] & 077];
        if (++groups == GROUPS_PER_LINE) {
            *q++ = '\n';
            groups = 0;
        }
    }
    if (n > 0) {
        int second = n == 2 ? p[1] : 0;
        *q++ = alphabet[p[0] >> 2];
        *q++ = alphabet[(p[0] & 03) << 4 | second >> 4];
        *q++ = n == 2 ? alphabet[(second & 017) << 2] : '=';
        *q++ = '=';
    }
    *q = '\0';
}

/* Skips what is not in the alphabet, and returns the number of bytes. */
int decode(register const char *p, unsigned char *start)
{
    register unsigned char *q = start;
    register unsigned held = 0;
    int c, bits = 0;

    while ((c = *p++) != '\0' && c != '=') {
        if (c >= 'A' && c <= 'Z')
            c -= 'A';
        else if (c >= 'a' && c <= 'z')
            c -= 'a' - 26;
        else if (c >= '0' && c <= '9')
            c += 52 - '0';
        else if (c == '+')
            c = 62;
        else if (c == '/')
            c = 63;
        else
            continue;
        held = held << 6 | c;
        if ((bits += 6) >= 8) {
            bits -= 8;
            *q++ = (unsigned char)(held >> bits);
        }
    }
    return (int)(q - start);
}

int main(int argc, char **argv)
{
    int repeats = argc > 1 ? atoi(argv[1]) : 8;
    uint32_t checksum = 0;
    int i, n;

    random_state = seed;
    for (i = 0; i < MAXLEN; i++)
        plain[i] = (unsigned char)next_random();
    while (repeats-- > 0) {
        /* Each repeat drops a few bytes from the front, which regroups the rest. */
        i = 1 + next_random() % 5;
        encode(plain + i, MAXLEN - i, coded);
        n = decode(coded, plain);
        while (n < MAXLEN)
            plain[n++] = coded[next_random() % MAXLEN];
        checksum = checksum * 31 + plain[0];
    }
    for (i = 0; i < MAXLEN; i++)
        checksum = checksum * 31 + plain[i];
    printf("base64 %08x\n", (unsigned)checksum);
    return 0;
}
