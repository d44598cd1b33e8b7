#include "spin.h"

namespace db {
namespace {
struct Cursor {
    __attribute__((always_inline)) void Next() {
        spin(1);
    }
};
} // namespace

template <typename Key> struct Table {
    __attribute__((noinline)) void Scan(const Key &) {
        Cursor().Next();
    }
};
} // namespace db

int main(int argc, char **) {
    db::Table<int>().Scan(argc);
}
