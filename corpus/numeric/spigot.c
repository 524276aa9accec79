/* Digits of pi by the spigot algorithm of Rabinowitz and Wagon, one at a time, and their tally. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define MAXDIGITS 140
#define TERMS(n) (10 * (n) / 3 + 2)

static volatile uint32_t seed = 38579;
static uint32_t random_state;

/* Sixteen pseudo-random bits. */
static uint32_t next_random(void)
{
    random_state = random_state * 1664525u + 1013904223u;
    return random_state >> 16;
}

int rem[TERMS(MAXDIGITS)];
char digits[MAXDIGITS];
int tally[10];

/* Multiplies the mixed-radix fraction by ten, and returns its whole part: 0 to 10. */
int shift(int terms)
{
    register int i, x, carry;

    carry = 0;
    for (i = terms - 1; i > 0; i--) {
        x = 10 * rem[i] + carry;
        rem[i] = x % (2 * i + 1);
        carry = x / (2 * i + 1) * i;
    }
    x = 10 * rem[0] + carry;
    rem[0] = x % 10;
    return x / 10;
}

void spigot(int n)
{
    int i, j;

    for (i = 0; i < TERMS(n); i++)
        rem[i] = 2;
    for (i = 0; i < n; i++) {
        digits[i] = shift(TERMS(n));
        for (j = i; j > 0 && digits[j] > 9; j--) {
            digits[j] -= 10;
            digits[j - 1]++;
        }
    }
}

int main(int argc, char **argv)
{
    int repeats = argc > 1 ? atoi(argv[1]) : 1;
    uint32_t checksum = 0;
    int i, n;

    random_state = seed;
    while (repeats-- > 0) {
        n = MAXDIGITS - next_random() % 20;
        spigot(n);
        for (i = 0; i < n; i++)
            checksum = checksum * 31 + ++tally[(int)digits[i]] + digits[i];
    }
    printf("spigot %08x\n", (unsigned)checksum);
    return 0;
}
