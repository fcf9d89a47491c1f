// Renders a chart. Build: cc render.c $(pkg-config --cflags --libs charthouse) -o render
#include <charthouse.h>
#include <stdio.h>
#include <string.h>

// Prints the error, if there is one.
static int failed(const CharthouseResult *result) {
    const char *code = charthouse_result_error_code(result);
    if (code) fprintf(stderr, "%s: %s\n", code, charthouse_result_error_message(result));
    return code != NULL;
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fputs("usage: render CHART\n", stderr);
        return 1;
    }
    CharthouseResult *loaded = charthouse_chart_load(argv[1], strlen(argv[1]), NULL, 0);
    int status = failed(loaded);
    CharthouseChart *chart = charthouse_result_chart(loaded);
    charthouse_result_free(loaded);
    if (status) return status;

    const char *request = "{\"name\": \"web\", \"namespace\": \"demo\", \"kubeVersion\": \"1.34.0\","
                          " \"values\": [{\"map\": {\"replicaCount\": 3}}]}";
    CharthouseResult *rendered = charthouse_chart_call(chart, "render", request, strlen(request));
    status = failed(rendered);
    if (!status) {
        size_t length;
        const char *manifest = charthouse_result_data(rendered, &length);
        fwrite(manifest, 1, length, stdout);
    }
    charthouse_result_free(rendered);
    charthouse_chart_free(chart);
    return status;
}
