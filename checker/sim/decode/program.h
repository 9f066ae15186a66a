// A kernel and all that it calls, in the form that the engine executes.
#pragma once

#include "sim/alu/alu.h"
#include "sim/decode/modules.h"
#include "support/alloc.h"

// While decoding, the number of a Value. Afterwards, twice the number of a 128-byte slot, plus one
// if the slot is in the program's pool rather than in the warp's own registers.
typedef uint32_t Operand;
enum { SLOT_BYTES = 128, MAX_SOURCES = 5, MAX_RESULTS = 4, WATCHED_BARRIERS = 32 };

typedef enum {
    OP_ALU,
    OP_FRAME_ADDRESS,
    OP_CLOCK, // `mode`: the result's bytes
    OP_ACTIVE_MASK,
    OP_UNDEFINE, // the result is a variable, `text`, that may be read before it is set
    OP_TEXTURE,  // see textures.h for these two
    OP_SURFACE,
    OP_LOAD,   // sources: the address
    OP_STORE,  // sources: the address, then the values
    OP_ATOMIC, // `mode`: an AtomicKind; sources: the address, then its operands
    OP_FENCE,
    OP_MATRIX,    // see matrices.h
    OP_COPY_MARK, // `mode`: a CopyMark
    OP_NOTE,      // `mode`: which; its source, if any, is a variable's value. See notes.h.
    OP_SYSTEM,    // `mode`: a SystemCall
    // Each basic block ends in one of the rest. Lanes part and meet only here.
    OP_JUMP,
    OP_BRANCH,
    OP_CALL,        // `mode`: the function, unless a source holds its address
    OP_BARRIER,     // `mode`: a BarrierKind; sources: id, thread count, predicate
    OP_COLLECTIVE,  // `mode`: a CollectiveKind; sources: member mask, value, lane, clamp
    OP_AWAIT_PHASE, // of an mbarrier; sources: its address, the phase's parity
    OP_RETURN,
    OP_EXIT,
    OP_TRAP,        // `mode`: a TrapCause
    OP_UNSUPPORTED, // `text` names it
} Opcode;

typedef enum {
    ATOMIC_ADD,
    ATOMIC_INC,
    ATOMIC_DEC,
    ATOMIC_MIN,
    ATOMIC_MAX,
    ATOMIC_AND,
    ATOMIC_OR,
    ATOMIC_XOR,
    ATOMIC_EXCH,
    ATOMIC_CAS,
    ATOMIC_ARRIVE, // these two are an mbarrier's
    ATOMIC_DROP,
} AtomicKind;

// What a thread does about its asynchronous copies. Only the checks care.
typedef enum {
    MARK_COMMIT,
    MARK_WAIT,       // source: how many of the latest groups may stay in flight
    MARK_TIE,        // source: an mbarrier, whose present phase is to wait for them
    MARK_PHASE_SEEN, // sources: an mbarrier, and whether its phase was found to be over
    MARK_BULK_SIZE,  // source: the bytes of the bulk copy that follows
    MARK_COPY,       // in counted code; sources: a cp.async's two addresses and its source's size
} CopyMark;

// The instruction of PTX that an access is a part of.
typedef enum {
    FOR_ITSELF,
    FOR_TILE,           // wmma.load or wmma.store
    FOR_MATRIX_ROW,     // ldmatrix or stmatrix
    FOR_COPY,           // cp.async
    FOR_COPY_REMAINDER, // the bytes that go over the zeros of a cp.async with a short source
    FOR_BULK_COPY,
    FOR_MBARRIER,
    FOR_SURFACE,
} Purpose;

// Another access counts for this one too.
enum { MERGED_AWAY = 1 };

typedef struct MatrixForm MatrixForm;

typedef enum { TRAP_UNEXPLAINED, TRAP_NO_GRID_WORKSPACE, TRAP_COPY_SIZE } TrapCause;

typedef enum { SYSTEM_PRINTF, SYSTEM_MALLOC, SYSTEM_FREE, SYSTEM_ASSERT } SystemCall;

typedef enum { BARRIER_SYNC, BARRIER_ARRIVE, BARRIER_COUNT, BARRIER_ALL, BARRIER_ANY } BarrierKind;

typedef enum {
    SHUFFLE_INDEX,
    SHUFFLE_UP,
    SHUFFLE_DOWN,
    SHUFFLE_XOR,
    VOTE_ALL,
    VOTE_ANY,
    VOTE_UNIFORM,
    VOTE_BALLOT,
    MATCH_ANY,
    MATCH_ALL,
    SYNC_WARP,
    // REDUCE + an AtomicKind
    REDUCE,
} CollectiveKind;

// How an ALU result inherits undefined bytes from its sources.
typedef enum {
    FLOW_COMPUTES, // any undefined byte spoils the whole result
    FLOW_COPIES,
    FLOW_MOVES_BITS, // rearranges the bits of its first `data_count` sources
    FLOW_AND,
    FLOW_OR,
    FLOW_SELECTS,
    FLOW_TAKES_BACK, // a library's subtraction, which may undo its adding of an undefined value
} Flow;

// What a call of printf is given.
typedef struct {
    uint8_t size;
    bool is_double;
    bool may_be_either; // a constant double is stored as an integer, and bits have no type
} PrintedValue;
typedef ARRAY(PrintedValue) PrintedValues;

typedef struct Instruction {
    uint8_t op, source_count, result_count;
    bool keeps_idle_lanes; // false when nobody can see the result in lanes that are not running
    uint32_t mode;
    AluFunction *alu;
    Operand results[MAX_RESULTS], sources[MAX_SOURCES];
    uint8_t result_size, source_sizes[MAX_SOURCES]; // in bytes
    uint8_t flow, data_count;
    uint8_t operations; // the additions and multiplications of floats, of `type`, in each lane

    uint8_t type, manner;       // of a memory access: a PtxType and a Manner
    uint8_t purpose;            // likewise
    bool is_aligned;            // a barrier that the whole block must reach as one instruction
    bool reads_memory_for_exit; // what it loads decides when a loop ends
    bool reads_constants;       // through a cache of their own
    bool is_block_scoped;       // a fence or an atomic that counts only within its block
    bool acquires;              // the loads after it do not see what was cached before it
    bool bypasses_cache;        // a plain load that never sees that, or a copy that goes round it
    bool reads_unchanging;      // a load of what the kernel promises not to write
    bool has_one_address;       // an atomic whose lanes ptxas can see to share an address
    bool adds_one;              // an atomic that adds a literal 1
    uint8_t copied_bytes;       // of a MARK_COPY, for each lane
    uint8_t merged_size;        // if not 0: the bytes that it counts for, or MERGED_AWAY
    int64_t offset;             // added to the address

    // A terminator's successors: numbers of basic blocks while decoding, then of instructions.
    uint32_t next, taken;
    uint32_t barrier_bit, bypasses[2]; // the bits of the barriers that `next` and `taken` go round
    uint32_t weight;                   // the instructions in the basic block that it ends
    uint32_t repeats, enters;          // the loop, from 1, that an OP_JUMP goes round or begins
    uint32_t place; // the learner's line; 0 inside a library, where the caller's holds
    union {
        const char *text;
        struct Instruction *fused; // of OP_ALU, or NULL: it does the work of `weight` from here on
        const MatrixForm *matrix;  // also of the collective at which a warp meets for it
        const PrintedValues *printed; // by printf; NULL when they are not known
    };
} Instruction;

typedef struct {
    Operand operand;
    bool is_wide;
} Register;

typedef struct {
    const PtxFunction *source;
    Module *module;
    uint64_t address;
    uint32_t entry, frame_bytes;
    uint32_t first_local_variable, end_local_variable;
    bool is_recursive;
    bool is_impure; // it, or something that it calls, reads more than its arguments
    bool has_fence, reads_clock, has_barrier;
    ARRAY(Register) registers;
} Function;

typedef struct {
    Register held_in;
    const char *name;
    uint32_t set_at;
    bool is_set_before_loop;
} Decider;

// What decides when a loop ends.
typedef struct {
    uint32_t first, end; // its instructions
    uint32_t place;
    ARRAY(Decider) deciders;
    bool reads_memory; // through plain loads, marked reads_memory_for_exit
    bool polls;        // it may be waiting for another thread
    bool reads_clock;
    // Only if a round can go by without the barriers in it: the registers that its own test counts
    // with, and the places where a thread can turn away from those barriers.
    ARRAY(Register) counters;
    ARRAY(uint32_t) turnings;
} Loop;

typedef enum {
    SPECIAL_TID,
    SPECIAL_CTAID = 3,
    SPECIAL_NTID = 6,
    SPECIAL_NCTAID = 9, // x, y and z each
    SPECIAL_LANEID = 12,
    SPECIAL_WARPID,
    SPECIAL_SMID,
    SPECIAL_LANEMASK_EQ,
    SPECIAL_LANEMASK_LT,
    SPECIAL_LANEMASK_LE,
    SPECIAL_LANEMASK_GT,
    SPECIAL_LANEMASK_GE,
    SPECIAL_DYNAMIC_SHARED,
    SPECIAL_TOTAL_SHARED,
    SPECIAL_GRIDID,
    SPECIAL_GRID_WORKSPACE, // the top half of its address
    SPECIAL_COUNT
} Special;

// A row that is filled before the code runs.
typedef struct {
    Operand operand;
    uint32_t what; // a Special, or an offset in the kernel's parameters
    uint8_t size;
    bool is_signed;
} Preset;

typedef struct {
    const char *name;
    const PtxVariable *source; // NULL for the dynamic array, which is always the first
    Place place;
    uint32_t offset, size; // as a card would lay them out
    bool is_reserved; // the driver's, for cooperative groups: it starts as zeros, and costs nothing
} SharedArray;

typedef struct {
    const char *name;
    Place place;
    uint32_t offset, size, element_size;
} LocalVariable;

// A register that holds one of the learner's variables, for some of its life.
typedef struct {
    Operand operand;
    const char *name;
    PtxType type;
    uint32_t function;
} NamedRegister;

typedef struct {
    ARRAY(Instruction) code;
    ARRAY(Function) functions; // the kernel first
    ARRAY(Loop) loops;
    ARRAY(SharedArray) shared_arrays;
    ARRAY(LocalVariable) local_variables; // from the second on
    ARRAY(Preset) specials, parameters;
    ARRAY(uint32_t) parameter_offsets;
    ARRAY(Operand) temporaries;
    ARRAY(NamedRegister) named_registers; // only when it is faithful
    uint32_t parameter_bytes, static_shared_bytes;
    uint32_t register_slots, pool_slots;
    // Each run starts from a copy of this. It holds the constants, and has room for the parameters
    // and for values that die within their basic block.
    const uint8_t *pool;
    uint32_t longest_basic_block;
    bool uses_stack, has_fence, has_recursion, has_matrices, has_copy_marks, has_textures;
    uint32_t system_calls; // a bit for each SystemCall in its code
} Program;

const Program *program_decode(Module *module, const PtxFunction *kernel);
// A slower program, which keeps every assignment to a variable and shares no computation.
const Program *program_decode_faithfully(Module *module, const PtxFunction *kernel);
