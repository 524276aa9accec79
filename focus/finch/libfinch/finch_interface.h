/* libfinch: lets a compiler use a priority function that `focus finch` evolves. For C and C++.
 *
 * The function is read from $FINCH_HOME/evaluate/pfun.l. If it is missing or malformed, or needs
 * more arguments than a call gives, the cause is printed and the process exits with status 2.
 * Between initialisation and finalisation, any number of threads may evaluate at once. */
#ifndef FINCH_INTERFACE_H
#define FINCH_INTERFACE_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#else
#include <stdbool.h>
#endif

/* Reads the priority function. Call it before the pass evaluates anything. */
void FINCH_initialize_lib(void);

/* The priority, which is always finite. num_dbls doubles follow, and then num_bools Booleans.
 * Nothing converts variable arguments: cast each count or other integer to double. */
double FINCH_evaluate_real_expr(uint32_t num_dbls, uint32_t num_bools, ...);

/* The same for a yes or a no, as evolved with -classifier. */
bool FINCH_evaluate_binary_expr(uint32_t num_dbls, uint32_t num_bools, ...);

/* The same two, with the arguments in arrays. An empty array may be null. */
double FINCH_evaluate_real_expr_array(uint32_t num_dbls, uint32_t num_bools, const double *dbls,
                                      const bool *bools);
bool FINCH_evaluate_binary_expr_array(uint32_t num_dbls, uint32_t num_bools, const double *dbls,
                                      const bool *bools);

/* Frees the priority function. The library may then be initialised again. */
void FINCH_finalize_lib(void);

#ifdef __cplusplus
}
#endif

#endif
