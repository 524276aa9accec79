/* c-unroll-8 */
static unsigned state;

static unsigned next(void)
{
    state ^= state << 13;
    state ^= state >> 17;
    return state ^= state << 5;
}

void fill(unsigned *to, int n)
{
    for (int i = 0; i < n; i++)
        to[i] = next() + next();
}
