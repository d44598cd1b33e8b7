#include "waits/descriptors.h"

#include <netinet/in.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/number.h"

union address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
    struct sockaddr_un local;
};

/* inet_ntop() calls sprintf(), which is not for a signal handler or a small stack. */
static char *put_v4(char *to, const uint8_t *bytes) {
    for (int i = 0; i < 4; i++)
        to = tt_put_u64(i ? stpcpy(to, ".") : to, bytes[i]);
    return to;
}

static char *put_v6(char *to, const struct in6_addr *address) {
    if (IN6_IS_ADDR_V4MAPPED(address))
        return put_v4(to, address->s6_addr + 12);
    *to++ = '[';
    for (int i = 0; i < 8; i++) {
        unsigned group = ntohs(address->s6_addr16[i]);
        for (int shift = 12; shift >= 0; shift -= 4)
            if (group >> shift || !shift)
                *to++ = "0123456789abcdef"[group >> shift & 15];
        *to++ = i < 7 ? ':' : ']';
    }
    return to;
}

/* Returns NULL if the address says nothing. */
static char *put_address(char *to, const union address *address, socklen_t size) {
    if (address->any.sa_family == AF_INET)
        return tt_put_u64(stpcpy(put_v4(to, (const uint8_t *)&address->v4.sin_addr), ":"),
                          ntohs(address->v4.sin_port));
    if (address->any.sa_family == AF_INET6)
        return tt_put_u64(stpcpy(put_v6(to, &address->v6.sin6_addr), ":"), ntohs(address->v6.sin6_port));
    const char *path = address->local.sun_path;
    if (address->any.sa_family != AF_UNIX || size <= offsetof(struct sockaddr_un, sun_path))
        return NULL;
    *to++ = *path ? *path : '@';
    return mempcpy(to, path + 1, strnlen(path + 1, sizeof address->local.sun_path - 1));
}

/* The peer's address, or else its own. Returns NULL if neither says anything. */
static char *put_socket(char *to, int fd) {
    union address address = {.local = {0}};
    socklen_t size = sizeof address;
    char *end =
        getpeername(fd, &address.any, &size) ? NULL : put_address(stpcpy(to, "socket to "), &address, size);
    size = sizeof address;
    if (!end && getsockname(fd, &address.any, &size) == 0)
        end = put_address(stpcpy(to, "socket at "), &address, size);
    return end;
}

size_t tt_descriptor_name(int fd, char name[TT_WAIT_MOST_TEXT]) {
    char path[32 + TT_NUMBER_ROOM], *end = put_socket(name, fd);
    if (end)
        return end - name;
    *tt_put_u64(stpcpy(path, "/proc/self/fd/"), fd) = '\0';
    ssize_t length = readlink(path, name, TT_WAIT_MOST_TEXT);
    if (length == TT_WAIT_MOST_TEXT)
        memset(name + length - 3, '.', 3);
    return length > 0 ? length : tt_put_u64(stpcpy(name, "descriptor "), fd) - name;
}
