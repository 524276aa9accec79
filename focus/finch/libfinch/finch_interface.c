/* The compiler's side of the protocol. In $FINCH_HOME:
 *
 *   evaluate/pfun.l  is read: the priority function.
 *   config           is written by the first evaluation, unless it exists: the two numbers of
 *                    arguments, then "real" or "binary".
 *   srate            is read, if it exists: the percentage of evaluations to sample.
 *   notes            receives the samples, as doubles: the value, then the real and the Boolean
 *                    arguments up to the last that the function needs. */
#define _POSIX_C_SOURCE 200809L
#include "finch_interface.h"

#include "expression.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct {
    struct finch_function function;
    int home, notes; /* Descriptors, since the compiler may change its working directory. */
    unsigned sample_rate;
    atomic_bool announced;
    atomic_ulong evaluations;
} finch;

/* The text of a file in $FINCH_HOME, to be freed; or null, with errno set. */
static char *read_text(const char *name)
{
    int descriptor = openat(finch.home, name, O_RDONLY | O_CLOEXEC);
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "r");
    if (!file)
        return NULL;
    char *text = NULL;
    size_t capacity = 0;
    ssize_t length = getdelim(&text, &capacity, '\0', file);
    fclose(file);
    if (length > 0)
        return text;
    free(text);
    return strdup("");
}

void FINCH_initialize_lib(void)
{
    FINCH_finalize_lib();
    const char *home = getenv("FINCH_HOME");
    if (!home)
        finch_fail("set FINCH_HOME to the folder that holds evaluate/pfun.l");
    char origin[PATH_MAX];
    snprintf(origin, sizeof origin, "%s/evaluate/pfun.l", home);
    finch.home = open(home, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    char *text = finch.home < 0 ? NULL : read_text("evaluate/pfun.l");
    if (!text)
        finch_fail("can't read %s: %s. Copy a best.l there", origin, strerror(errno));
    finch.function = finch_parse(text, origin);
    free(text);

    text = read_text("srate");
    finch.sample_rate = text ? (unsigned)strtoul(text, NULL, 10) : 0;
    free(text);
    if (finch.sample_rate) {
        finch.notes = openat(finch.home, "notes", O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
        if (finch.notes < 0)
            finch_fail("can't write %s/notes: %s", home, strerror(errno));
    }
}

void FINCH_finalize_lib(void)
{
    if (!finch.function.root)
        return;
    finch_free(finch.function.root);
    finch.function = (struct finch_function){0};
    close(finch.home);
    if (finch.sample_rate)
        close(finch.notes);
}

/* A failure is no error: a compiler in daily use may well have a read-only $FINCH_HOME. */
static void announce(uint32_t num_dbls, uint32_t num_bools, const char *kind)
{
    int config = openat(finch.home, "config", O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (config >= 0) {
        dprintf(config, "%u %u %s\n", (unsigned)num_dbls, (unsigned)num_bools, kind);
        close(config);
    }
}

/* SplitMix64's finaliser. */
static uint64_t scrambled(uint64_t bits)
{
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9u;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebu;
    return bits ^ (bits >> 31);
}

static void sample(double value, const double *dbls, const bool *bools)
{
    uint32_t reals = finch.function.reals, width = 1 + reals + finch.function.booleans;
    double record[width];
    record[0] = value;
    for (uint32_t i = 1; i < width; i++)
        record[i] = i <= reals ? dbls[i - 1] : bools[i - 1 - reals];

    /* A hash makes the sample repeatable, and yet not the same few calls of every process. */
    uint64_t hash = ++finch.evaluations;
    for (uint32_t i = 0; i < width; i++) {
        uint64_t bits;
        memcpy(&bits, &record[i], sizeof bits);
        hash = scrambled(hash + bits);
    }
    /* One write to a record, so that compilers running side by side never interleave theirs. */
    if (hash % 100 < finch.sample_rate &&
        write(finch.notes, record, sizeof record) != (ssize_t)sizeof record)
        finch_fail("can't write all the samples to $FINCH_HOME/notes. Lower -srate");
}

static void check_call(uint32_t num_dbls, uint32_t num_bools, const char *kind)
{
    if (!finch.function.root)
        finch_fail("call FINCH_initialize_lib before evaluating");
    if (!finch.announced && !atomic_exchange(&finch.announced, true))
        announce(num_dbls, num_bools, kind);
    if (num_dbls < finch.function.reals || num_bools < finch.function.booleans)
        finch_fail("the priority function needs %u real and %u Boolean arguments, but a call gives "
                   "%u and %u",
                   (unsigned)finch.function.reals, (unsigned)finch.function.booleans,
                   (unsigned)num_dbls, (unsigned)num_bools);
}

static double evaluate(const double *dbls, const bool *bools)
{
    double value = finch_value(finch.function.root, dbls, bools);
    if (finch.sample_rate)
        sample(value, dbls, bools);
    return value;
}

static double evaluate_list(uint32_t num_dbls, va_list arguments)
{
    double dbls[finch.function.reals + 1];
    bool bools[finch.function.booleans + 1];
    for (uint32_t i = 0; i < num_dbls; i++) {
        double given = va_arg(arguments, double);
        if (i < finch.function.reals)
            dbls[i] = given;
    }
    for (uint32_t i = 0; i < finch.function.booleans; i++)
        bools[i] = va_arg(arguments, int);
    return evaluate(dbls, bools);
}

double FINCH_evaluate_real_expr(uint32_t num_dbls, uint32_t num_bools, ...)
{
    check_call(num_dbls, num_bools, "real");
    va_list arguments;
    va_start(arguments, num_bools);
    double value = evaluate_list(num_dbls, arguments);
    va_end(arguments);
    return value;
}

bool FINCH_evaluate_binary_expr(uint32_t num_dbls, uint32_t num_bools, ...)
{
    check_call(num_dbls, num_bools, "binary");
    va_list arguments;
    va_start(arguments, num_bools);
    double value = evaluate_list(num_dbls, arguments);
    va_end(arguments);
    return value != 0;
}

double FINCH_evaluate_real_expr_array(uint32_t num_dbls, uint32_t num_bools, const double *dbls,
                                      const bool *bools)
{
    check_call(num_dbls, num_bools, "real");
    return evaluate(dbls, bools);
}

bool FINCH_evaluate_binary_expr_array(uint32_t num_dbls, uint32_t num_bools, const double *dbls,
                                      const bool *bools)
{
    check_call(num_dbls, num_bools, "binary");
    return evaluate(dbls, bools) != 0;
}
