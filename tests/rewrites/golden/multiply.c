/* c-multiply */
long long mix(unsigned a, unsigned b, int c, int d, long long e)
{
    return (unsigned long long)a * b + (long long)c * d + (long long)a * d + e * d;
}
