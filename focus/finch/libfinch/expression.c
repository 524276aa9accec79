#define _POSIX_C_SOURCE 200809L
#include "expression.h"

#include <float.h>
#include <locale.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NESTING_LIMIT = 100, ARGUMENT_LIMIT = 10000, MOST_OPERANDS = 3 };

enum opcode {
    ADD, SUB, MUL, DIV, SQRT, TERN, CMUL, DCONST, DARG,
    AND, OR, NOT, LT, GT, EQ, BCONST, BARG,
    OPCODE_COUNT
};

/* A kind is 'r' for real or 'b' for Boolean. */
static const struct {
    const char *name;
    char result;
    const char *operands;
} OPCODES[OPCODE_COUNT] = {
    [ADD] = {"add", 'r', "rr"},    [SUB] = {"sub", 'r', "rr"},     [MUL] = {"mul", 'r', "rr"},
    [DIV] = {"div", 'r', "rr"},    [SQRT] = {"sqrt", 'r', "r"},    [TERN] = {"tern", 'r', "brr"},
    [CMUL] = {"cmul", 'r', "brr"}, [DCONST] = {"dconst", 'r', ""}, [DARG] = {"darg", 'r', ""},
    [AND] = {"and", 'b', "bb"},    [OR] = {"or", 'b', "bb"},       [NOT] = {"not", 'b', "b"},
    [LT] = {"lt", 'b', "rr"},      [GT] = {"gt", 'b', "rr"},       [EQ] = {"eq", 'b', "rr"},
    [BCONST] = {"bconst", 'b', ""}, [BARG] = {"barg", 'b', ""},
};

struct finch_node {
    enum opcode opcode;
    uint32_t index;
    double constant;
    struct finch_node *operands[MOST_OPERANDS];
};

struct parser {
    const char *origin, *text;
    const char *at; /* Always at a token: blanks and comments are skipped. */
    struct finch_function function;
};

void finch_fail(const char *format, ...)
{
    va_list details;
    va_start(details, format);
    fputs("libfinch: ", stderr);
    vfprintf(stderr, format, details);
    fputs(".\n", stderr);
    va_end(details);
    exit(2);
}

static _Noreturn void malformed(const struct parser *parser, const char *at, const char *cause)
{
    size_t line = 1, column = 1;
    for (const char *each = parser->text; each < at; each++) {
        line += *each == '\n';
        column = *each == '\n' ? 1 : column + 1;
    }
    finch_fail("%s:%zu:%zu: %s", parser->origin, line, column, cause);
}

static void advance(struct parser *parser, size_t length)
{
    for (parser->at += length;; parser->at += strcspn(parser->at, "\n")) {
        parser->at += strspn(parser->at, " \t\n\r\f\v");
        if (strncmp(parser->at, "//", 2) != 0)
            return;
    }
}

static bool accept(struct parser *parser, const char *token)
{
    bool found = strncmp(parser->at, token, strlen(token)) == 0;
    if (found)
        advance(parser, strlen(token));
    return found;
}

static enum opcode read_opcode(struct parser *parser)
{
    size_t length = strspn(parser->at, "abcdefghijklmnopqrstuvwxyz0123456789");
    for (enum opcode opcode = 0; opcode < OPCODE_COUNT; opcode++)
        if (length == strlen(OPCODES[opcode].name) && accept(parser, OPCODES[opcode].name))
            return opcode;
    malformed(parser, parser->at, "expected an opcode");
}

static double read_number(struct parser *parser)
{
    /* The compiler may have chosen a locale that writes decimal commas. */
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0), chosen = uselocale(plain);
    char *end;
    double number = strtod(parser->at, &end);
    uselocale(chosen);
    freelocale(plain);

    size_t length = (size_t)(end - parser->at);
    if (length == 0 || length > strspn(parser->at, "0123456789+-.eE"))
        malformed(parser, parser->at, "expected a number");
    if (isinf(number))
        malformed(parser, parser->at, "this number is too large for a double");
    advance(parser, length);
    return number;
}

static bool read_truth(struct parser *parser)
{
    if (accept(parser, "true") || accept(parser, "1"))
        return true;
    if (accept(parser, "false") || accept(parser, "0"))
        return false;
    malformed(parser, parser->at, "expected true or false");
}

static uint32_t read_index(struct parser *parser, const char prefix[static 2], uint32_t *needed)
{
    size_t digits = strncmp(parser->at, prefix, 2) == 0 ? strspn(parser->at + 2, "0123456789") : 0;
    if (digits == 0)
        malformed(parser, parser->at, "expected an argument, as in (darg $d0) or (barg $b0)");
    unsigned long index = strtoul(parser->at + 2, NULL, 10);
    if (index >= ARGUMENT_LIMIT)
        malformed(parser, parser->at, "there may be only 10000 arguments of a kind");
    advance(parser, 2 + digits);
    if (index >= *needed)
        *needed = (uint32_t)index + 1;
    return (uint32_t)index;
}

static struct finch_node *read_node(struct parser *parser, int depth)
{
    if (depth > NESTING_LIMIT)
        malformed(parser, parser->at, "expressions may be nested only 100 deep");
    if (!accept(parser, "("))
        malformed(parser, parser->at, "expected '(' to start an expression");
    struct finch_node *node = calloc(1, sizeof *node);
    if (!node)
        finch_fail("out of memory");

    switch (node->opcode = read_opcode(parser)) {
    case DCONST: node->constant = read_number(parser); break;
    case BCONST: node->constant = read_truth(parser); break;
    case DARG: node->index = read_index(parser, "$d", &parser->function.reals); break;
    case BARG: node->index = read_index(parser, "$b", &parser->function.booleans); break;
    default: break;
    }
    const char *kinds = OPCODES[node->opcode].operands;
    for (int i = 0; kinds[i]; i++) {
        const char *start = parser->at;
        node->operands[i] = read_node(parser, depth + 1);
        if (OPCODES[node->operands[i]->opcode].result != kinds[i])
            malformed(parser, start, kinds[i] == 'r' ? "this operand must be real"
                                                     : "this operand must be Boolean");
    }
    if (!accept(parser, ")"))
        malformed(parser, parser->at, "expected ')'");
    return node;
}

struct finch_function finch_parse(const char *text, const char *origin)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    if (strncmp(text, byte_order_mark, strlen(byte_order_mark)) == 0)
        text += strlen(byte_order_mark);
    struct parser parser = {.origin = origin, .text = text, .at = text};
    advance(&parser, 0);
    parser.function.root = read_node(&parser, 1);
    if (*parser.at)
        malformed(&parser, parser.at, "expected nothing after the expression");
    return parser.function;
}

static double unprotected(const struct finch_node *node, const double *reals, const bool *booleans)
{
#define OPERAND(i) finch_value(node->operands[i], reals, booleans)
    switch (node->opcode) {
    case ADD: return OPERAND(0) + OPERAND(1);
    case SUB: return OPERAND(0) - OPERAND(1);
    case MUL: return OPERAND(0) * OPERAND(1);
    case DIV: {
        double divisor = OPERAND(1);
        return divisor ? OPERAND(0) / divisor : 0;
    }
    case SQRT: return sqrt(fabs(OPERAND(0)));
    case TERN: return OPERAND(0) ? OPERAND(1) : OPERAND(2);
    case CMUL: return (OPERAND(0) ? OPERAND(1) : 1) * OPERAND(2);
    case AND: return OPERAND(0) && OPERAND(1);
    case OR: return OPERAND(0) || OPERAND(1);
    case NOT: return !OPERAND(0);
    case LT: return OPERAND(0) < OPERAND(1);
    case GT: return OPERAND(0) > OPERAND(1);
    case EQ: return OPERAND(0) == OPERAND(1);
    case DARG: return reals[node->index];
    case BARG: return booleans[node->index];
    default: return node->constant;
    }
#undef OPERAND
}

double finch_value(const struct finch_node *node, const double *reals, const bool *booleans)
{
    double value = unprotected(node, reals, booleans);
    if (isfinite(value))
        return value + 0.0; /* There is one zero. */
    return isnan(value) ? 0 : copysign(DBL_MAX, value);
}

void finch_free(struct finch_node *node)
{
    for (int i = 0; node && i < MOST_OPERANDS; i++)
        finch_free(node->operands[i]);
    free(node);
}
