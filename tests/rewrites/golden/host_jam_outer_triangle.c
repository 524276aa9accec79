/* c-jam-outer-2 */
float x[64][64], products[64][64];

void lower_products(int n, int m)
{
    for (int i = 0; i < n; i++) {
        for (int j = 0; j <= i; j++)
            products[i][j] = 0;
        for (int k = 0; k < m; k++)
            for (int j = 0; j <= i; j++)
                products[i][j] += x[i][k] * x[j][k];
    }
}
