/* The Finch manual's proxy compiler. It compiles nothing. It makes the three calls that a compiler
 * would, and scores the priority function by its squared error from a function to be discovered. */
#include <stdio.h>

#include "finch_interface.h"

static double wanted(double i, double j, bool b)
{
    return b ? i * i : i * j - j * j + 2.0;
}

int main(void)
{
    double squared_error = 0;

    FINCH_initialize_lib();
    for (double i = 0; i < 10; i++)
        for (double j = 0; j < 10; j++)
            for (int b = 0; b < 2; b++) {
                double error = FINCH_evaluate_real_expr(2, 1, i, j, b) - wanted(i, j, b);
                squared_error += error * error;
            }
    FINCH_finalize_lib();

    /* A real benchmark's run phase writes this file, with a time or a size in it. */
    FILE *fitness = fopen("fitness", "w");
    if (!fitness || fprintf(fitness, "%.17g\n", squared_error) < 0 || fclose(fitness) != 0) {
        perror("fitness");
        return 1;
    }
    return 0;
}
