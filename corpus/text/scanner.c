/* Counts the tokens of C-like text by kind, with a state machine that reads a byte at a time. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define TEXT_SIZE 3000
#define IS_DIGIT(c) ((c) >= '0' && (c) <= '9')
#define IS_LETTER(c) (((c) >= 'a' && (c) <= 'z') || ((c) >= 'A' && (c) <= 'Z') || (c) == '_')

static volatile uint32_t seed = 55782;
static uint32_t random_state;

/* Sixteen pseudo-random bits. */
static uint32_t next_random(void)
{
    random_state = random_state * 1664525u + 1013904223u;
    return random_state >> 16;
}

enum state { START, NAME, NUMBER, STRING, ESCAPE, OPERATOR, SLASH, REMARK, COMMENT, STAR, STATES };

static char text[TEXT_SIZE + 32];

/* Adds each token to the count of the state that it ends in, and returns the deepest nesting. */
int scan(const char *p, unsigned *count)
{
    enum state state = START;
    int c, depth = 0, deepest = 0;

    while ((c = *p++) != '\0') {
        switch (state) {
        case NAME:
            if (IS_LETTER(c) || IS_DIGIT(c))
                continue;
            break;
        case NUMBER:
            if (IS_DIGIT(c) || c == '.')
                continue;
            break;
        case STRING:
            if (c == '"')
                goto last_byte;
            if (c == '\\')
                state = ESCAPE;
            continue;
        case ESCAPE:
            state = STRING;
            continue;
        case SLASH:
            if (c == '*' || c == '/') {
                state = c == '*' ? COMMENT : REMARK;
                continue;
            }
            state = OPERATOR;
            /* fall through */
        case OPERATOR:
            if (c == '=')
                goto last_byte;
            break;
        case REMARK:
            if (c == '\n')
                goto last_byte;
            continue;
        case STAR:
            if (c == '/')
                goto last_byte;
            /* fall through */
        case COMMENT:
            state = c == '*' ? STAR : COMMENT;
            continue;
        default:
            switch (c) {
            case '"': state = STRING; break;
            case '/': state = SLASH; break;
            case '+': case '-': case '*': case '<': case '>': case '=': case '!':
                state = OPERATOR;
                break;
            case '(': case '[': case '{':
                if (++depth > deepest)
                    deepest = depth;
                break;
            case ')': case ']': case '}':
                depth--;
                break;
            default:
                state = IS_LETTER(c) ? NAME : IS_DIGIT(c) ? NUMBER : START;
            }
            continue;
        }
        p--; /* this byte starts the next token */
    last_byte:
        count[state]++;
        state = START;
    }
    return deepest;
}

static const char *const pieces[16] = {
    "total_2 ", "index", " += ", "3.25 ", "while (n != 0) {\n", "}\n", "table[i - 1]", " / 1024",
    "/* a **b** c */", "// to do\n", "\"say \\\"no\\\"\"", ";\n    ", "f(x, (y))", " <= ", "-", "Z",
};

int main(int argc, char **argv)
{
    int repeats = argc > 1 ? atoi(argv[1]) : 10;
    uint32_t checksum = 0;
    char *end = text;

    random_state = seed;
    while (end < text + TEXT_SIZE)
        for (const char *piece = pieces[next_random() >> 12]; *piece;)
            *end++ = *piece++;
    for (int r = 0; r < repeats; r++) {
        unsigned count[STATES] = {0};
        checksum += scan(text + next_random() % 256, count);
        for (int kind = 0; kind < STATES; kind++)
            checksum = checksum * 31 + count[kind];
    }
    printf("scanner %08x\n", (unsigned)checksum);
    return 0;
}
