/* c-unroll-to-30 */
void clear_and_blend(int *a, const int *b)
{
    for (int i = 0; i < 100; i++)
        a[i] = 0;
    a[0] = 1;
    for (int i = 0; i < 100; i++)
        a[i] = a[i] + 3 * b[i];
}
