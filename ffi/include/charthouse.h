// libcharthouse: Helm as a small, fast library. docs/reference.md lists the methods and their JSON.
//
// These rules hold for every function.
//
// Arguments. Bytes are a pointer and a length, where NULL with length 0 is empty. A method's name ends in NUL. Requests
// and options are JSON in UTF-8, and empty ones stand for {}. The library keeps no pointer that it is given.
//
// Errors. A function that returns a CharthouseResult never returns NULL: a failure is in the result. So are a NULL
// handle, bad UTF-8, bad JSON and a fault of the library itself.
//
// Ownership. You own each handle that a function returns, and free it once with its own function, which accepts NULL.
// Handles may be freed in any order. A `const char *` that a function returns lives as long as its result.
//
// Threads. Any number of threads may use one handle at once, so long as none is freeing it. The library has no
// thread-local error, and works on a thread whose stack is small. Loading and rendering leave no thread, so charts and
// results stay usable in a child that is forked between calls.

#ifndef CHARTHOUSE_H
#define CHARTHOUSE_H

// cbindgen writes this file from ffi/src: run `make header`.

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Grows when a change would break programs that were compiled against an earlier header.
#define CHARTHOUSE_ABI_VERSION 1

// A flag for starting an operation: keep the operation's events until they are read.
#define CHARTHOUSE_WANT_EVENTS 1

// A flag for starting an operation: pass the rendered documents through the caller.
#define CHARTHOUSE_WANT_POST_RENDER 2

// A flag for starting an operation of sources: ask the caller for URLs of other schemes than http, https and oci.
#define CHARTHOUSE_WANT_GET 4

// What `charthouse_operation_next_event` found.
typedef enum CharthouseNext {
  // The operation has ended, and all its events are read.
  CHARTHOUSE_NEXT_ENDED = 0,
  // Nothing happened in time.
  CHARTHOUSE_NEXT_IDLE = 1,
  // The data of `event` is an event in JSON.
  CHARTHOUSE_NEXT_EVENT = 2,
  // The data of `event` is YAML documents. The operation waits for `charthouse_operation_post_rendered`.
  CHARTHOUSE_NEXT_POST_RENDER = 3,
  // The data of `event` is `url` and `access` in JSON. The operation waits for `charthouse_operation_got`.
  CHARTHOUSE_NEXT_GET = 4,
} CharthouseNext;

// Lets one thread stop the batches of others.
typedef struct CharthouseCancellation CharthouseCancellation;

// A loaded chart, with its subcharts. It never changes.
typedef struct CharthouseChart CharthouseChart;

// A cluster, with its connections and its cached list of APIs. A library that was built without the
// feature `native` lacks the functions for clusters, sources and operations.
typedef struct CharthouseCluster CharthouseCluster;

// Something that a cluster or sources are doing, or have done.
typedef struct CharthouseOperation CharthouseOperation;

// Tells which of many operations have news, so that one thread can follow them all.
typedef struct CharthouseQueue CharthouseQueue;

// The outcome of a call: an error, or else JSON, a render, a batch of renders or a handle.
typedef struct CharthouseResult CharthouseResult;

// Repositories and registries, with their credentials, caches and connections.
typedef struct CharthouseSources CharthouseSources;

// One file of a chart in memory.
typedef struct CharthouseFile {
  // Its path within the chart, in UTF-8, such as "templates/service.yaml".
  const char *path;
  size_t path_length;
  const char *data;
  size_t data_length;
} CharthouseFile;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The `CHARTHOUSE_ABI_VERSION` that the library was built with.
uint32_t charthouse_abi_version(void);

// Calls a method that needs no chart, such as "version". `data` is for methods that take bytes beside their request.
struct CharthouseResult *charthouse_call(const char *method,
                                         const char *request,
                                         size_t request_length,
                                         const char *data,
                                         size_t data_length);

// Calls the chart's method "renderMany" so that it can be cancelled. `cancellation` may be NULL.
struct CharthouseResult *charthouse_chart_render_many(const struct CharthouseChart *chart,
                                                      const char *request,
                                                      size_t request_length,
                                                      const struct CharthouseCancellation *cancellation);

// How many items the result of "renderMany" has: one for each request. 0 for any other result.
size_t charthouse_result_count(const struct CharthouseResult *result);

// A new result with the render or the error of the request at `index`, counted from 0.
struct CharthouseResult *charthouse_result_item(const struct CharthouseResult *result, size_t index);

// Makes a cancellation.
struct CharthouseCancellation *charthouse_cancellation_new(void);

// Stops the batches that have this cancellation, now or later, and returns at once. The renders that have begun end,
// and the others fail with "cancelled".
void charthouse_cancellation_cancel(const struct CharthouseCancellation *cancellation);

// Frees a cancellation.
void charthouse_cancellation_free(struct CharthouseCancellation *cancellation);

// Loads a chart from a folder or a .tgz. `charthouse_result_chart` takes it from the result.
struct CharthouseResult *charthouse_chart_load(const char *path,
                                               size_t path_length,
                                               const char *options,
                                               size_t options_length);

// Loads a chart from the bytes of a .tgz.
struct CharthouseResult *charthouse_chart_from_archive(const char *archive,
                                                       size_t archive_length,
                                                       const char *options,
                                                       size_t options_length);

// Loads a chart from files in memory, as if they were in a folder.
struct CharthouseResult *charthouse_chart_from_files(const struct CharthouseFile *files,
                                                     size_t file_count,
                                                     const char *options,
                                                     size_t options_length);

// Calls a method of a chart, such as "render" or "metadata".
struct CharthouseResult *charthouse_chart_call(const struct CharthouseChart *chart,
                                               const char *method,
                                               const char *request,
                                               size_t request_length);

// Frees a chart.
void charthouse_chart_free(struct CharthouseChart *chart);

// Reads a kubeconfig and its credentials, and sends no request. `charthouse_result_cluster` takes the cluster from the
// result. In a forked child the cluster's operations fail: connect again there.
struct CharthouseResult *charthouse_cluster_connect(const char *options, size_t options_length);

// Makes a cluster in memory, for unit tests. `charthouse_result_cluster` takes it from the result.
struct CharthouseResult *charthouse_cluster_in_memory(const char *options, size_t options_length);

// A new handle to the cluster that was connected, or NULL if the result holds none.
struct CharthouseCluster *charthouse_result_cluster(const struct CharthouseResult *result);

// Starts a method of a cluster, such as "install" or "list". `chart` is NULL for a method that takes none. It never
// returns NULL: an operation that could not start has ended, and its result says why.
struct CharthouseOperation *charthouse_cluster_start(const struct CharthouseCluster *cluster,
                                                     const char *method,
                                                     const char *request,
                                                     size_t request_length,
                                                     const struct CharthouseChart *chart,
                                                     uint32_t flags);

// Frees a cluster. Its connections close once its operations are freed too. The few threads that all clusters and
// sources share end with the last of them.
void charthouse_cluster_free(struct CharthouseCluster *cluster);

// Waits at most `timeout_ms`, or without limit if that is negative, for the next event or the end. It sets `*event` to
// a result that you own, or to NULL if there is no event.
enum CharthouseNext charthouse_operation_next_event(const struct CharthouseOperation *operation,
                                                    int32_t timeout_ms,
                                                    struct CharthouseResult **event);

// Answers `CHARTHOUSE_NEXT_POST_RENDER` with the documents to use, or, if `failed`, with the reason why there are none.
void charthouse_operation_post_rendered(const struct CharthouseOperation *operation,
                                        const char *answer,
                                        size_t answer_length,
                                        bool failed);

// Answers `CHARTHOUSE_NEXT_GET` with the URL's content, or, if `failed`, with the reason why there is none.
void charthouse_operation_got(const struct CharthouseOperation *operation,
                              const char *answer,
                              size_t answer_length,
                              bool failed);

// Asks an operation to stop, and returns at once. It records that it failed, then ends with the error "cancelled".
void charthouse_operation_cancel(const struct CharthouseOperation *operation);

// Waits for an operation to end, and gives its reply or its error. With `CHARTHOUSE_WANT_POST_RENDER`, it ends only if
// someone answers or cancels it.
struct CharthouseResult *charthouse_operation_result(const struct CharthouseOperation *operation);

// Frees an operation. If it still runs, this cancels it and waits for its end.
void charthouse_operation_free(struct CharthouseOperation *operation);

// Makes a queue. It starts no thread.
struct CharthouseQueue *charthouse_queue_new(void);

// Puts `tag` in the queue whenever the operation has an event or has ended. Call
// `charthouse_operation_next_event` then, with a timeout of 0, until it finds nothing or the end. A tag may come up
// when all is read already, or once more after its operation was freed. An operation is in one queue at most.
void charthouse_queue_add(const struct CharthouseQueue *queue,
                          const struct CharthouseOperation *operation,
                          uint64_t tag);

// Waits at most `timeout_ms`, or without limit if that is negative, for a tag. It sets `*tag` and returns true if one
// came.
bool charthouse_queue_next(const struct CharthouseQueue *queue, int32_t timeout_ms, uint64_t *tag);

// Frees a queue. Its operations go on.
void charthouse_queue_free(struct CharthouseQueue *queue);

// The error's code, such as "invalid_values", ending in NUL. NULL if the call succeeded.
const char *charthouse_result_error_code(const struct CharthouseResult *result);

// The error's message, ending in NUL. NULL if the call succeeded.
const char *charthouse_result_error_message(const struct CharthouseResult *result);

// Whether the call failed, and the same call may succeed later.
bool charthouse_result_error_retryable(const struct CharthouseResult *result);

// The whole error as JSON, with its diagnostics, and with no NUL at its end. NULL if the call succeeded.
const char *charthouse_result_error(const struct CharthouseResult *result, size_t *length);

// The manifest of a render, or the JSON that another method gave, with no NUL at its end. NULL if the result is an
// error, a batch or a handle.
const char *charthouse_result_data(const struct CharthouseResult *result, size_t *length);

// A new handle to the chart that was loaded, or NULL if the result holds none.
struct CharthouseChart *charthouse_result_chart(const struct CharthouseResult *result);

// Calls a method of a render, such as "objects" or "notes".
struct CharthouseResult *charthouse_result_call(const struct CharthouseResult *result,
                                                const char *method,
                                                const char *request,
                                                size_t request_length);

// Frees a result.
void charthouse_result_free(struct CharthouseResult *result);

// Makes sources, which reads no file and sends no request. `charthouse_result_sources` takes them from the result. In a
// forked child their operations fail: make new ones there.
struct CharthouseResult *charthouse_sources_new(const char *options, size_t options_length);

// A new handle to the sources that were made, or NULL if the result holds none.
struct CharthouseSources *charthouse_result_sources(const struct CharthouseResult *result);

// Starts a method of sources, such as "load" or "push". `chart` is NULL for a method that takes none. It never returns
// NULL: an operation that could not start has ended, and its result says why.
struct CharthouseOperation *charthouse_sources_start(const struct CharthouseSources *sources,
                                                     const char *method,
                                                     const char *request,
                                                     size_t request_length,
                                                     const struct CharthouseChart *chart,
                                                     uint32_t flags);

// The bytes of the .tgz that "pull", "package" or "verify" gave, or NULL if the result holds none.
const char *charthouse_result_archive(const struct CharthouseResult *result, size_t *length);

// Frees sources. Their connections close once their operations are freed too.
void charthouse_sources_free(struct CharthouseSources *sources);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* CHARTHOUSE_H */
