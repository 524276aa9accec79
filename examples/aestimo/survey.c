/* Surveys a file: the words of a text, or the peaks of a signal given as numbers.
 * The two kinds of input run different code, so they train different profiles.
 *
 *     survey FILE [PASSES]
 */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST = 1 << 16, SLOTS = 1 << 16, LONGEST = 24, TAPS = 16 };

static char text[MOST];
static int signal[MOST / 2], smooth[MOST / 2];
static struct entry { char word[LONGEST]; int count; } table[SLOTS];

/* Texts */

int read_word(const char *from, char *word) {
    int length = 0;
    for (; isalpha((unsigned char)from[length]) && length < LONGEST - 1; length++)
        word[length] = tolower((unsigned char)from[length]);
    word[length] = 0;
    return length;
}

unsigned hash(const char *word, int length) {
    unsigned value = 2166136261u;
    for (int i = 0; i < length; i++)
        value = (value ^ (unsigned char)word[i]) * 16777619u;
    return value;
}

struct entry *look_up(const char *word, int length) {
    unsigned slot = hash(word, length) % SLOTS;
    while (table[slot].count && strcmp(table[slot].word, word))
        slot = (slot + 1) % SLOTS;
    if (!table[slot].count)
        strcpy(table[slot].word, word);
    return &table[slot];
}

long count_words(int size) {
    long commonest = 0;
    char word[LONGEST];
    for (int at = 0; at < size; at++) {
        int length = read_word(text + at, word);
        if (length) {
            int count = ++look_up(word, length)->count;
            commonest = count > commonest ? count : commonest;
            at += length - 1;
        }
    }
    return commonest;
}

/* Signals */

int read_signal(void) {
    int length = 0;
    for (char *at = text, *end;; at = end) {
        long value = strtol(at, &end, 10);
        if (end == at)
            return length;
        signal[length++] = value % 32768;
    }
}

int weigh(const int *samples, int taps) {
    int sum = 0;
    for (int tap = 0; tap < taps; tap++)
        sum += samples[tap] * (tap + 1);
    return sum / (taps * (taps + 1) / 2);
}

void filter(int length, int taps) {
    for (int i = 0; i + taps <= length; i++)
        smooth[i] = weigh(signal + i, taps);
}

long energy(const int *samples, int length) {
    long sum = 0;
    for (int i = 0; i < length; i++)
        sum += abs(samples[i]);
    return sum;
}

int count_peaks(const int *samples, int length) {
    int peaks = 0;
    for (int i = 1; i + 1 < length; i++)
        peaks += samples[i] > samples[i - 1] && samples[i] >= samples[i + 1];
    return peaks;
}

long measure_signal(int length, int pass) {
    filter(length, TAPS + pass % TAPS);
    return count_peaks(smooth, length) + energy(signal, length) - energy(smooth, length);
}

int main(int argc, char **argv) {
    FILE *file = argc > 1 ? fopen(argv[1], "r") : NULL;
    if (!file) {
        fputs("usage: survey FILE [PASSES]\n", stderr);
        return 2;
    }
    int size = fread(text, 1, MOST - 1, file), passes = argc > 2 ? atoi(argv[2]) : 3000;
    int length = read_signal();
    long result = 0;
    for (int pass = 0; pass < passes; pass++)
        result += length ? measure_signal(length, pass) : count_words(size);
    printf("%s: %ld\n", length ? "signal" : "text", result);
    return 0;
}
