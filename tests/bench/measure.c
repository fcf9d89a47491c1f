/* Runs a command several times, and prints the wait status, wall microseconds and peak KiB of each run.
 *
 * In C because the command takes about a millisecond, and a child's peak memory starts from that of its parent. */
#define _DEFAULT_SOURCE
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>

extern char **environ;

static long microseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

int main(int argc, char **argv) {
    if (argc < 3) {
        fputs("usage: measure RUNS COMMAND...\n", stderr);
        return 2;
    }
    posix_spawn_file_actions_t silence;
    posix_spawn_file_actions_init(&silence);
    posix_spawn_file_actions_addopen(&silence, 1, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_addopen(&silence, 2, "/dev/null", O_WRONLY, 0);
    for (int left = atoi(argv[1]); left > 0; left--) {
        pid_t child;
        int status;
        struct rusage usage;
        long start = microseconds();
        if (posix_spawn(&child, argv[2], &silence, NULL, argv + 2, environ) != 0 || wait4(child, &status, 0, &usage) < 0) {
            fprintf(stderr, "cannot run %s\n", argv[2]);
            return 2;
        }
#ifdef __APPLE__
        usage.ru_maxrss /= 1024;
#endif
        printf("%d %ld %ld\n", status, microseconds() - start, usage.ru_maxrss);
    }
    return 0;
}
