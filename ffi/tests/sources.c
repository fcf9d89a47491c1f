// Sources from C. It prints the archive of the chart db. Usage: sources REPOSITORY_URL
#define _GNU_SOURCE
#include "check.h"

static CharthouseSources *sources;

static CharthouseResult *finish(CharthouseOperation *operation) {
    CharthouseResult *result = charthouse_operation_result(operation);
    charthouse_operation_free(operation);
    return result;
}

static CharthouseResult *call(const char *method, const char *request, const CharthouseChart *chart) {
    return finish(charthouse_sources_start(sources, method, TEXT(request), chart, 0));
}

static CharthouseChart *chart_of(CharthouseResult *result) {
    CharthouseChart *chart = charthouse_result_chart(result);
    CHECK(chart && !charthouse_result_archive(result, NULL) && !charthouse_result_sources(result));
    charthouse_result_free(result);
    return chart;
}

static void check_bad_input(void) {
    const char *invalid = "invalid_request";
    CHECK(fails(charthouse_sources_new(TEXT("{\"inMemory\": 1}")), invalid, "inMemory"));
    CHECK(fails(finish(charthouse_sources_start(NULL, "search", NULL, 0, NULL, 0)), invalid, "sources is NULL"));
    CHECK(fails(finish(charthouse_sources_start(sources, NULL, NULL, 0, NULL, 0)), invalid, "method is NULL"));
    CHECK(fails(call("install", "", NULL), invalid, "no method"));
    CHECK(fails(call("allowFetching", "", NULL), invalid, "needs a chart"));
    CHECK(fails(call("logout", "{\"name\": \"a\"}", NULL), invalid, "unknown field"));
    CHECK(fails(call("load", "{\"chart\": \"shop/none\"}", NULL), "chart_not_found", "none"));
    CHECK(!charthouse_result_archive(NULL, NULL) && !charthouse_result_sources(NULL));
    charthouse_sources_free(NULL);
}

int main(int count, char **arguments) {
    CHECK(count == 2);
    char text[300];
    snprintf(text, sizeof text, "{\"inMemory\": true, \"repositories\": [{\"name\": \"shop\", \"url\": \"%s\"}]}",
             arguments[1]);
    CharthouseResult *result = charthouse_sources_new(TEXT(text));
    sources = charthouse_result_sources(result);
    charthouse_result_free(result);
    check_bad_input();
    CHECK(gives(call("listRepositories", "", NULL), "\"name\":\"shop\""));

    CharthouseChart *chart = chart_of(call("load", "{\"chart\": \"shop/app\", \"version\": \"1.2.x\"}", NULL));
    CharthouseChart *fetching = chart_of(call("allowFetching", "", chart));
    CharthouseOperation *pull =
        charthouse_sources_start(sources, "pull", TEXT("{\"chart\": \"shop/db\"}"), NULL, CHARTHOUSE_WANT_EVENTS);
    charthouse_sources_free(sources);

    snprintf(text, sizeof text, "{\"values\": [{\"file\": \"%s/blue.yaml\"}]}", arguments[1]);
    CHECK(fails(charthouse_chart_call(chart, "render", TEXT(text)), "invalid_request", "not allowed"));
    CHECK(gives(charthouse_chart_call(fetching, "render", TEXT(text)), "\"1.2.0\"\n  colour: blue"));
    charthouse_chart_free(chart);
    charthouse_chart_free(fetching);

    CHECK(charthouse_operation_next_event(pull, -1, &result) == CHARTHOUSE_NEXT_EVENT && gives(result, "download"));
    size_t length;
    const char *archive = charthouse_result_archive(result = finish(pull), &length);
    CHECK(archive && fwrite(archive, 1, length, stdout) == length);
    CHECK(gives(result, "\"fileName\":\"db-0.5.0.tgz\""));
    return 0;
}
