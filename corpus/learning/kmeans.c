/* Lloyd's k-means clustering of points in four dimensions. */
#include <float.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define POINTS 96
#define DIMENSIONS 4
#define CLUSTERS 5
#define MAX_ROUNDS 6

static volatile uint32_t seed = 97469;
static uint32_t random_state;

/* Sixteen pseudo-random bits. */
static uint32_t next_random(void)
{
    random_state = random_state * 1664525u + 1013904223u;
    return random_state >> 16;
}

static float samples[POINTS][DIMENSIONS], means[CLUSTERS][DIMENSIONS];
static int labels[POINTS];

static float squared_distance(int d, const float a[d], const float b[d])
{
    float sum = 0;

    for (int j = 0; j < d; j++)
        sum += (a[j] - b[j]) * (a[j] - b[j]);
    return sum;
}

/* Returns the points' squared distance from their centres at the last assignment. */
float cluster(int n, int d, int k, float point[n][d], float centre[k][d], int label[n])
{
    int moved, rounds = 0;
    float spread;

    for (int i = 0; i < n; i++)
        label[i] = -1;
    do {
        float sum[k][d];
        int members[k];

        for (int c = 0; c < k; c++) {
            members[c] = 0;
            for (int j = 0; j < d; j++)
                sum[c][j] = 0;
        }
        moved = 0;
        spread = 0;
        for (int i = 0; i < n; i++) {
            float least = FLT_MAX;
            int nearest = 0;
            for (int c = 0; c < k; c++) {
                float distance = squared_distance(d, point[i], centre[c]);
                if (distance < least) {
                    least = distance;
                    nearest = c;
                }
            }
            moved += label[i] != nearest;
            label[i] = nearest;
            spread += least;
            members[nearest]++;
            for (int j = 0; j < d; j++)
                sum[nearest][j] += point[i][j];
        }
        for (int c = 0; c < k; c++)
            if (members[c] > 0)
                for (int j = 0; j < d; j++)
                    centre[c][j] = sum[c][j] / members[c];
    } while (moved > 0 && ++rounds < MAX_ROUNDS);
    return spread;
}

int main(int argc, char **argv)
{
    int repeats = argc > 1 ? atoi(argv[1]) : 1;
    double spread = 0;
    uint32_t checksum = 0;

    random_state = seed;
    for (int r = 0; r < repeats; r++) {
        for (int i = 0; i < POINTS; i++)
            for (int j = 0; j < DIMENSIONS; j++)
                samples[i][j] = next_random() / 32768.0f + (i % 7 >> j & 1);
        for (int c = 0; c < CLUSTERS; c++)
            for (int j = 0; j < DIMENSIONS; j++)
                means[c][j] = samples[c][j];
        spread += cluster(POINTS, DIMENSIONS, CLUSTERS, samples, means, labels);
        for (int i = 0; i < POINTS; i++)
            checksum = checksum * 31 + labels[i];
    }
    printf("kmeans spread %.3f labels %08x\n", spread, (unsigned)checksum);
    return 0;
}
