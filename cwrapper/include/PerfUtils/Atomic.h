#ifndef PERFUTILS_ATOMIC_H
#define PERFUTILS_ATOMIC_H

#include <stddef.h>
#include <stdint.h>

namespace PerfUtils {

/** An atomic integer or pointer of 4 or 8 bytes. A load acquires, a store releases, and the rest are
 *  sequentially consistent. */
template <class T> class Atomic {
    static_assert(sizeof(T) == 4 || sizeof(T) == 8, "Atomic needs a type of 4 or 8 bytes");

  public:
    explicit constexpr Atomic(T initial = T()) : value(initial) {}

    /** A pointer steps by elements. */
    void add(int64_t amount) {
        fetchAdd(amount);
    }

    void inc() {
        fetchAdd(1);
    }

    T load() const {
        T result;
        __atomic_load(&value, &result, __ATOMIC_ACQUIRE);
        return result;
    }

    void store(T next) {
        __atomic_store(&value, &next, __ATOMIC_RELEASE);
    }

    /** Both return the old value. */
    T exchange(T next) {
        T old;
        __atomic_exchange(&value, &next, &old, __ATOMIC_SEQ_CST);
        return old;
    }

    T compareExchange(T test, T next) {
        __atomic_compare_exchange(&value, &test, &next, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
        return test;
    }

    Atomic &operator=(T next) {
        store(next);
        return *this;
    }

    operator T() const {
        return load();
    }

    Atomic &operator++() {
        fetchAdd(1);
        return *this;
    }

    Atomic &operator--() {
        fetchAdd(-1);
        return *this;
    }

    Atomic operator++(int) {
        return Atomic(fetchAdd(1));
    }

    Atomic operator--(int) {
        return Atomic(fetchAdd(-1));
    }

  protected:
    T value;

  private:
    /* The builtin steps a pointer by bytes. */
    template <class Element> static ptrdiff_t scaled(int64_t amount, Element *const *) {
        return amount * static_cast<ptrdiff_t>(sizeof(Element));
    }

    template <class Integer> static Integer scaled(int64_t amount, const Integer *) {
        return static_cast<Integer>(amount);
    }

    T fetchAdd(int64_t amount) {
        return __atomic_fetch_add(&value, scaled(amount, &value), __ATOMIC_SEQ_CST);
    }
};

} // namespace PerfUtils

#endif
