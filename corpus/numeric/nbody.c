/* A cluster of stars under softened gravity, by the leapfrog method in double precision. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define STARS 10
#define STEPS 8
#define SOFTENING 0.05

static volatile uint32_t seed = 18121;
static uint32_t random_state;

/* Sixteen pseudo-random bits. */
static uint32_t next_random(void)
{
    random_state = random_state * 1664525u + 1013904223u;
    return random_state >> 16;
}

typedef struct {
    double mass, position[3], velocity[3];
} Star;

static Star cluster[STARS];

static double uniform(double low, double high)
{
    return low + (high - low) * next_random() / 65536;
}

static void drift(Star *stars, int count, double dt)
{
    for (Star *s = stars; s < stars + count; s++)
        for (int k = 0; k < 3; k++)
            s->position[k] += dt * s->velocity[k];
}

static void kick(Star *stars, int count, double dt)
{
    for (Star *a = stars; a < stars + count; a++) {
        for (Star *b = a + 1; b < stars + count; b++) {
            double apart[3], squared = SOFTENING, pull;

            for (int k = 0; k < 3; k++) {
                apart[k] = b->position[k] - a->position[k];
                squared += apart[k] * apart[k];
            }
            pull = dt / (squared * sqrt(squared));
            for (int k = 0; k < 3; k++) {
                a->velocity[k] += pull * b->mass * apart[k];
                b->velocity[k] -= pull * a->mass * apart[k];
            }
        }
    }
}

void advance(Star *stars, int count, int steps, double dt)
{
    drift(stars, count, dt / 2);
    while (steps-- > 0) {
        kick(stars, count, dt);
        drift(stars, count, steps ? dt : dt / 2);
    }
}

int main(int argc, char **argv)
{
    int repeats = argc > 1 ? atoi(argv[1]) : 1;
    double kinetic = 0, inertia = 0;

    random_state = seed;
    for (int r = 0; r < repeats; r++) {
        for (int i = 0; i < STARS; i++) {
            cluster[i].mass = uniform(0.5, 2);
            for (int k = 0; k < 3; k++) {
                cluster[i].position[k] = uniform(-2, 2);
                cluster[i].velocity[k] = uniform(-1, 1);
            }
        }
        advance(cluster, STARS, STEPS, 0.02);
        for (const Star *s = cluster; s < cluster + STARS; s++)
            for (int k = 0; k < 3; k++) {
                kinetic += s->mass * s->velocity[k] * s->velocity[k] / 2;
                inertia += s->mass * s->position[k] * s->position[k];
            }
    }
    printf("nbody kinetic %.4f inertia %.4f\n", kinetic, inertia);
    return 0;
}
