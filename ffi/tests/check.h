// What the test programs share.
#include <charthouse.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TEXT(text) (text), strlen(text)
#define CHECK(condition) ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), exit(1)))

static int contains(const char *data, size_t length, const char *part) {
    return data && memmem(data, length, part, strlen(part));
}

// Frees the result.
static int gives(CharthouseResult *result, const char *part) {
    size_t length = 1, error_length = 1;
    const char *data = charthouse_result_data(result, &length), *message = charthouse_result_error_message(result);
    if (message) fprintf(stderr, "%s\n", message);
    int found = contains(data, length, part) && !charthouse_result_error_code(result) &&
                !charthouse_result_error(result, &error_length) && error_length == 0;
    charthouse_result_free(result);
    return found;
}

// Frees the result.
static int fails(CharthouseResult *result, const char *code, const char *part) {
    size_t length;
    const char *json = charthouse_result_error(result, &length);
    int found = contains(json, length, part) && !strcmp(charthouse_result_error_code(result), code) &&
                charthouse_result_error_message(result) && !charthouse_result_data(result, NULL) &&
                !charthouse_result_chart(result);
    charthouse_result_free(result);
    return found;
}
