/* An exception that passes a destructor, in functions with C++ names. */
#include "subject.h"

namespace shop {

struct Guard {
    APART ~Guard() {
        sink = sink + 1;
    }
};

template <typename Value> APART void check(Value value) {
    if (value % 2)
        throw value;
}

struct Till {
    APART static void ring(int item) {
        Guard guard;
        check(item);
    }
};

APART static void refund() {
    sink = sink + 1;
}

} // namespace shop

int main() { // NOLINT(bugprone-exception-escape)
    for (int item = 0; item < 10; item++) {
        try {
            shop::Till::ring(item);
        } catch (int) {
            shop::refund();
        }
    }
}
