/* A neural network with one hidden layer, trained by back-propagation to imitate three formulas. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define NIN 8
#define NHID 12
#define NOUT 3
#define RATE 0.1f

static volatile uint32_t seed = 88139;
static uint32_t random_state;

/* Sixteen pseudo-random bits. */
static uint32_t next_random(void)
{
    random_state = random_state * 1664525u + 1013904223u;
    return random_state >> 16;
}

/* The last unit of a layer is the constant 1, whose weight is the bias. */
float in[NIN + 1], hid[NHID + 1], out[NOUT], want[NOUT];
float w1[NHID][NIN + 1], w2[NOUT][NHID + 1];
float dhid[NHID], dout[NOUT];

#define NOISE() (next_random() / 32768.0f - 1)
#define SQUASH(x) ((x) / (1 + fabsf(x)))
#define SLOPE(y) ((1 - fabsf(y)) * (1 - fabsf(y)))

void forward(void)
{
    int i, j;
    float sum;

    for (i = 0; i < NHID; i++) {
        sum = 0;
        for (j = 0; j <= NIN; j++)
            sum += w1[i][j] * in[j];
        hid[i] = SQUASH(sum);
    }
    for (i = 0; i < NOUT; i++) {
        out[i] = 0;
        for (j = 0; j <= NHID; j++)
            out[i] += w2[i][j] * hid[j];
    }
}

/* Returns the squared error before the weights change. */
float backward(void)
{
    int i, j;
    float sum, loss = 0;

    for (i = 0; i < NOUT; i++) {
        dout[i] = want[i] - out[i];
        loss += dout[i] * dout[i];
    }
    for (j = 0; j < NHID; j++) {
        sum = 0;
        for (i = 0; i < NOUT; i++)
            sum += dout[i] * w2[i][j];
        dhid[j] = sum * SLOPE(hid[j]);
    }
    for (i = 0; i < NOUT; i++)
        for (j = 0; j <= NHID; j++)
            w2[i][j] += RATE * dout[i] * hid[j];
    for (i = 0; i < NHID; i++)
        for (j = 0; j <= NIN; j++)
            w1[i][j] += RATE * dhid[i] * in[j];
    return loss;
}

int main(int argc, char **argv)
{
    int repeats = argc > 1 ? atoi(argv[1]) : 45;
    int r, i, j;
    double loss = 0;

    random_state = seed;
    in[NIN] = hid[NHID] = 1;
    for (i = 0; i < NHID; i++)
        for (j = 0; j <= NIN; j++)
            w1[i][j] = NOISE() / 2;
    for (r = 0; r < repeats; r++) {
        for (i = 0; i < NIN; i++)
            in[i] = NOISE();
        want[0] = in[0] * in[1];
        want[1] = (in[2] + in[3] - in[4]) / 3;
        want[2] = in[5] > in[6] ? in[5] : in[6];
        forward();
        loss += backward();
    }
    printf("backprop loss %.4f\n", loss);
    return 0;
}
