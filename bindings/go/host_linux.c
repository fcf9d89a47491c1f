// What the archive calls in place of the C library's functions of the same last names. host_linux.go has the answers.

#include <errno.h>
#include <pthread.h>
#include <pwd.h>
#include <string.h>

#include "_cgo_export.h"

// The caller may be on a stack that the library has borrowed, and Go cannot be entered from there.
static int on_new_thread(void *(*work)(void *), void *argument) {
    pthread_t thread;
    int failure = pthread_create(&thread, NULL, work, argument);
    return failure ? failure : pthread_join(thread, NULL);
}

struct host {
    const char *name;
    struct addrinfo *addresses;
    int status;
};

static void *look_up_host(void *argument) {
    struct host *host = argument;
    host->status = charthouseLookUpHost((char *)host->name, &host->addresses);
    return NULL;
}

// Rust sets the port itself, and asks only for streams.
int charthouse_go_getaddrinfo(const char *name, const char *port, const struct addrinfo *hints, struct addrinfo **list) {
    struct host host = {name, NULL, EAI_AGAIN};
    on_new_thread(look_up_host, &host);
    *list = host.addresses;
    return host.status;
}

void charthouse_go_freeaddrinfo(struct addrinfo *list) {
    while (list) {
        struct addrinfo *next = list->ai_next;
        free(list);
        list = next;
    }
}

static void *look_up_home(void *home) {
    *(char **)home = charthouseLookUpHome();
    return NULL;
}

// Rust asks only for the home of the current user, and only if HOME is not set.
int charthouse_go_getpwuid_r(uid_t user, struct passwd *entry, char *buffer, size_t size, struct passwd **found) {
    char *home = NULL;
    int failure = on_new_thread(look_up_home, &home);
    *found = NULL;
    if (home && strlen(home) >= size) {
        failure = ERANGE;
    } else if (home) {
        *entry = (struct passwd){.pw_uid = user, .pw_dir = strcpy(buffer, home)};
        *found = entry;
    }
    free(home);
    return failure;
}
