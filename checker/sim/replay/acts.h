// Each thing that the chosen blocks of one launch do, and which earlier ones it uses.
#pragma once

#include "sim/events/findings.h"
#include "sim/replay/replay.h"

// One lane of one act: the act's number times 32, plus the lane. Zero is none.
typedef uint32_t Ref;
enum { WRITTEN_ELSEWHERE = 1 }; // in this launch, by a block that was not chosen

typedef enum {
    ACT_COMPUTE,
    ACT_COPY,   // into a variable, or of a constant
    ACT_BIND,   // of an argument to its parameter, or of registers to a line of a tile
    ACT_LOAD,   // inputs: the address; the stores of its first and its last byte
    ACT_STORE,  // inputs: the address; the value; for an atomic, the old one and what it compares
    ACT_BRANCH, // the input is its condition
} ActKind;

enum { MAX_INPUTS = 4, ROLE_COUNT = 3 };

// One instruction of one warp. An atomic is a load and a store for each lane.
typedef struct {
    const Instruction *instruction;
    const char *name; // of the variable that it sets in a register
    const LocalVariable *local;
    const char *library; // the function that the learner called, when it is inside that
    Buffer *buffer;      // NULL for the stack; a shared one is the recording's own copy
    uint32_t place, warp, lanes;
    uint32_t values, offsets, inputs[MAX_INPUTS]; // see act_value() and the rest
    uint32_t needed[ROLE_COUNT];                  // lanes, for whoever follows a value back
    uint8_t kind, size;
    bool is_real, is_from_memory;
    bool is_junk; // a register that nothing has set, or a shuffle from a lane that took no part
} Act;

typedef struct {
    uint64_t turn, block;
    uint32_t index;
} RecordedWarp;

typedef struct BlockRefs BlockRefs;

typedef struct {
    const Step *step;
    const Code *code;
    ARRAY(Act) acts; // from the second on
    ARRAY(RecordedWarp) warps;
    uint32_t *words;
    size_t word_count, word_capacity;
    Ref *memory; // by position: the latest store
    bool is_full;

    const Turns *chosen;
    ARRAY(BlockRefs *) blocks; // by slot
    Buffer *shared;            // beside the program's shared arrays
    Ref *pool;
} Recording;

// About how many warp instructions one recording can hold.
enum { RECORDING_ROOM = 400000 };

// Runs the launch up to `end_turn`, or whole if that is 0.
void recording_make(Recording *recording, const Step *step, const Turns *chosen, uint64_t end_turn);
void recording_free(Recording *recording);
// The latest store to an address in the shared or the local memory of a recorded thread.
Ref recording_last_store(const Recording *recording, uint64_t turn, uint32_t thread,
                         uint64_t address);

// Right programs move unset bits too, as in filling a bit-field. So a variable or a shuffle is
// called junk only in a run where the checks found some.
static inline bool replays_junk(void) {
    return finding_was_made(KIND_UNINITIALISED);
}

static inline Ref ref_to(size_t act, unsigned lane) {
    return (Ref)(act * LANES + lane);
}

static inline Act *act_of(const Recording *recording, Ref ref) {
    return &recording->acts.items[ref / LANES];
}

static inline bool is_act(Ref ref) {
    return ref >= LANES;
}

// Rows are kept from the act's first lane to its last.
static inline const uint32_t *act_word(const Recording *recording, Ref ref, uint32_t row,
                                       unsigned words) {
    unsigned lane = ref % LANES - first_lane(act_of(recording, ref)->lanes);
    return &recording->words[row + lane * words];
}

static inline uint64_t act_value(const Recording *recording, Ref ref) {
    const Act *act = act_of(recording, ref);
    const uint32_t *word = act_word(recording, ref, act->values, act->size == 8 ? 2 : 1);
    return act->size == 8 ? word[0] | (uint64_t)word[1] << 32 : word[0];
}

// In its buffer, or in its local variable.
static inline uint32_t act_offset(const Recording *recording, Ref ref) {
    return *act_word(recording, ref, act_of(recording, ref)->offsets, 1);
}

// An input is the same lane of one act, or else has a row of its own.
#define INPUT_HAS_ROW (UINT32_C(1) << 31)

static inline Ref act_input(const Recording *recording, Ref ref, unsigned index) {
    uint32_t input = act_of(recording, ref)->inputs[index];
    if (input & INPUT_HAS_ROW) return *act_word(recording, ref, input & ~INPUT_HAS_ROW, 1);
    return input ? ref_to(input, ref % LANES) : 0;
}
