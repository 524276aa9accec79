/* Priority functions as trees. The syntax and the values are those of focus/priority/. */
#ifndef FINCH_EXPRESSION_H
#define FINCH_EXPRESSION_H

#include <stdbool.h>
#include <stdint.h>

struct finch_node;

struct finch_function {
    struct finch_node *root;
    uint32_t reals, booleans; /* How many arguments of each kind it needs. */
};

/* `origin` names the text in an error. */
struct finch_function finch_parse(const char *text, const char *origin);
double finch_value(const struct finch_node *node, const double *reals, const bool *booleans);
void finch_free(struct finch_node *node);

__attribute__((format(printf, 1, 2))) _Noreturn void finch_fail(const char *format, ...);

#endif
