/* A ray tracer for shiny spheres, with shadows and reflections. Vectors are passed by value. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define SIZE 14
#define SPHERES 4
#define NEAR 0.01f
#define FAR 1000.0f

static volatile uint32_t seed = 62797;
static uint32_t random_state;

/* Sixteen pseudo-random bits. */
static uint32_t next_random(void)
{
    random_state = random_state * 1664525u + 1013904223u;
    return random_state >> 16;
}

typedef struct { float x, y, z; } Vector;
typedef struct { Vector origin, direction; } Ray;
typedef struct { Vector centre; float radius, shade, shine; } Sphere;

static Sphere scene[SPHERES];

static Vector vector(float x, float y, float z)
{
    Vector v = {x, y, z};
    return v;
}

static Vector add(Vector a, Vector b) { return vector(a.x + b.x, a.y + b.y, a.z + b.z); }
static Vector subtract(Vector a, Vector b) { return vector(a.x - b.x, a.y - b.y, a.z - b.z); }
static Vector scale(Vector a, float k) { return vector(a.x * k, a.y * k, a.z * k); }
static float dot(Vector a, Vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static Vector unit(Vector a) { return scale(a, 1 / sqrtf(dot(a, a))); }

static Vector reflect(Vector v, Vector normal)
{
    return subtract(v, scale(normal, 2 * dot(v, normal)));
}

static float distance_to(const Sphere *sphere, Ray ray)
{
    Vector offset = subtract(sphere->centre, ray.origin);
    float along = dot(offset, ray.direction), inside;

    if (along < 0)
        return FAR;
    inside = sphere->radius * sphere->radius - dot(offset, offset) + along * along;
    return inside < 0 ? FAR : along - sqrtf(inside);
}

static const Sphere *first_hit(Ray ray, float *distance)
{
    const Sphere *hit = NULL;

    *distance = FAR;
    for (int i = 0; i < SPHERES; i++) {
        float d = distance_to(&scene[i], ray);
        if (d > NEAR && d < *distance) {
            *distance = d;
            hit = &scene[i];
        }
    }
    return hit;
}

static float lighting(Vector point, Vector normal, Vector lamp)
{
    Ray ray = {point, unit(subtract(lamp, point))};
    float facing = dot(normal, ray.direction), distance;

    return facing > 0 && !first_hit(ray, &distance) ? facing : 0;
}

static float trace(Ray ray, int bounces)
{
    float distance, brightness;
    const Sphere *hit = first_hit(ray, &distance);
    Vector point, normal;

    if (!hit)
        return 0.3f + 0.2f * ray.direction.y;
    point = add(ray.origin, scale(ray.direction, distance));
    normal = unit(subtract(point, hit->centre));
    brightness = hit->shade * (0.7f * lighting(point, normal, vector(-8, 9, -2))
                               + 0.3f * lighting(point, normal, vector(9, 3, 0)));
    if (bounces > 0) {
        Ray mirrored = {point, reflect(ray.direction, normal)};
        brightness += hit->shine * trace(mirrored, bounces - 1);
    }
    return brightness;
}

static float jitter(float middle, float range)
{
    return middle + range * (next_random() / 32768.0f - 1);
}

int main(int argc, char **argv)
{
    int repeats = argc > 1 ? atoi(argv[1]) : 1;
    double total = 0;

    random_state = seed;
    for (int r = 0; r < repeats; r++) {
        for (int i = 0; i < SPHERES; i++) {
            scene[i].centre.x = jitter(i & 1 ? 1.4f : -1.4f, 0.3f);
            scene[i].centre.y = jitter(i & 2 ? 1.4f : -1.4f, 0.3f);
            scene[i].centre.z = jitter(6, 1);
            scene[i].radius = jitter(1.1f, 0.2f);
            scene[i].shade = jitter(0.7f, 0.3f);
            scene[i].shine = jitter(0.3f, 0.2f);
        }
        for (int y = 0; y < SIZE; y++)
            for (int x = 0; x < SIZE; x++) {
                Ray ray = {{0, 0, 0}, unit(vector(x - SIZE / 2, SIZE / 2 - y, SIZE))};
                total += trace(ray, 2);
            }
    }
    printf("raytrace %.3f\n", total);
    return 0;
}
