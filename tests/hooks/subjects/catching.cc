/* A handler that has trace points of its own after it has caught an exception, and calls through a thunk. */
#include "subject.h"
#include "timetrace.h"

APART static void check(int item) {
    if (item % 2)
        throw item;
}

APART static void parse(int item) {
    TimeTrace_scope("parsing");
    check(item);
}

APART static void handle(int item) {
    TimeTrace_request(item, "get");
    try {
        parse(item);
    } catch (int) {
        TimeTrace_record("caught");
    }
}

struct Named {
    virtual void name() {}
};

struct Counted {
    virtual void count() = 0;
};

struct Both : Named, Counted {
    APART void count() override {
        sink = sink + 1;
    }
};

int main(int count, char **) { // NOLINT(bugprone-exception-escape)
    Both both;
    Counted *volatile counted = &both;
    for (int item = 0; item < (count > 1 ? 10000 : 1000); item++)
        count > 1 ? counted->count() : handle(item);
}
