/* c-jam-2 */
float grid[64][64];

void relax(int n)
{
    for (int i = 1; i < n; i++)
        for (int j = 1; j < n; j++)
            grid[i][j] = grid[i][j - 1] + grid[i - 1][j + 1];
}
