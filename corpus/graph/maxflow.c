/* Maximum flow by Dinic's algorithm, with the edges in parallel arrays. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define MAXV 120
#define MAXE 1600
#define INF 1000000
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define EACH_EDGE(e, v) for (e = head[v]; e >= 0; e = link_to[e])

static volatile uint32_t seed = 82289;
static uint32_t random_state;

/* Sixteen pseudo-random bits. */
static uint32_t next_random(void)
{
    random_state = random_state * 1664525u + 1013904223u;
    return random_state >> 16;
}

/* Edge e ^ 1 is the reverse of edge e. */
int head[MAXV], link_to[MAXE], dest[MAXE], room[MAXE], nedges;
int level[MAXV], untried[MAXV], queue[MAXV];

void add_edge(int u, int v, int capacity)
{
    dest[nedges] = v;
    room[nedges] = capacity;
    link_to[nedges] = head[u];
    head[u] = nedges++;
}

int find_levels(int source, int sink)
{
    int front = 0, back = 0, v, e;

    for (v = 0; v < MAXV; v++) {
        level[v] = -1;
        untried[v] = head[v];
    }
    level[queue[back++] = source] = 0;
    while (front < back) {
        v = queue[front++];
        EACH_EDGE(e, v)
            if (room[e] > 0 && level[dest[e]] < 0)
                level[queue[back++] = dest[e]] = level[v] + 1;
    }
    return level[sink] >= 0;
}

int augment(int v, int sink, int limit)
{
    int e, sent;

    if (v == sink)
        return limit;
    for (; (e = untried[v]) >= 0; untried[v] = link_to[e]) {
        if (room[e] == 0 || level[dest[e]] != level[v] + 1)
            continue;
        sent = augment(dest[e], sink, MIN(limit, room[e]));
        if (sent > 0) {
            room[e] -= sent;
            room[e ^ 1] += sent;
            return sent;
        }
    }
    return 0;
}

int max_flow(int source, int sink)
{
    int flow = 0, sent;

    while (find_levels(source, sink))
        while ((sent = augment(source, sink, INF)) > 0)
            flow += sent;
    return flow;
}

/* Vertex 0 feeds the first few vertices, and the last few drain into the last. */
void make_network(void)
{
    int u, v;

    for (v = 0; v < MAXV; v++)
        head[v] = -1;
    nedges = 0;
    while (nedges < MAXE) {
        u = nedges < 40 ? 0 : next_random() % (MAXV - 1);
        v = u + 1 + next_random() % 24;
        v = MIN(v, MAXV - 1);
        add_edge(u, v, 1 + next_random() % (u ? 30 : 90));
        add_edge(v, u, 0);
    }
}

int main(int argc, char **argv)
{
    int repeats = argc > 1 ? atoi(argv[1]) : 2;
    uint32_t checksum = 0;

    random_state = seed;
    while (repeats-- > 0) {
        make_network();
        checksum = checksum * 31 + max_flow(0, MAXV - 1);
    }
    printf("maxflow %08x\n", (unsigned)checksum);
    return 0;
}
