/* Reads, writes and syncs. Each is timed, and only a slow one is recorded. */
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

#include "waits/waiting.h"

#define WRAP_IO(type, name, parameters, arguments) \
    TT_WRAP(type, name, parameters, arguments, .options = TT_WAITING_HAS_FD, .fd = fd)

/* What _FORTIFY_SOURCE turns a call into. The headers declare these only under that option. */
#define WRAP_FORTIFIED(name, parameters, arguments) \
    ssize_t name parameters;                        \
    WRAP_IO(ssize_t, name, parameters, arguments)

WRAP_IO(ssize_t, read, (int fd, void *to, size_t size), (fd, to, size))
WRAP_IO(ssize_t, pread, (int fd, void *to, size_t size, off_t at), (fd, to, size, at))
WRAP_IO(ssize_t, pread64, (int fd, void *to, size_t size, off64_t at), (fd, to, size, at))
WRAP_FORTIFIED(__read_chk, (int fd, void *to, size_t size, size_t room), (fd, to, size, room))
WRAP_FORTIFIED(__pread_chk, (int fd, void *to, size_t size, off_t at, size_t room), (fd, to, size, at, room))
WRAP_FORTIFIED(__pread64_chk, (int fd, void *to, size_t size, off64_t at, size_t room),
               (fd, to, size, at, room))
WRAP_IO(ssize_t, write, (int fd, const void *from, size_t size), (fd, from, size))
WRAP_IO(ssize_t, pwrite, (int fd, const void *from, size_t size, off_t at), (fd, from, size, at))
WRAP_IO(ssize_t, pwrite64, (int fd, const void *from, size_t size, off64_t at), (fd, from, size, at))

#define WRAP_VECTOR(name) \
    WRAP_IO(ssize_t, name, (int fd, const struct iovec *parts, int count), (fd, parts, count))
#define WRAP_VECTOR_AT(name) \
    WRAP_IO(ssize_t, name, (int fd, const struct iovec *parts, int count, off_t at), (fd, parts, count, at))
#define WRAP_VECTOR_WITH_FLAGS(name)                                                            \
    WRAP_IO(ssize_t, name, (int fd, const struct iovec *parts, int count, off_t at, int flags), \
            (fd, parts, count, at, flags))

WRAP_VECTOR(readv)
WRAP_VECTOR(writev)
WRAP_VECTOR_AT(preadv)
WRAP_VECTOR_AT(preadv64)
WRAP_VECTOR_AT(pwritev)
WRAP_VECTOR_AT(pwritev64)
#if __GLIBC_PREREQ(2, 26)
WRAP_VECTOR_WITH_FLAGS(preadv2)
WRAP_VECTOR_WITH_FLAGS(preadv64v2)
WRAP_VECTOR_WITH_FLAGS(pwritev2)
WRAP_VECTOR_WITH_FLAGS(pwritev64v2)
#endif

WRAP_IO(ssize_t, recv, (int fd, void *to, size_t size, int flags), (fd, to, size, flags))
WRAP_IO(ssize_t, recvfrom, (int fd, void *to, size_t size, int flags, __SOCKADDR_ARG peer, socklen_t *length),
        (fd, to, size, flags, peer, length))
WRAP_FORTIFIED(__recv_chk, (int fd, void *to, size_t size, size_t room, int flags),
               (fd, to, size, room, flags))
WRAP_FORTIFIED(__recvfrom_chk,
               (int fd, void *to, size_t size, size_t room, int flags, __SOCKADDR_ARG peer,
                socklen_t *length),
               (fd, to, size, room, flags, peer, length))
WRAP_IO(ssize_t, recvmsg, (int fd, struct msghdr *message, int flags), (fd, message, flags))
#if __GLIBC_PREREQ(2, 21)
WRAP_IO(int, recvmmsg, (int fd, struct mmsghdr *messages, unsigned count, int flags, struct timespec *time),
        (fd, messages, count, flags, time))
#else
WRAP_IO(int, recvmmsg,
        (int fd, struct mmsghdr *messages, unsigned count, int flags, const struct timespec *time),
        (fd, messages, count, flags, time))
#endif
WRAP_IO(ssize_t, send, (int fd, const void *from, size_t size, int flags), (fd, from, size, flags))
WRAP_IO(ssize_t, sendto,
        (int fd, const void *from, size_t size, int flags, __CONST_SOCKADDR_ARG peer, socklen_t length),
        (fd, from, size, flags, peer, length))
WRAP_IO(ssize_t, sendmsg, (int fd, const struct msghdr *message, int flags), (fd, message, flags))
WRAP_IO(int, sendmmsg, (int fd, struct mmsghdr *messages, unsigned count, int flags),
        (fd, messages, count, flags))
WRAP_IO(ssize_t, sendfile, (int fd, int from, off_t *at, size_t size), (fd, from, at, size))
WRAP_IO(ssize_t, sendfile64, (int fd, int from, off64_t *at, size_t size), (fd, from, at, size))
WRAP_IO(int, accept, (int fd, __SOCKADDR_ARG peer, socklen_t *length), (fd, peer, length))
WRAP_IO(int, accept4, (int fd, __SOCKADDR_ARG peer, socklen_t *length, int flags), (fd, peer, length, flags))
WRAP_IO(int, connect, (int fd, __CONST_SOCKADDR_ARG peer, socklen_t length), (fd, peer, length))

/* A sync is what most often never returns, and that is worth its whole stack. */
#define WRAP_SYNC(name, parameters, arguments) \
    TT_WRAP(int, name, parameters, arguments, .options = TT_WAITING_HAS_FD | TT_WAITING_BLOCKS, .fd = fd)

WRAP_SYNC(fsync, (int fd), (fd))
WRAP_SYNC(fdatasync, (int fd), (fd))
WRAP_SYNC(sync_file_range, (int fd, off64_t at, off64_t size, unsigned flags), (fd, at, size, flags))
TT_WRAP(int, msync, (void *start, size_t size, int flags), (start, size, flags), .options = TT_WAITING_BLOCKS)
