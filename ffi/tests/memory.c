// A cluster in memory, and a queue of its operations. Usage: memory CHART
#define _GNU_SOURCE
#include "check.h"

enum { WATCHES = 3 };

static CharthouseCluster *cluster;

static CharthouseResult *call(const char *method, const char *request, const CharthouseChart *chart) {
    CharthouseOperation *operation = charthouse_cluster_start(cluster, method, TEXT(request), chart, 0);
    CharthouseResult *result = charthouse_operation_result(operation);
    charthouse_operation_free(operation);
    return result;
}

static int is_retryable(const char *fault) {
    CHECK(gives(call("fail", fault, NULL), "null"));
    CharthouseResult *result = call("list", "", NULL);
    int found = charthouse_result_error_retryable(result);
    CHECK(charthouse_result_error_code(result) && gives(call("mend", "", NULL), "null"));
    charthouse_result_free(result);
    return found;
}

static void follow_watches(void) {
    CharthouseQueue *queue = charthouse_queue_new();
    CharthouseOperation *watches[WATCHES];
    uint64_t tag;
    CHECK(!charthouse_queue_next(queue, 0, &tag) && !charthouse_queue_next(NULL, 0, &tag));
    for (tag = 0; tag < WATCHES; tag++) {
        watches[tag] =
            charthouse_cluster_start(cluster, "watchDrift", TEXT("{\"name\": \"web\"}"), NULL, CHARTHOUSE_WANT_EVENTS);
        charthouse_queue_add(queue, watches[tag], tag);
    }
    CHECK(gives(call("remove", "{\"kind\": \"Service\"}", NULL), "1"));
    for (int reports = 0; reports < WATCHES;) {
        CharthouseResult *event;
        CHECK(charthouse_queue_next(queue, 60000, &tag));
        for (; charthouse_operation_next_event(watches[tag], 0, &event) == CHARTHOUSE_NEXT_EVENT; reports++) {
            CHECK(gives(event, "\"kind\":\"missing\""));
        }
    }
    charthouse_queue_free(queue);
    for (tag = 0; tag < WATCHES; tag++) charthouse_operation_free(watches[tag]);
}

int main(int count, char **arguments) {
    CHECK(count == 2);
    CHECK(fails(charthouse_cluster_in_memory(TEXT("{\"kubeVersion\": \"new\"}")), "invalid_request", "1.34"));
    CharthouseResult *result = charthouse_cluster_in_memory(NULL, 0);
    cluster = charthouse_result_cluster(result);
    CHECK(!charthouse_result_error_retryable(result) && !charthouse_result_error_retryable(NULL));
    charthouse_result_free(result);
    CharthouseChart *chart = charthouse_result_chart(result = charthouse_chart_load(TEXT(arguments[1]), NULL, 0));
    charthouse_result_free(result);

    CHECK(gives(call("install", "{\"name\": \"web\", \"wait\": \"watcher\"}", chart), "\"status\":\"deployed\""));
    CHECK(gives(call("put", "{\"apiVersion\": \"v1\", \"kind\": \"Secret\", \"metadata\": {\"name\": \"a\"}}", NULL), "Opaque"));
    CHECK(gives(call("objects", "{\"kind\": \"Deployment\"}", NULL), "\"readyReplicas\":1"));
    CHECK(is_retryable("{\"at\": \"request\", \"status\": 503}") && !is_retryable("{\"at\": \"request\"}"));
    follow_watches();
    charthouse_chart_free(chart);
    charthouse_cluster_free(cluster);
    puts("ok");
    return 0;
}
