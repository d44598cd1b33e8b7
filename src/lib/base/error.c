#include "base/error.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#include "base/module.h"
#include "base/pages.h"

/* The text is mapped on a thread's first failure: static TLS is scarce, and malloc is not signal-safe. */
static __thread struct {
    char *text;
    bool failed;
} last;

static pthread_key_t text_key;
static bool has_text_key;

static void release_text(void *text) {
    last.text = NULL;
    last.failed = false;
    munmap(text, TT_ERROR_SIZE);
}

__attribute__((constructor(101))) static void create_text_key(void) {
    tt_module_keep_loaded();
    has_text_key = pthread_key_create(&text_key, release_text) == 0;
}

static char *thread_text(void) {
    if (!last.text) {
        char *text = tt_map_pages(TT_ERROR_SIZE);
        if (!text)
            return NULL;
        last.text = text;
        if (has_text_key)
            pthread_setspecific(text_key, text);
    }
    return last.text;
}

void tt_error_format(char message[TT_ERROR_SIZE], const char *format, va_list arguments) {
    char whole[2 * TT_ERROR_SIZE];
    vsnprintf(whole, sizeof whole, format, arguments);
    size_t length = strlen(whole), half = TT_ERROR_SIZE / 2 - 2;
    if (length < TT_ERROR_SIZE) {
        memcpy(message, whole, length + 1);
        return;
    }
    memcpy(message, whole, half);
    memset(message + half, '.', 3);
    memcpy(message + half + 3, whole + length - half, half + 1);
}

void tt_error_describe(const char *format, ...) {
    int saved_errno = errno;
    char *text = thread_text();
    if (text) {
        va_list arguments;
        va_start(arguments, format);
        tt_error_format(text, format, arguments);
        va_end(arguments);
    }
    last.failed = true;
    errno = saved_errno;
}

const char *TimeTrace_errorMessage(void) {
    if (last.text)
        return last.text;
    return last.failed ? "a call failed, and there is no memory left to say why" : "";
}

const char *tt_error_text(int code) {
#if defined(__GLIBC__) && (__GLIBC__ > 2 || __GLIBC_MINOR__ >= 32)
    const char *text = strerrordesc_np(code);
    return text ? text : "Unknown error";
#else
    return strerror(code);
#endif
}
