#define _POSIX_C_SOURCE 200809L
#include <charthouse.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(void) {
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, stdin) > 0) {
        const char *request = strchr(line, '\t');
        CharthouseResult *result = charthouse_chart_load(line, (size_t)(request - line), NULL, 0);
        CharthouseChart *chart = charthouse_result_chart(result);
        if (chart) {
            charthouse_result_free(result);
            result = charthouse_chart_call(chart, "render", request, strlen(request));
        }
        size_t length;
        const char *manifest = charthouse_result_data(result, &length), *code = charthouse_result_error_code(result);
        printf("%s %zu\n", code ? code : "ok", length);
        if (manifest) fwrite(manifest, 1, length, stdout);
        charthouse_result_free(result);
        charthouse_chart_free(chart);
    }
    free(line);
    return 0;
}
