/* c-divide */
#define TEN 10
#define TWO 1 + 1
#define SHOW(x) (#x[0] + (x))

int digits(unsigned u, int i, int by)
{
    u /= 7;
    return u % TEN + i / 3 / 5 + i / 4 + i / by + i / 3 * TWO + SHOW(i / 9);
}
