/* Arrays that grow. A zeroed one is empty. */
#ifndef TT_BASE_ARRAY_H
#define TT_BASE_ARRAY_H

#include <stdbool.h>
#include <stddef.h>

#define TT_COUNT(fixed_array) (sizeof(fixed_array) / sizeof((fixed_array)[0]))

/* Release with free(array.items). */
#define TT_ARRAY(type)                                        \
    struct {                                                  \
        type *items; /* NOLINT(bugprone-macro-parentheses) */ \
        size_t count, capacity;                               \
    }

/* Returns the items with room for `wanted`, or as they were, with the capacity unchanged and the error
 * message set, when memory runs out. */
void *tt_array_grow(void *items, size_t *capacity, size_t wanted, size_t item_size);

#define tt_array_item_size(array) sizeof(__typeof__(*(array)->items))

/* Each of these gives false or NULL when memory runs out, and evaluates its arguments more than once. */
#define tt_array_reserve(array, wanted)                                                                      \
    ((wanted) <= (array)->capacity ||                                                                        \
     ((array)->items = tt_array_grow((array)->items, &(array)->capacity, wanted, tt_array_item_size(array)), \
      (wanted) <= (array)->capacity))

/* Appends a zeroed item and gives its address. */
#define tt_array_push(array)                                                                  \
    (tt_array_reserve(array, (array)->count + 1)                                              \
         ? (__typeof__((array)->items))__builtin_memset(&(array)->items[(array)->count++], 0, \
                                                        tt_array_item_size(array))            \
         : NULL)

/* Appends zeroed items until there are at least `wanted`. */
#define tt_array_extend(array, wanted)                                            \
    ((wanted) <= (array)->count ||                                                \
     (tt_array_reserve(array, wanted) &&                                          \
      (__builtin_memset(&(array)->items[(array)->count], 0,                       \
                        ((wanted) - (array)->count) * tt_array_item_size(array)), \
       (array)->count = (wanted), true)))

/* Gives the address of item `index`, first appending zeroed items if it is past the end. */
#define tt_array_at(array, index) \
    (tt_array_extend(array, (size_t)(index) + 1) ? &(array)->items[index] : NULL)

#endif
