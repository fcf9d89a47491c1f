// The native side of against-native.js: prints the median milliseconds of a loaded chart's render.
#define _POSIX_C_SOURCE 200809L
#include <charthouse.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { ROUNDS = 21 };

static CharthouseResult *checked(CharthouseResult *result) {
    if (!charthouse_result_error_code(result)) return result;
    fprintf(stderr, "%s\n", charthouse_result_error_message(result));
    exit(1);
}

static double milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

static int compare(const void *first, const void *second) {
    double difference = *(const double *)first - *(const double *)second;
    return (difference > 0) - (difference < 0);
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fputs("usage: time_renders CHART REQUEST\n", stderr);
        return 1;
    }
    CharthouseResult *loaded = checked(charthouse_chart_load(argv[1], strlen(argv[1]), NULL, 0));
    CharthouseChart *chart = charthouse_result_chart(loaded);
    charthouse_result_free(loaded);
    double times[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        double start = milliseconds();
        charthouse_result_free(checked(charthouse_chart_call(chart, "render", argv[2], strlen(argv[2]))));
        times[round] = milliseconds() - start;
    }
    charthouse_chart_free(chart);
    qsort(times, ROUNDS, sizeof *times, compare);
    printf("%f\n", times[ROUNDS / 2]);
    return 0;
}
