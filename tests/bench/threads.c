// Prints how many more renders of one loaded chart two threads finish than one. Usage: threads CHART...
#define _POSIX_C_SOURCE 200809L
#include <charthouse.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { ROUNDS = 5, MOST_THREADS = 2 };

static const char REQUEST[] = "{\"name\": \"r\", \"kubeVersion\": \"1.34.0\"}";
static const struct timespec SAMPLE = {.tv_nsec = 400000000};
static atomic_bool is_running;
static atomic_long renders;

static CharthouseResult *checked(CharthouseResult *result) {
    if (!charthouse_result_error_code(result)) return result;
    fprintf(stderr, "%s\n", charthouse_result_error_message(result));
    exit(1);
}

static void *keep_rendering(void *chart) {
    for (; is_running; renders++) {
        charthouse_result_free(checked(charthouse_chart_call(chart, "render", REQUEST, strlen(REQUEST))));
    }
    return NULL;
}

static long count_renders(CharthouseChart *chart, int thread_count) {
    pthread_t threads[MOST_THREADS];
    renders = 0;
    is_running = 1;
    for (int index = 0; index < thread_count; index++) pthread_create(&threads[index], NULL, keep_rendering, chart);
    nanosleep(&SAMPLE, NULL);
    long finished = renders;
    is_running = 0;
    for (int index = 0; index < thread_count; index++) pthread_join(threads[index], NULL);
    return finished;
}

int main(int argc, char **argv) {
    puts("two threads against one, through the C library");
    for (int index = 1; index < argc; index++) {
        CharthouseResult *loaded = checked(charthouse_chart_load(argv[index], strlen(argv[index]), NULL, 0));
        CharthouseChart *chart = charthouse_result_chart(loaded);
        charthouse_result_free(loaded);
        count_renders(chart, 1); // Templates are compiled on first use.
        double one = 0, two = 0;
        for (int round = 0; round < ROUNDS; round++) {
            one += count_renders(chart, 1);
            two += count_renders(chart, 2);
        }
        printf("  %.2fx  %s\n", two / one, argv[index]);
        charthouse_chart_free(chart);
    }
    return 0;
}
