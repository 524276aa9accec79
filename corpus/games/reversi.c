/* Reversi played against itself by alpha-beta search, on a board with a border. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define CELLS 100
#define FIRST 11
#define LAST 88
#define DEPTH 2
#define TURNS 6
#define HUGE_SCORE 30000

static volatile uint32_t seed = 65072;
static uint32_t random_state;

/* Sixteen pseudo-random bits. */
static uint32_t next_random(void)
{
    random_state = random_state * 1664525u + 1013904223u;
    return random_state >> 16;
}

enum { WHITE = -1, EMPTY, BLACK, BORDER };

typedef struct {
    signed char cell[CELLS];
    int mover;
} Position;

static const int directions[8] = {-11, -10, -9, -1, 1, 9, 10, 11};

static int square(int row, int column) { return 10 * row + column; }
static int is_mine(const Position *p, int at) { return p->cell[at] == p->mover; }
static int is_theirs(const Position *p, int at) { return p->cell[at] == -p->mover; }
static int from_edge(int line) { return line <= 4 ? line - 1 : 8 - line; }
static void pass(Position *p) { p->mover = -p->mover; }

static int worth(int at)
{
    static const int corner[4][4] = {
        {40, -8, 6, 4}, {-8, -15, -2, -1}, {6, -2, 3, 1}, {4, -1, 1, 1},
    };

    return corner[from_edge(at / 10)][from_edge(at % 10)];
}

static void set_up(Position *p)
{
    for (int at = 0; at < CELLS; at++)
        p->cell[at] = at < FIRST || at > LAST || at % 10 == 0 || at % 10 == 9 ? BORDER : EMPTY;
    p->cell[square(4, 4)] = p->cell[square(5, 5)] = WHITE;
    p->cell[square(4, 5)] = p->cell[square(5, 4)] = BLACK;
    p->mover = BLACK;
}

/* How many discs a move here would turn in one direction. */
static int captures(const Position *p, int at, int step)
{
    int count = 0;

    for (at += step; is_theirs(p, at); at += step)
        count++;
    return is_mine(p, at) ? count : 0;
}

static int is_legal(const Position *p, int at)
{
    if (p->cell[at] == EMPTY)
        for (int d = 0; d < 8; d++)
            if (captures(p, at, directions[d]))
                return 1;
    return 0;
}

static int list_moves(const Position *p, int *moves)
{
    int count = 0;

    for (int at = FIRST; at <= LAST; at++)
        if (is_legal(p, at))
            moves[count++] = at;
    return count;
}

static void play(Position *p, int at)
{
    for (int d = 0; d < 8; d++)
        for (int n = captures(p, at, directions[d]); n > 0; n--)
            p->cell[at + n * directions[d]] = (signed char)p->mover;
    p->cell[at] = (signed char)p->mover;
    pass(p);
}

static int evaluate(const Position *p)
{
    int score = 0;

    for (int at = FIRST; at <= LAST; at++)
        if (is_mine(p, at))
            score += worth(at);
        else if (is_theirs(p, at))
            score -= worth(at);
    return score;
}

/* Sets *choice to the best move, and leaves it alone if the mover must pass. */
static int search(const Position *p, int depth, int alpha, int beta, int *choice)
{
    int moves[60], reply, count = depth > 0 ? list_moves(p, moves) : 0;

    if (count == 0)
        return evaluate(p);
    for (int i = 0; i < count && alpha < beta; i++) {
        Position next = *p;
        int score;

        play(&next, moves[i]);
        score = -search(&next, depth - 1, -beta, -alpha, &reply);
        if (score > alpha) {
            alpha = score;
            *choice = moves[i];
        }
    }
    return alpha;
}

int main(int argc, char **argv)
{
    int repeats = argc > 1 ? atoi(argv[1]) : 2;
    uint32_t checksum = 0;
    Position game;

    random_state = seed;
    set_up(&game);
    for (int r = 0; r < repeats; r++) {
        int moves[60], count = list_moves(&game, moves);

        if (count > 0)
            play(&game, moves[next_random() % count]);
        else
            set_up(&game);
        for (int turn = 0; turn < TURNS; turn++) {
            int choice = 0;
            checksum = checksum * 31 + search(&game, DEPTH, -HUGE_SCORE, HUGE_SCORE, &choice);
            if (choice)
                play(&game, choice);
            else
                pass(&game);
        }
    }
    printf("reversi %08x\n", (unsigned)checksum);
    return 0;
}
