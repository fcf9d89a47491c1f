// libcharthouse: Helm as a small, fast library. docs/c.md lists the methods and their JSON.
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
// thread-local error, and works on a thread whose stack is small. Loading and rendering start no thread, so charts and
// results stay usable in a child that is forked between calls.

#ifndef CHARTHOUSE_H
#define CHARTHOUSE_H

// cbindgen writes this file from ffi/src: run `make header`.

#include <stddef.h>
#include <stdint.h>

// Grows when a change would break programs that were compiled against an earlier header.
#define CHARTHOUSE_ABI_VERSION 1

// A loaded chart, with its subcharts. It never changes.
typedef struct CharthouseChart CharthouseChart;

// The outcome of a call: an error, or else JSON, a render or a handle.
typedef struct CharthouseResult CharthouseResult;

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

// The error's code, such as "invalid_values", ending in NUL. NULL if the call succeeded.
const char *charthouse_result_error_code(const struct CharthouseResult *result);

// The error's message, ending in NUL. NULL if the call succeeded.
const char *charthouse_result_error_message(const struct CharthouseResult *result);

// The whole error as JSON, with its diagnostics, and with no NUL at its end. NULL if the call succeeded.
const char *charthouse_result_error(const struct CharthouseResult *result, size_t *length);

// The manifest of a render, or the JSON that another method gave, with no NUL at its end. NULL if the result is an
// error or a handle.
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

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* CHARTHOUSE_H */
