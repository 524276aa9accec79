/* Reed-Solomon code over GF(256): Berlekamp-Massey, Chien's search and Forney's formula. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NN 120 /* symbols in a block; symbol i is the coefficient of x^i */
#define NPAR 16 /* of which the first NPAR are parity */

static volatile uint32_t seed = 14591;
static uint32_t random_state;

/* Sixteen pseudo-random bits. */
static uint32_t next_random(void)
{
    random_state = random_state * 1664525u + 1013904223u;
    return random_state >> 16;
}

typedef unsigned char gf;

gf antilog[510], logof[256], gen[NPAR + 1];
gf block[NN], syn[NPAR], locator[NPAR + 1];

gf gmul(gf a, gf b)
{
    return a && b ? antilog[logof[a] + logof[b]] : 0;
}

gf gdiv(gf a, gf b)
{
    return a ? antilog[logof[a] + 255 - logof[b]] : 0;
}

gf horner(const gf *p, int n, gf x)
{
    gf y = 0;

    while (--n >= 0)
        y = gmul(y, x) ^ p[n];
    return y;
}

/* Coefficient k of the product of p and q. */
gf convolve(const gf *p, const gf *q, int k)
{
    gf sum = 0;

    for (q += k; k > 0; k--)
        sum ^= gmul(*p++, *q--);
    return sum ^ gmul(*p, *q);
}

void setup(void)
{
    int i, j, x = 1;

    for (i = 0; i < 255; i++) {
        antilog[i] = antilog[i + 255] = x;
        logof[x] = i;
        if ((x <<= 1) & 0x100)
            x ^= 0x11d;
    }
    gen[0] = 1;
    for (i = 1; i <= NPAR; i++)
        for (j = i; j >= 0; j--)
            gen[j] = gmul(gen[j], antilog[i]) ^ (j ? gen[j - 1] : 0);
}

void add_parity(void)
{
    int i, j;
    gf feedback;

    memset(block, 0, NPAR);
    for (i = NN - 1; i >= NPAR; i--) {
        feedback = block[i] ^ block[NPAR - 1];
        for (j = NPAR - 1; j > 0; j--)
            block[j] = block[j - 1] ^ gmul(feedback, gen[j]);
        block[0] = gmul(feedback, gen[0]);
    }
}

/* Returns the number of errors. */
int find_locator(void)
{
    gf old[NPAR + 1] = {1}, saved[NPAR + 1], miss, oldmiss = 1;
    int n, i, degree = 0, gap = 1;

    memcpy(locator, old, sizeof old);
    for (n = 0; n < NPAR; n++, gap++) {
        if ((miss = convolve(locator, syn, n)) == 0)
            continue;
        memcpy(saved, locator, sizeof saved);
        for (i = gap; i <= NPAR; i++)
            locator[i] ^= gmul(gdiv(miss, oldmiss), old[i - gap]);
        if (2 * degree <= n) {
            degree = n + 1 - degree;
            memcpy(old, saved, sizeof old);
            oldmiss = miss;
            gap = 0;
        }
    }
    return degree;
}

int correct(void)
{
    gf omega[NPAR], slope[NPAR], x;
    int i, errors;

    for (i = 0; i < NPAR; i++)
        syn[i] = horner(block, NN, antilog[i + 1]);
    errors = find_locator();
    for (i = 0; i < errors; i++) {
        omega[i] = convolve(locator, syn, i);
        slope[i] = i & 1 ? 0 : locator[i + 1];
    }
    for (i = 0; i < NN; i++) {
        x = antilog[255 - i];
        if (horner(locator, errors + 1, x) == 0)
            block[i] ^= gdiv(horner(omega, errors, x), horner(slope, errors, x));
    }
    return errors;
}

int main(int argc, char **argv)
{
    int repeats = argc > 1 ? atoi(argv[1]) : 8;
    uint32_t checksum = 0;
    int i, at;

    random_state = seed;
    setup();
    while (repeats-- > 0) {
        for (i = NPAR; i < NN; i++)
            block[i] = (gf)next_random();
        add_parity();
        for (i = next_random() % (NPAR / 2); i >= 0; i--) {
            at = next_random() % NN;
            block[at] ^= (gf)next_random();
        }
        checksum += correct();
        for (i = 0; i < NN; i++)
            checksum = checksum * 31 + block[i];
    }
    printf("reedsolomon %08x\n", (unsigned)checksum);
    return 0;
}
