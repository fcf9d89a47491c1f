// Prints the seconds of one batch through C. Usage: batch CHART COUNT
#define _POSIX_C_SOURCE 200809L
#include <charthouse.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static CharthouseResult *checked(CharthouseResult *result) {
    if (!charthouse_result_error_code(result)) return result;
    fprintf(stderr, "%s\n", charthouse_result_error_message(result));
    exit(1);
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static double time_batch(const CharthouseChart *chart, size_t count) {
    char *request;
    size_t length;
    FILE *text = open_memstream(&request, &length);
    fputs("{\"requests\": [", text);
    for (size_t number = 0; number < count; number++) {
        const char *comma = number ? "," : "";
        fprintf(text, "%s{\"name\": \"r%zu\", \"values\": [{\"set\": \"nameOverride=n%zu\"}]}", comma, number, number);
    }
    fputs("]}", text);
    fclose(text);
    double start = now();
    CharthouseResult *batch = checked(charthouse_chart_call(chart, "renderMany", request, length));
    for (size_t index = 0; index < count; index++) charthouse_result_free(checked(charthouse_result_item(batch, index)));
    double seconds = now() - start;
    charthouse_result_free(batch);
    free(request);
    return seconds;
}

int main(int argc, char **argv) {
    if (argc != 3) return 1;
    CharthouseResult *loaded = checked(charthouse_chart_load(argv[1], strlen(argv[1]), NULL, 0));
    CharthouseChart *chart = charthouse_result_chart(loaded);
    charthouse_result_free(loaded);
    time_batch(chart, 1); // Templates are compiled on first use.
    printf("%f\n", time_batch(chart, strtoul(argv[2], NULL, 10)));
    charthouse_chart_free(chart);
    return 0;
}
