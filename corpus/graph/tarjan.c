/* Strongly connected components by Tarjan's algorithm, and what each reaches, as sets of bits. */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define VERTICES 256
#define MAX_DEGREE 3
#define WORDS (VERTICES / 32)

static volatile uint32_t seed = 83848;
static uint32_t random_state;

/* Sixteen pseudo-random bits. */
static uint32_t next_random(void)
{
    random_state = random_state * 1664525u + 1013904223u;
    return random_state >> 16;
}

struct vertex {
    struct vertex *successor[MAX_DEGREE], *below;
    int degree, index, low, component;
    bool on_stack;
};

struct search {
    struct vertex *top;
    int visited, components;
};

static struct vertex graph[VERTICES];
static uint32_t reach[VERTICES][WORDS]; /* for each component, the vertices that it leads to */

/* Every other component that this one leads to is already closed. */
static void close_component(struct search *s, const struct vertex *root)
{
    uint32_t *set = memset(reach[s->components], 0, sizeof reach[0]);
    struct vertex *v;

    do {
        v = s->top;
        s->top = v->below;
        v->on_stack = false;
        v->component = s->components;
        set[(v - graph) / 32] |= 1u << (v - graph) % 32;
        for (int i = 0; i < v->degree; i++)
            if (!v->successor[i]->on_stack)
                for (int w = 0; w < WORDS; w++)
                    set[w] |= reach[v->successor[i]->component][w];
    } while (v != root);
    s->components++;
}

static void visit(struct search *s, struct vertex *v)
{
    v->index = v->low = ++s->visited;
    v->below = s->top;
    v->on_stack = true;
    s->top = v;
    for (int i = 0; i < v->degree; i++) {
        struct vertex *next = v->successor[i];
        if (next->index == 0)
            visit(s, next);
        if (next->on_stack && next->low < v->low)
            v->low = next->low;
    }
    if (v->low == v->index)
        close_component(s, v);
}

static int find_components(void)
{
    struct search s = {NULL, 0, 0};

    for (int v = 0; v < VERTICES; v++)
        graph[v].index = 0;
    for (int v = 0; v < VERTICES; v++)
        if (graph[v].index == 0)
            visit(&s, &graph[v]);
    return s.components;
}

static int count_reachable_pairs(void)
{
    int pairs = 0;

    for (int v = 0; v < VERTICES; v++)
        for (int w = 0; w < WORDS; w++)
            for (uint32_t bits = reach[graph[v].component][w]; bits; bits &= bits - 1)
                pairs++;
    return pairs;
}

static void rewire(int v)
{
    graph[v].degree = next_random() % (MAX_DEGREE + 1);
    for (int i = 0; i < graph[v].degree; i++)
        graph[v].successor[i] = &graph[(v + VERTICES - 6 + next_random() % 16) % VERTICES];
}

int main(int argc, char **argv)
{
    int repeats = argc > 1 ? atoi(argv[1]) : 8;
    uint32_t checksum = 0;

    random_state = seed;
    for (int v = 0; v < VERTICES; v++)
        rewire(v);
    for (int r = 0; r < repeats; r++) {
        for (int i = 0; i < 20; i++)
            rewire(next_random() % VERTICES);
        checksum = checksum * 31 + find_components();
        checksum = checksum * 31 + count_reachable_pairs();
    }
    printf("tarjan %08x\n", (unsigned)checksum);
    return 0;
}
