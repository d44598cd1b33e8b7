#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "base/array.h"
#include "support/unit.h"
#include "symbols/binary.h"
#include "symbols/spelling.h"

static struct tt_binary *binary;
static uint64_t planted_data[4];

static int take_bias(struct dl_phdr_info *info, size_t size, void *bias) {
    (void)size;
    *(uint64_t *)bias = info->dlpi_addr;
    return 1;
}

static uint64_t in_file(const volatile void *address) {
    uint64_t bias;
    dl_iterate_phdr(take_bias, &bias);
    return (uintptr_t)address - bias;
}

static void need_libdw(void) {
    if (tt_binary_unsupported())
        skip_because(tt_binary_unsupported());
}

static void open_own(void) {
    need_libdw();
    tt_binary_close(binary);
    assert_int_equal(tt_binary_open_from(&binary, "/proc/self/exe", "/some/where/mine", NULL, 0), 0);
}

static void *volatile call_site;

__attribute__((noinline)) static void note_call_site(void) {
    call_site = __builtin_return_address(0);
}

enum { INNER_LINE = __LINE__ + 2 };
__attribute__((always_inline)) static inline void inner(void) {
    note_call_site();
    planted_data[0]++;
}

enum { OUTER_LINE = __LINE__ + 2 };
__attribute__((noinline)) static void outer(void) {
    inner();
}

TEST(an_inlined_call_is_a_frame_with_its_own_line) {
    const struct tt_named_frame *frames;
    open_own();
    outer();
    int count = tt_binary_name_code(binary, in_file(call_site) - 1, &frames);
    assert_string_equal(frames[0].name, "outer");
    assert_string_equal(frames[0].module, "mine");
    assert_false(frames[0].is_system);
    assert_int_equal(count, 2);
    assert_string_equal(frames[0].file, "test_binary.c");
    assert_int_equal(frames[0].line, OUTER_LINE);
    assert_string_equal(frames[1].name, "inner");
    assert_int_equal(frames[1].line, INNER_LINE);
}

TEST(data_is_named_by_the_symbol_that_holds_it) {
    open_own();
    assert_string_equal(tt_binary_name_data(binary, in_file(planted_data)), "planted_data");
    assert_string_equal(tt_binary_name_data(binary, in_file(planted_data + 2)), "planted_data+0x10");
    assert_null(tt_binary_name_data(binary, UINT64_MAX / 2));
}

TEST(the_c_library_is_the_systems_and_has_its_public_names) {
    const struct tt_named_frame *frames;
    struct tt_binary *libc;
    Dl_info info;
    need_libdw();
    assert_true(dladdr(dlsym(RTLD_NEXT, "getpid"), &info));
    assert_int_equal(tt_binary_open(&libc, info.dli_fname, NULL, 0), 0);
    assert_int_equal(tt_binary_name_code(libc, (char *)info.dli_saddr - (char *)info.dli_fbase, &frames), 1);
    assert_string_equal(frames->name, "getpid");
    assert_true(frames->is_system);
    tt_binary_close(libc);
}

TEST(what_is_not_the_file_that_ran_is_refused) {
    struct tt_binary *other;
    need_libdw();
    assert_int_equal(tt_binary_open(&other, "/proc/self/exe", "another id", 10), -ESTALE);
    assert_int_equal(tt_binary_open(&other, "/no/such/file", NULL, 0), -ENOENT);
    assert_int_equal(tt_binary_open(&other, "/dev/null", NULL, 0), -ENOEXEC);
    assert_int_equal(tt_binary_open(&other, "/proc/self/status", NULL, 0), -ENOEXEC);
}

TEST(a_file_that_is_written_over_is_read_no_more) {
    char path[] = "/tmp/timetrace-test-XXXXXX";
    const struct tt_named_frame *frames;
    struct tt_binary *copy;
    need_libdw();
    int to = mkstemp(path), from = open("/proc/self/exe", O_RDONLY);
    assert_true(sendfile(to, from, NULL, 1 << 30) > 0);
    assert_int_equal(tt_binary_open_from(&copy, path, "copy", NULL, 0), 0);
    unlink(path);
    assert_false(tt_binary_has_changed(copy));
    assert_int_equal(ftruncate(to, 0), 0);
    assert_int_equal(tt_binary_name_code(copy, 0x1234, &frames), 1);
    assert_string_equal(frames->name, "copy+0x1234");
    assert_true(tt_binary_has_changed(copy));
    tt_binary_close(copy);
    close(to);
    close(from);
}

TEST(symbols_are_spelt_as_people_know_them) {
    need_libdw();
#ifdef TT_HAS_LIBDW
    static const char *const cases[][2] = {
        {"serve.part.0.cold", "serve"},
        {"memcpy@@GLIBC_2.14", "memcpy"},
        {"main.(*Server).partition", "main.(*Server).partition"},
        {"_ZNK2db5Table3GetEi.isra.0", "db::Table::Get"},
        {"_Z4findISt6vectorIiSaIiEEEPKcT_", "find<...>"},
        {"_ZN3BoxIiE3getEv", "Box<int>::get"},
        {"_ZN3BoxISt6vectorIiSaIiEEElsEi", "Box<...>::operator<<"},
        {"_ZN12_GLOBAL__N_14workEPFvvE", "(anonymous namespace)::work"},
        {"_ZZ4mainENKUlvE_clEv", "main::{lambda()#1}::operator()"},
        {"_ZltIiEbRK1AIT_ES4_", "operator< <int>"},
        {"_Z6rehashIiENSt9enable_ifIXlestT_Li8EEiE4typeES1_", "rehash<int>"},
        {"_ZN3app4makeIiEENS_9operators1REv", "app::make<int>"},
        {"_ZZ3getvE5mutex", "get()::mutex"},
        {"_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write"},
        {"_Znot mangled", "_Znot mangled"}};
    for (size_t i = 0; i < TT_COUNT(cases); i++) {
        char *name = tt_spelling_of(cases[i][0]);
        assert_string_equal(name, cases[i][1]);
        free(name);
    }
#endif
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_inlined_call_is_a_frame_with_its_own_line),
        cmocka_unit_test(data_is_named_by_the_symbol_that_holds_it),
        cmocka_unit_test(the_c_library_is_the_systems_and_has_its_public_names),
        cmocka_unit_test(what_is_not_the_file_that_ran_is_refused),
        cmocka_unit_test(a_file_that_is_written_over_is_read_no_more),
        cmocka_unit_test(symbols_are_spelt_as_people_know_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
