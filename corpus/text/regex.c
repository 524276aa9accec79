/* Regular expressions, compiled to Thompson's automaton and run on all its states at once. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define MAX_STATES 96
#define LINE 60

static volatile uint32_t seed = 42262;
static uint32_t random_state;

/* Sixteen pseudo-random bits. */
static uint32_t next_random(void)
{
    random_state = random_state * 1664525u + 1013904223u;
    return random_state >> 16;
}

enum { EMPTY = 256, SPLIT, ANY, MATCH }; /* below these, a state matches that character */

typedef struct state {
    int kind;
    unsigned visited;
    struct state *out, *other;
} State;

typedef struct {
    State *first, *last;
} Fragment;

static State states[MAX_STATES], *unused;
static const char *pattern;
static unsigned generation;

static State *state(int kind, State *out, State *other)
{
    *unused = (State){kind, 0, out, other};
    return unused++;
}

static Fragment alternatives(void);

static Fragment repetition(void)
{
    Fragment f;
    int c = *pattern++;

    if (c == '(') {
        f = alternatives();
        pattern++;
    } else {
        f.first = f.last = state(c == '.' ? ANY : c, NULL, NULL);
    }
    if (*pattern == '*' || *pattern == '+' || *pattern == '?') {
        State *end = state(EMPTY, NULL, NULL), *fork = state(SPLIT, f.first, end);
        f.last->out = *pattern == '?' ? end : fork;
        f.first = *pattern++ == '+' ? f.first : fork;
        f.last = end;
    }
    return f;
}

static Fragment alternatives(void)
{
    Fragment f = repetition(), g;

    while (*pattern && *pattern != '|' && *pattern != ')') {
        g = repetition();
        f.last->out = g.first;
        f.last = g.last;
    }
    if (*pattern == '|') {
        pattern++;
        g = alternatives();
        f.first = state(SPLIT, f.first, g.first);
        f.last->out = g.last->out = state(EMPTY, NULL, NULL);
        f.last = g.last->out;
    }
    return f;
}

static State **follow(State **list, State *s)
{
    if (!s || s->visited == generation)
        return list;
    s->visited = generation;
    if (s->kind == EMPTY || s->kind == SPLIT)
        return follow(follow(list, s->out), s->other);
    *list = s;
    return list + 1;
}

/* Counts the places in the text at which a match ends. */
int count_matches(const char *expression, const char *text)
{
    State *lists[2][MAX_STATES], **end = lists[0];
    Fragment whole;
    int matches = 0, side = 0;

    pattern = expression;
    unused = states;
    whole = alternatives();
    whole.last->out = state(MATCH, NULL, NULL);
    generation = 1;
    do {
        State **s = lists[side], **stop = follow(end, whole.first);
        generation++;
        for (end = lists[side ^= 1]; s < stop; s++)
            if ((*s)->kind == MATCH)
                matches++;
            else if ((*s)->kind == *text || (*s)->kind == ANY)
                end = follow(end, (*s)->out);
    } while (*text++);
    return matches;
}

static const char *const motifs[] = {
    "ga(t|c)+a", "(ac|gt)*tt.?g", "a.*cc(g|ta)", "(a|c)(g|t)(a|c)(g|t)", "c+g?(at+|g.c)+",
};

int main(int argc, char **argv)
{
    int repeats = argc > 1 ? atoi(argv[1]) : 12;
    uint32_t checksum = 0;
    char line[LINE + 1] = "";

    random_state = seed;
    for (int r = 0; r < repeats; r++) {
        for (int i = 0; i < LINE; i++)
            line[i] = "acgt"[next_random() >> 14];
        for (size_t i = 0; i < sizeof motifs / sizeof *motifs; i++)
            checksum = checksum * 31 + count_matches(motifs[i], line);
    }
    printf("regex %08x\n", (unsigned)checksum);
    return 0;
}
