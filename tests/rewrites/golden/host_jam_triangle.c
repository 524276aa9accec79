/* c-jam-2 */
float rows[64][64], x[64], y[64];

void solve(int n)
{
    for (int i = 0; i < n; i++) {
        float rest = y[i];
        for (int j = 0; j < i; j++)
            rest -= rows[i][j] * x[j];
        x[i] = rest / rows[i][i];
    }
}

void multiply_upper(int n)
{
    for (int i = 0; i < n; i++)
        for (int j = i; j < n; j++)
            y[i] += rows[i][j] * x[j];
}
