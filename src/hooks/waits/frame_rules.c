/* The Linux Standard Base describes .eh_frame and .eh_frame_hdr, and DWARF's section 6.4 the instructions. */
#include "waits/frame_rules.h"

#include <stdbool.h>
#include <string.h>

#ifdef __aarch64__
enum { STACK_POINTER = 31, FRAME_POINTER = 29 };
#else
enum { STACK_POINTER = 7, FRAME_POINTER = 6 };
#endif

enum { UNSIGNED_4 = 0x03, SIGNED_4 = 0x0b, FROM_ITSELF = 0x10, FROM_INDEX = 0x30 };

/* The first three hold an operand in their low six bits. */
enum instruction {
    ADVANCE = 0x40,
    OFFSET = 0x80,
    RESTORE = 0xc0,
    NOTHING = 0,
    ADVANCE_1 = 2,
    ADVANCE_2,
    ADVANCE_4,
    OFFSET_EXTENDED,
    RESTORE_EXTENDED,
    UNDEFINED,
    SAME_VALUE,
    REMEMBER_STATE = 0x0a,
    RESTORE_STATE,
    DEFINE_FRAME,
    DEFINE_FRAME_REGISTER,
    DEFINE_FRAME_OFFSET,
    OFFSET_EXTENDED_SIGNED = 0x11,
    TOGGLE_SIGNED_RETURN = 0x2d,
    ARGUMENTS_SIZE,
};

enum { MOST_REMEMBERED = 4 };

/* An offset of 0 means that the register is not saved. */
struct row {
    uint64_t base;
    int64_t size, return_address, frame_pointer;
};

struct machine {
    const uint8_t *next;
    uint64_t code_step, return_register;
    int64_t data_step;
    uintptr_t location;
    struct row row, initial, remembered[MOST_REMEMBERED];
    int depth;
};

static uint32_t take_fixed(const uint8_t **next, size_t size) {
    uint32_t value = 0;
    memcpy(&value, *next, size);
    *next += size;
    return value;
}

static uint64_t take_leb128(const uint8_t **next, bool is_signed) {
    uint64_t value = 0;
    unsigned shift = 0;
    uint8_t byte;
    do {
        byte = *(*next)++;
        value |= shift < 64 ? (uint64_t)(byte & 0x7f) << shift : 0;
        shift += 7;
    } while (byte & 0x80);
    return is_signed && byte & 0x40 && shift < 64 ? value | UINT64_MAX << shift : value;
}

static uint64_t operand(struct machine *machine) {
    return take_leb128(&machine->next, false);
}

static void set_saved(struct machine *machine, uint64_t number, int64_t offset) {
    if (number == machine->return_register)
        machine->row.return_address = offset;
    else if (number == FRAME_POINTER)
        machine->row.frame_pointer = offset;
}

static void save(struct machine *machine, uint64_t number, bool is_signed) {
    set_saved(machine, number, (int64_t)take_leb128(&machine->next, is_signed) * machine->data_step);
}

static void restore(struct machine *machine, uint64_t number) {
    const struct row *initial = &machine->initial;
    set_saved(machine, number, number == FRAME_POINTER ? initial->frame_pointer : initial->return_address);
}

/* Returns false for an instruction that it cannot follow. */
static bool step(struct machine *machine) {
    uint8_t byte = *machine->next++, low_bits = byte & 0x3f;
    switch (byte & 0xc0 ? byte & 0xc0 : byte) {
    case ADVANCE:
        machine->location += low_bits * machine->code_step;
        return true;
    case ADVANCE_1:
    case ADVANCE_2:
    case ADVANCE_4:
        machine->location += take_fixed(&machine->next, 1u << (byte - ADVANCE_1)) * machine->code_step;
        return true;
    case OFFSET:
        save(machine, low_bits, false);
        return true;
    case OFFSET_EXTENDED:
    case OFFSET_EXTENDED_SIGNED:
        save(machine, operand(machine), byte == OFFSET_EXTENDED_SIGNED);
        return true;
    case RESTORE:
        restore(machine, low_bits);
        return true;
    case RESTORE_EXTENDED:
        restore(machine, operand(machine));
        return true;
    case UNDEFINED:
    case SAME_VALUE:
        set_saved(machine, operand(machine), 0);
        return true;
    case REMEMBER_STATE:
        if (machine->depth == MOST_REMEMBERED)
            return false;
        machine->remembered[machine->depth++] = machine->row;
        return true;
    case RESTORE_STATE:
        if (!machine->depth)
            return false;
        machine->row = machine->remembered[--machine->depth];
        return true;
    case DEFINE_FRAME:
        machine->row.base = operand(machine);
        machine->row.size = (int64_t)operand(machine);
        return true;
    case DEFINE_FRAME_REGISTER:
        machine->row.base = operand(machine);
        return true;
    case DEFINE_FRAME_OFFSET:
        machine->row.size = (int64_t)operand(machine);
        return true;
    case ARGUMENTS_SIZE:
        operand(machine);
        return true;
    default:
        return byte == NOTHING || byte == TOGGLE_SIGNED_RETURN;
    }
}

static bool run(struct machine *machine, const uint8_t *end, uintptr_t pc) {
    while (machine->next < end && machine->location <= pc)
        if (!step(machine))
            return false;
    return true;
}

/* Reads what a function's entry shares with others, and runs its instructions. The letters after 'z' say
 * which data follow. Addresses must take the form that compilers give them outside the large code model. */
static bool read_common_entry(struct machine *machine, const uint8_t *next) {
    uint32_t length = take_fixed(&next, 4);
    const uint8_t *end = next + length;
    const char *letters = (const char *)next + 5;
    if (next[4] != 1 || letters[0] != 'z' || letters[strlen(letters) - 1] != 'R')
        return false;
    next = (const uint8_t *)letters + strlen(letters) + 1;
    machine->code_step = take_leb128(&next, false);
    machine->data_step = (int64_t)take_leb128(&next, true);
    machine->return_register = *next++;
    uint64_t data_size = take_leb128(&next, false);
    machine->next = next + data_size;
    bool is_read = machine->next[-1] == (FROM_ITSELF | SIGNED_4) && run(machine, end, UINTPTR_MAX);
    machine->initial = machine->row;
    return is_read;
}

/* The last entry that starts at or before `pc`, or NULL. */
static const uint8_t *find_entry(const uint8_t *index, uintptr_t pc) {
    struct {
        uint8_t version, frames_form, count_form, table_form;
        int32_t frames;
        uint32_t count;
    } header;
    struct {
        int32_t start, entry;
    } pair;
    memcpy(&header, index, 4);
    if (header.version != 1 || (header.frames_form & 0x0f) != SIGNED_4 || header.count_form != UNSIGNED_4 ||
        header.table_form != (FROM_INDEX | SIGNED_4))
        return NULL;
    memcpy(&header, index, sizeof header);
    const uint8_t *found = NULL;
    for (size_t low = 0, high = header.count; low < high;) {
        size_t middle = (low + high) / 2;
        memcpy(&pair, index + sizeof header + middle * sizeof pair, sizeof pair);
        if ((uintptr_t)index + pair.start <= pc) {
            found = index + pair.entry;
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return found;
}

static bool fits_in_words(int64_t offset) {
    return offset % 8 == 0 && offset <= 0 && offset / 8 >= INT16_MIN;
}

static struct tt_frame_rule rule_of(const struct row *row) {
    bool is_usable = (row->base == STACK_POINTER || row->base == FRAME_POINTER) && row->size > 0 &&
                     row->size < 1 << 30 && row->return_address && fits_in_words(row->return_address) &&
                     fits_in_words(row->frame_pointer);
    if (!is_usable)
        return (struct tt_frame_rule){0};
    return (struct tt_frame_rule){(uint32_t)row->size,
                                  row->base == STACK_POINTER ? TT_BASE_STACK_POINTER : TT_BASE_FRAME_POINTER,
                                  (int16_t)(row->return_address / 8), (int16_t)(row->frame_pointer / 8)};
}

struct tt_frame_rule tt_frame_rule_at(const uint8_t *index, uintptr_t pc) {
    const struct tt_frame_rule none = {0};
    struct machine machine = {0};
    const uint8_t *next = find_entry(index, pc);
    uint32_t length = next ? take_fixed(&next, 4) : 0;
    if (!length || length == UINT32_MAX)
        return none;
    const uint8_t *body = next;
    if (!read_common_entry(&machine, body - take_fixed(&next, 4)))
        return none;
    machine.location = (uintptr_t)next;
    machine.location += (int32_t)take_fixed(&next, 4);
    if (pc - machine.location >= take_fixed(&next, 4))
        return none;
    uint64_t data_size = take_leb128(&next, false);
    machine.next = next + data_size;
    return run(&machine, body + length, pc) ? rule_of(&machine.row) : none;
}
