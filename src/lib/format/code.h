/* The records that refer to a program's code.
 *
 * A trace holds no bare address, which would change its meaning when a plugin is unloaded and another takes
 * its place. It holds a *location*: the number of a module, and an address as that module's file has it. Each
 * structure is what follows its record's tag, and is copied to and from the words with memcpy. */
#ifndef TT_FORMAT_CODE_H
#define TT_FORMAT_CODE_H

#include "format/records.h"

enum {
    TT_LOCATION_ADDRESS_BITS = 40,
    TT_MAX_MODULE = (1 << (64 - TT_LOCATION_ADDRESS_BITS)) - 1,
    TT_MAX_BUILD_ID = 32,
    TT_MAX_MODULE_PATH = 2048,
};

/* Module 0 is none, and so is location 0. */
static inline uint64_t tt_location(uint32_t module, uint64_t address) {
    return address >> TT_LOCATION_ADDRESS_BITS ? 0 : (uint64_t)module << TT_LOCATION_ADDRESS_BITS | address;
}

static inline uint32_t tt_location_module(uint64_t location) {
    return (uint32_t)(location >> TT_LOCATION_ADDRESS_BITS);
}

static inline uint64_t tt_location_address(uint64_t location) {
    return location & ((UINT64_C(1) << TT_LOCATION_ADDRESS_BITS) - 1);
}

/* TT_RECORD_MODULE: an executable or a shared object. Its path follows, as text. */
struct tt_module_record {
    uint32_t number;        /* from 1 within the process */
    uint32_t build_id_size; /* 0 if it has none; a longer one is cut */
    uint64_t bias;          /* what the loader added to the file's addresses */
    uint8_t build_id[TT_MAX_BUILD_ID];
};

/* Returns the path, which points into the record, or NULL if the record is no sound module. */
static inline const char *tt_module_record_decode(struct tt_module_record *module,
                                                  const struct tt_record *record) {
    const uint32_t fixed = sizeof *module / sizeof *record->words;
    if (!tt_record_is(record, TT_RECORD_MODULE, fixed + 1) || record->words[record->count - 1] >> 24)
        return NULL;
    __builtin_memcpy(module, record->words, sizeof *module);
    bool is_sound = module->number && module->build_id_size <= TT_MAX_BUILD_ID;
    return is_sound ? (const char *)(record->words + fixed) : NULL;
}

/* A TT_RECORD_SITE of a kind from TT_SITE_CALL to TT_SITE_STRAY_RETURN. It has no format and no file. */
struct __attribute__((packed, aligned(4))) tt_function_site_record {
    uint32_t number, kind;
    uint32_t zeros[3];
    uint64_t location; /* of the function's first instruction */
};

static inline bool tt_function_site_decode(struct tt_function_site_record *site,
                                           const struct tt_record *record) {
    if (!tt_record_is(record, TT_RECORD_SITE, sizeof *site / sizeof *record->words))
        return false;
    __builtin_memcpy(site, record->words, sizeof *site);
    return site->kind >= TT_SITE_CALL && site->kind <= TT_SITE_STRAY_RETURN &&
           site->number >= TT_FIRST_SITE && site->number <= TT_MAX_SITE;
}

/* An event of such a site is its tag, its stamp and its *frame*: the low half of an address in the stack,
 * which is the same for a call and its return, and lower for the calls that it makes. */
enum { TT_FUNCTION_EVENT_WORDS = 3 };

/* TT_RECORD_MUTED: from these ticks on, the function's calls were not recorded. */
struct tt_muted_record {
    uint64_t location, ticks;
};

/* TT_RECORD_FUNCTION_NAME: what a location was found to be. Its words are the location and the line, and
 * then the name and the file as one text with a zero between. */
struct tt_function_name {
    uint64_t location;
    uint32_t line;
    const char *name, *file;
};

/* The words that it needs after its tag. The texts are cut as a site's are. */
uint32_t tt_function_name_words(const struct tt_function_name *name);

/* Into zeroed words. */
void tt_function_name_encode(const struct tt_function_name *name, uint32_t *words);

/* Returns false if the record is no sound name. The texts point into it. */
bool tt_function_name_decode(struct tt_function_name *name, const struct tt_record *record);

#endif
