// Uses the library as a C program does. `abi` checks each function, and is run under Valgrind; `abi soak` checks
// threads, small stacks and memory, which is too slow there.
#define _GNU_SOURCE
#include <dirent.h>
#include <pthread.h>
#include <unistd.h>

#include "check.h"

static CharthouseChart *chart_of(const char *template) {
    CharthouseFile files[] = {
        {TEXT("Chart.yaml"), TEXT("{name: app, version: 1.0.0}")},
        {TEXT("templates/t.yaml"), TEXT(template)},
        {TEXT("templates/empty.yaml"), NULL, 0},
    };
    CharthouseResult *loaded = charthouse_chart_from_files(files, 3, NULL, 0);
    CharthouseChart *chart = charthouse_result_chart(loaded);
    charthouse_result_free(loaded);
    CHECK(chart);
    return chart;
}

static CharthouseResult *render(const CharthouseChart *chart, const char *request) {
    return charthouse_chart_call(chart, "render", TEXT(request));
}

static const char NEEDS_A[] = "{kind: Pod, a: {{ required \"no a\" .Values.a }} }";
static const char WITH_A[] = "{\"values\": [{\"set\": \"a=1\"}]}";

static void check_methods(void) {
    CHECK(charthouse_abi_version() == CHARTHOUSE_ABI_VERSION);
    CHECK(gives(charthouse_call("version", NULL, 0, NULL, 0), "\"helmVersion\":\"4.3.3\""));
    CHECK(gives(charthouse_call("parseObjects", TEXT("{\"source\": \"f\"}"), TEXT("kind: Pod")), "\"kind\":\"Pod\""));
    CharthouseChart *chart = chart_of(NEEDS_A);
    CHECK(gives(charthouse_chart_call(chart, "metadata", NULL, 0), "\"name\":\"app\""));
    CHECK(gives(charthouse_chart_call(chart, "readme", NULL, 0), "null"));
    CHECK(fails(render(chart, ""), "chart_refused", "\"file\":\"app/templates/t.yaml\",\"line\":1"));
    CharthouseResult *rendered = render(chart, WITH_A);
    charthouse_chart_free(chart);
    CHECK(gives(charthouse_result_call(rendered, "objects", NULL, 0), "\"source\":\"app/templates/t.yaml\""));
    CHECK(gives(charthouse_result_call(rendered, "checksum", NULL, 0), "\"sha256:"));
    CHECK(gives(rendered, "{kind: Pod, a: 1 }"));

    chart = chart_of("{{ $d := dict }}{{ $_ := set $d \"cycle\" $d }}{{ fail \"a\\x00b\" }}");
    CHECK(fails(render(chart, ""), "chart_refused", "a\\u0000b"));
    charthouse_chart_free(chart);
}

static void check_lint_and_diff(void) {
    CharthouseChart *chart = chart_of("kind: Pod\na: {{ .Values.alpha }}");
    const char *mistyped = "{\"values\": [{\"set\": \"alpha=1,alpah=2\"}]}";
    CHECK(gives(charthouse_chart_call(chart, "lint", TEXT(mistyped)), "\"code\":\"unused_value\""));
    CharthouseChart *branching = chart_of("{{ if .Values.extra }}a: b: c{{ end }}");
    CHECK(gives(charthouse_chart_call(branching, "lint", TEXT("{\"allBranches\": true}")), "extra: example"));
    charthouse_chart_free(branching);
    CHECK(gives(charthouse_chart_call(chart, "sourceMap", TEXT(mistyped)), "\"path\":[\"alpha\"]"));
    const char *suite = "{\"files\": {\"tests/a_test.yaml\": \"tests: [asserts: [isKind: {of: Job}]]\"}}";
    CHECK(gives(charthouse_chart_call(chart, "unitTest", TEXT(suite)), "\"actual\":\"Pod\\n\""));
    const char *change = "{\"request\": {\"newValues\": [{\"set\": \"alpha=2\"}]}}";
    CHECK(gives(charthouse_chart_call(chart, "diff", TEXT(change)), "+a: 2"));
    CHECK(gives(charthouse_call("diffManifests", TEXT("{\"old\": \"kind: Pod\", \"new\": \"\"}"), NULL, 0), "removed"));
    charthouse_chart_free(chart);
}

static void check_batch(void) {
    CharthouseChart *chart = chart_of(NEEDS_A);
    const char *request =
        "{\"threads\": 2, \"requests\": [{\"values\": [{\"set\": \"a=1\"}]}, {}, {\"nmae\": 1}, "
        "{\"values\": [{\"set\": \"a=4\"}]}]}";
    CharthouseResult *batch = charthouse_chart_call(chart, "renderMany", TEXT(request));
    CHECK(!charthouse_result_error_code(batch) && charthouse_result_count(batch) == 4);
    CHECK(gives(charthouse_result_item(batch, 0), "a: 1"));
    CHECK(fails(charthouse_result_item(batch, 1), "chart_refused", "no a"));
    CHECK(fails(charthouse_result_item(batch, 2), "invalid_request", "nmae"));
    CHECK(fails(charthouse_result_item(batch, 4), "invalid_request", "no item 4"));
    CharthouseResult *last = charthouse_result_item(batch, 3);
    charthouse_result_free(batch);
    CHECK(gives(charthouse_result_call(last, "objects", NULL, 0), "\"a\":4"));
    charthouse_result_free(last);

    CharthouseCancellation *cancellation = charthouse_cancellation_new();
    charthouse_cancellation_cancel(cancellation);
    batch = charthouse_chart_render_many(chart, TEXT(request), cancellation);
    CHECK(fails(charthouse_result_item(batch, 0), "cancelled", "cancelled"));
    charthouse_result_free(batch);
    charthouse_cancellation_free(cancellation);

    CHECK(fails(charthouse_chart_render_many(chart, NULL, 0, NULL), "invalid_request", "requests"));
    CHECK(fails(charthouse_chart_render_many(NULL, TEXT(request), NULL), "invalid_request", "chart is NULL"));
    CHECK(fails(charthouse_result_item(NULL, 0), "invalid_request", "no item") && !charthouse_result_count(NULL));
    charthouse_cancellation_cancel(NULL);
    charthouse_cancellation_free(NULL);
    charthouse_chart_free(chart);
}

static void check_bad_input(void) {
    const char *invalid = "invalid_request";
    CharthouseChart *chart = chart_of("a: 1");
    CHECK(fails(NULL, invalid, "result is NULL"));
    CHECK(fails(render(NULL, ""), invalid, "chart is NULL"));
    CHECK(fails(charthouse_result_call(NULL, "objects", NULL, 0), invalid, "result is NULL"));
    CHECK(fails(charthouse_call(NULL, NULL, 0, NULL, 0), invalid, "method is NULL"));
    CHECK(fails(charthouse_call("\xff", NULL, 0, NULL, 0), invalid, "not UTF-8"));
    CHECK(fails(charthouse_chart_call(chart, "sail", NULL, 0), invalid, "no method"));
    CHECK(fails(charthouse_chart_call(chart, "render", NULL, 2), invalid, "request is NULL"));
    CHECK(fails(charthouse_chart_call(chart, "render", "{}", (size_t)-1), invalid, "too large"));
    CHECK(fails(render(chart, "{\"name\": \"\xff\"}"), invalid, "at name"));
    CHECK(fails(render(chart, "{\"name\""), invalid, "EOF"));
    CHECK(fails(render(chart, "{\"nmae\": 1}"), invalid, "nmae"));
    CHECK(fails(charthouse_chart_load(NULL, 1, NULL, 0), invalid, "path is NULL"));
    CHECK(fails(charthouse_chart_load(TEXT("absent\xff"), NULL, 0), "io", "absent"));
    CHECK(fails(charthouse_chart_from_archive(TEXT("<html>"), NULL, 0), "invalid_archive", "message"));
    CHECK(fails(charthouse_chart_from_archive(NULL, 0, TEXT("[")), invalid, "JSON"));
    CHECK(fails(charthouse_chart_from_files(NULL, 1, NULL, 0), invalid, "files is NULL"));
    CHECK(fails(charthouse_chart_from_files(&(CharthouseFile){TEXT("\xff"), NULL, 0}, 1, NULL, 0), invalid, "UTF-8"));
    CHECK(fails(charthouse_chart_from_files(&(CharthouseFile){TEXT("a"), NULL, 1}, 1, NULL, 0), invalid, "NULL"));
    CharthouseResult *json = charthouse_chart_call(chart, "metadata", NULL, 0);
    CHECK(fails(charthouse_result_call(json, "objects", NULL, 0), invalid, "not a render"));
    charthouse_result_free(json);
    charthouse_chart_free(chart);
    charthouse_chart_free(NULL);
}

static int count_threads(void) {
    DIR *tasks = opendir("/proc/self/task");
    int count = 0;
    for (struct dirent *entry; (entry = readdir(tasks));) count += entry->d_name[0] != '.';
    closedir(tasks);
    return count;
}

// The kernel lists a thread for a moment after it is joined.
static void check_no_thread_is_left(void) {
    for (int tries = 0; tries < 1000 && count_threads() > 1; tries++) usleep(1000);
    CHECK(count_threads() == 1);
}

// Every function that walks a value, on one of nearly the greatest depth.
static void *render_deep_values(void *unused) {
    CharthouseChart *chart = chart_of(
        "{{ $v := merge (deepCopy .Values) .Values | toJson | fromJson | toYaml | fromYaml }}"
        "{{ $_ := list (toToml $v) (print $v) (toPrettyJson $v) (deepEqual $v .Values) }}{{ toYaml $v }}");
    char *request = malloc(8000), *end = stpcpy(request, "{\"limits\": {\"valueDepth\": 1000}, \"values\": [{\"map\":");
    for (int level = 0; level < 995; level++) end = stpcpy(end, "{\"a\":");
    end = stpcpy(end, "\"end\"");
    strcpy((char *)memset(end, '}', 995) + 995, "}]}");
    CharthouseResult *rendered = render(chart, request);
    CHECK(gives(charthouse_result_call(rendered, "objects", NULL, 0), "{\"a\":\"end\"}}}"));
    charthouse_result_free(rendered);
    charthouse_chart_free(chart);
    free(request);
    return unused;
}

static void *render_often(void *chart) {
    for (int round = 0; round < 1250; round++) {
        CHECK(gives(render(chart, WITH_A), "a: 1"));
        CHECK(fails(render(chart, ""), "chart_refused", "no a"));
    }
    return NULL;
}

static void in_threads(int count, size_t stack_size, void *(*work)(void *), void *argument) {
    pthread_t threads[4];
    pthread_attr_t attributes;
    CHECK(!pthread_attr_init(&attributes) && !pthread_attr_setstacksize(&attributes, stack_size));
    for (int index = 0; index < count; index++) CHECK(!pthread_create(&threads[index], &attributes, work, argument));
    for (int index = 0; index < count; index++) CHECK(!pthread_join(threads[index], NULL));
}

static long resident_kilobytes(void) {
    long pages;
    FILE *file = fopen("/proc/self/statm", "r");
    CHECK(file && fscanf(file, "%*d %ld", &pages) == 1 && !fclose(file));
    return pages * (sysconf(_SC_PAGESIZE) / 1024);
}

static void soak(void) {
    CharthouseChart *chart = chart_of(NEEDS_A);
    in_threads(4, 8 << 20, render_often, chart);
    long before = resident_kilobytes();
    in_threads(4, 8 << 20, render_often, chart);
    CHECK(resident_kilobytes() - before < 512);
    charthouse_chart_free(chart);
    in_threads(1, 128 << 10, render_deep_values, NULL);
}

int main(int argc, char **argv) {
    check_methods();
    check_lint_and_diff();
    check_batch();
    check_bad_input();
    check_no_thread_is_left();
    if (argc > 1 && !strcmp(argv[1], "soak")) soak();
    puts("ok");
    return 0;
}
