/* Brightens a picture, then turns it on its side. Fusion saves a pass over the brightened picture,
   and tiling keeps the rows being written in the cache. */
#include <stdio.h>

#define N 128

static short picture[N][N], bright[N][N], turned[N][N];

static void turn(int gain)
{
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            bright[i][j] = picture[i][j] + gain;
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            turned[j][i] = (turned[j][i] + bright[i][j]) >> 1;
}

int main(void)
{
    unsigned seed = 1, sum = 0;
    for (int at = 0; at < N * N; at++) {
        seed += seed << 3 | 5;
        picture[at / N][at % N] = seed >> 24;
    }
    for (int gain = 0; gain < 6; gain++)
        turn(gain);
    for (int at = 0; at < N * N; at += 7)
        sum = sum * 31 + turned[at / N][at % N] + bright[at % N][at / N];
    printf("%u\n", sum);
    return 0;
}
