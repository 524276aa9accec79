// A C++ user of libfinch. Each line of input is "x y z b c"; each line of output has the answers
// of the four evaluators.
#include <cstdio>

#include "finch_interface.h"

int main()
{
    FINCH_initialize_lib();
    double reals[3];
    int b, c;
    while (std::scanf("%la %la %la %d %d", &reals[0], &reals[1], &reals[2], &b, &c) == 5) {
        const bool booleans[] = {b != 0, c != 0};
        double real = FINCH_evaluate_real_expr(3, 2, reals[0], reals[1], reals[2], booleans[0], c);
        bool binary = FINCH_evaluate_binary_expr(3, 2, reals[0], reals[1], reals[2], b, c);
        std::printf("%a %a %d %d\n", real, FINCH_evaluate_real_expr_array(3, 2, reals, booleans),
                    binary, FINCH_evaluate_binary_expr_array(3, 2, reals, booleans));
    }
    FINCH_finalize_lib();
}
