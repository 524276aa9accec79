#include <stdio.h>
int data[256];
int main(void) {
    int total = 0;
    for (int round = 0; round < 20; round++)
        for (int i = 0; i < 256; i++)
            total += (data[i] += i ^ round) * 3;
    printf("%d\n", total);
    return 0;
}
