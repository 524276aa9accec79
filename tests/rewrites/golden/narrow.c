/* c-narrow */
static int small[9], large[9], escaped[9];
void outside(int *);

static void fill(int *row, unsigned bits) { row[bits % 8] = (int)(bits >> 20) - 2048; }

int dot(unsigned bits, int value)
{
    int clamped = value < 0 ? 0 : value > 65535 ? 65535 : value;
    fill(small, bits);
    large[1] = clamped + 1;
    outside(escaped);
    return small[1] * clamped + small[1] * large[1] + small[1] * escaped[1] + small[1] * value;
}
