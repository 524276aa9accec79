/* c-eager */
void grow(const unsigned char *row, unsigned char *next, const int *limit, int n)
{
    for (int x = 1; x < n; x++) {
        int around = row[x - 1] + row[x + 1];
        next[x] = around == 2 || (around == 1 && row[x]);
        if (limit && around > *limit)
            next[x] = around && row[x + 2];
    }
}
