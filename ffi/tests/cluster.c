// Operations from C, on the cluster that the tests start. Usage: cluster CHART
#define _GNU_SOURCE
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"

static CharthouseCluster *cluster;
static CharthouseChart *chart;

static CharthouseOperation *start(const char *method, const char *request, uint32_t flags) {
    return charthouse_cluster_start(cluster, method, TEXT(request), chart, flags);
}

static CharthouseResult *finish(CharthouseOperation *operation) {
    CharthouseResult *result = charthouse_operation_result(operation);
    charthouse_operation_free(operation);
    return result;
}

// The first event of this kind that contains `part`.
static CharthouseResult *await(CharthouseOperation *operation, CharthouseNext kind, const char *part) {
    for (;;) {
        CharthouseResult *event;
        CharthouseNext next = charthouse_operation_next_event(operation, -1, &event);
        CHECK(next != CHARTHOUSE_NEXT_ENDED);
        size_t length;
        const char *data = charthouse_result_data(event, &length);
        if (next == kind && contains(data, length, part)) return event;
        charthouse_result_free(event);
    }
}

static CharthouseOperation *stuck(const char *name) {
    char request[200];
    sprintf(request, "{\"name\": \"%s\", \"wait\": \"watcher\", \"values\": [{\"set\": \"image=never-ready\"}]}", name);
    CharthouseOperation *operation = start("install", request, CHARTHOUSE_WANT_EVENTS);
    charthouse_result_free(await(operation, CHARTHOUSE_NEXT_EVENT, "\"waiting\""));
    return operation;
}

static CharthouseOperation *post_rendering(void) {
    CharthouseOperation *operation = start("install", "{\"name\": \"web\"}", CHARTHOUSE_WANT_POST_RENDER);
    charthouse_result_free(await(operation, CHARTHOUSE_NEXT_POST_RENDER, "kind: ConfigMap"));
    CHECK(charthouse_operation_next_event(operation, 1, NULL) == CHARTHOUSE_NEXT_IDLE);
    return operation;
}

static void check_bad_input(void) {
    const char *invalid = "invalid_request";
    CHECK(fails(charthouse_cluster_connect(TEXT("{\"kubeconfig\": 1}")), invalid, "kubeconfig"));
    CHECK(fails(finish(charthouse_cluster_start(NULL, "list", NULL, 0, NULL, 0)), invalid, "cluster is NULL"));
    CHECK(fails(finish(charthouse_cluster_start(cluster, "install", NULL, 0, NULL, 0)), invalid, "needs a chart"));
    CHECK(fails(finish(start("sail", "", 0)), invalid, "no method"));
    CHECK(fails(finish(start("list", "{", 0)), invalid, "EOF"));
    CHECK(fails(finish(start("list", "", 4)), invalid, "flags"));
    CHECK(fails(finish(NULL), invalid, "operation is NULL"));
    CHECK(charthouse_operation_next_event(NULL, -1, NULL) == CHARTHOUSE_NEXT_ENDED);
    charthouse_operation_cancel(NULL);
    charthouse_operation_post_rendered(NULL, NULL, 0, false);
}

static void check_post_rendering(void) {
    charthouse_operation_free(post_rendering());
    CharthouseOperation *operation = post_rendering();
    charthouse_operation_post_rendered(operation, TEXT("out of ink"), true);
    CHECK(fails(finish(operation), "post_renderer_failed", "out of ink"));
    operation = post_rendering();
    charthouse_operation_post_rendered(operation, TEXT("\xff"), false);
    CHECK(fails(finish(operation), "post_renderer_failed", "UTF-8"));
    // A program that does not read its input must not kill us with SIGPIPE.
    char *request = calloc(300000, 1), *end = stpcpy(request, "{\"name\": \"web\", \"postRenderer\": [\"false\"],");
    end = stpcpy(end, "\"values\": [{\"set\": \"text=");
    strcpy((char *)memset(end, 'x', 200000) + 200000, "\"}]}");
    CHECK(fails(finish(start("install", request, 0)), "post_renderer_failed", "false"));
    free(request);
    operation = post_rendering();
    charthouse_operation_post_rendered(operation, TEXT("{apiVersion: v1, kind: Secret, metadata: {name: s}}"), false);
    CHECK(gives(finish(operation), "\"kind\":\"Secret\""));
}

// A Go host would die of a signal handler of ours.
static void check_a_cancelled_program_leaves_nothing(void) {
    int started[2];
    char request[200];
    CHECK(!pipe(started));
    sprintf(request, "{\"name\": \"slow\", \"postRenderer\": [\"sh\", \"-c\", \"echo >/dev/fd/%d; exec sleep 60\"]}",
            started[1]);
    CharthouseOperation *operation = start("install", request, 0);
    CHECK(read(started[0], request, 1) == 1);
    charthouse_operation_cancel(operation);
    CHECK(fails(finish(operation), "cancelled", "message"));
    CHECK(gives(finish(start("list", "", 0)), "web"));
    struct sigaction action;
    CHECK(!sigaction(SIGCHLD, NULL, &action) && action.sa_handler == SIG_DFL);
    CHECK(waitpid(-1, NULL, WNOHANG) == -1);
}

static void check_previews(void) {
    CHECK(gives(finish(start("diffUpgrade", "{\"name\": \"web\"}", 0)), "-kind: Secret"));
    CHECK(gives(finish(start("diffRevision", "{\"name\": \"web\", \"old\": 1}", 0)), "\"changes\":[]"));
    CharthouseResult *rendered = finish(start("render", "{\"name\": \"shown\"}", 0));
    CHECK(gives(charthouse_result_call(rendered, "objects", NULL, 0), "\"name\":\"shown\""));
    CHECK(gives(rendered, "kind: ConfigMap"));
}

int main(int argc, char **argv) {
    CHECK(argc == 2 && getenv("CHARTHOUSE_TEST_KUBECONFIG") && getenv("KUBECONFIG"));
    CharthouseResult *loaded = charthouse_chart_load(TEXT(argv[1]), NULL, 0);
    CharthouseResult *connected = charthouse_cluster_connect(NULL, 0);
    CHECK((chart = charthouse_result_chart(loaded)) && (cluster = charthouse_result_cluster(connected)));
    charthouse_result_free(loaded);
    charthouse_result_free(connected);

    check_bad_input();
    check_post_rendering();
    check_a_cancelled_program_leaves_nothing();
    check_previews();
    CharthouseOperation *operation = stuck("cancelled");
    charthouse_operation_cancel(operation);
    CHECK(fails(finish(operation), "cancelled", "\"outcome\""));
    operation = stuck("freed");
    charthouse_cluster_free(cluster);
    charthouse_chart_free(chart);
    charthouse_operation_free(operation);
    puts("ok");
    return 0;
}
