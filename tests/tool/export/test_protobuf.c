#include "export/protobuf.h"
#include "support/unit.h"

TEST(a_varint_has_seven_bits_in_each_byte_lowest_first) {
    char bytes[24];
    assert_int_equal(tt_proto_number(bytes, 1, 150) - bytes, 3);
    assert_memory_equal(bytes, "\x08\x96\x01", 3);
    assert_int_equal(tt_proto_varint(bytes, UINT64_MAX) - bytes, 10);
    assert_memory_equal(bytes, "\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01", 10);
}

TEST(the_loopless_varint_agrees_at_every_length) {
    uint64_t seed = 1;
    for (int bits = 0; bits < 64; bits++) {
        uint64_t edge = UINT64_C(1) << bits, values[] = {edge - 1, edge, random_next(&seed) >> bits};
        for (int i = 0; i < 3; i++) {
            char plain[24], fast[24];
            size_t size = tt_proto_varint(plain, values[i]) - plain;
            assert_int_equal(tt_proto_long_varint(fast, values[i]) - fast, size);
            assert_memory_equal(fast, plain, size);
        }
    }
}

TEST(a_message_of_128_bytes_gets_a_longer_length) {
    for (size_t size = 127; size <= 128; size++) {
        char bytes[140], *contents = tt_proto_open(bytes, 2);
        memset(contents, 'a', size);
        contents[size - 1] = 'z';
        char *end = tt_proto_close(contents, contents + size);
        assert_int_equal(end - bytes, size == 127 ? 129 : 131);
        assert_memory_equal(bytes, size == 127 ? "\x12\177aa" : "\x12\x80\001a", 4);
        assert_int_equal(end[-1], 'z');
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_varint_has_seven_bits_in_each_byte_lowest_first),
        cmocka_unit_test(the_loopless_varint_agrees_at_every_length),
        cmocka_unit_test(a_message_of_128_bytes_gets_a_longer_length),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
