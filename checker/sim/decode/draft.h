// A program while it is being decoded. Each function is lowered to basic blocks, tidied, laid out,
// has its loops studied, and is given registers, in that order.
#pragma once

#include "sim/decode/program.h"

typedef enum {
    VALUE_REGISTER,
    VALUE_CONSTANT,
    VALUE_SPECIAL,
    VALUE_PARAMETER, // of the kernel
    VALUE_TRANSFER,  // carries an argument or a result between functions
} ValueKind;

typedef struct {
    ValueKind kind;
    bool is_wide;
    uint64_t bits; // a constant; or a Special; or the offset of a parameter
    uint8_t size;  // of a parameter
    bool is_signed;
    const char *name;
    PtxType type;     // as declared
    bool is_variable; // of the learner's, in a faithful program

    uint32_t definitions, uses;
    uint32_t home;   // the only basic block that mentions it, unless `is_kept`
    bool is_kept;    // it must outlive a basic block
    uint32_t set_at; // a place
    bool decides_exit;
    Operand replacement;
    bool is_placed;
    Operand place;
} Value;

typedef struct {
    ARRAY(Instruction) code; // the last is its terminator
    uint32_t predecessors;
} BasicBlock;

// A loop, by the positions of its basic blocks.
typedef struct {
    uint32_t first, last;
} Span;

// One function. Its first basic block is the entry.
typedef struct {
    ARRAY(BasicBlock) blocks;
    ARRAY(Span) loops;
    ARRAY(uint32_t) callees;
    bool calls_through_pointer;
    Operand first_value, end_value; // its registers lie among these
} Body;

typedef struct {
    Program *program;
    ARRAY(Value) values;                 // from the second on
    ARRAY(Operand) lasting;              // the values that belong to no one function
    ARRAY(Body) bodies;                  // beside the program's functions
    ARRAY(Operand) spare_temporaries[2]; // narrow, wide
    bool has_pointer_targets, is_faithful;
    unsigned watched_barriers;
} Draft;

static inline Instruction *terminator(const BasicBlock *block) {
    return &block->code.items[block->code.count - 1];
}

// How many of `next` and `taken` it has, in that order.
static inline unsigned successor_count(const Instruction *end) {
    return end->op == OP_BRANCH ? 2 : end->op < OP_RETURN;
}

static inline uint32_t *successor(Instruction *end, unsigned index) {
    return index ? &end->taken : &end->next;
}

#define EACH_INSTRUCTION(instruction, block)                                                       \
    for (Instruction * (instruction) = (block)->code.items;                                        \
         (instruction) < (block)->code.items + (block)->code.count; (instruction)++)

Operand draft_register(Draft *draft, bool is_wide);
// Equal values that belong to no one function share a number.
Operand draft_lasting(Draft *draft, Value value);
Operand draft_constant(Draft *draft, uint64_t bits, bool is_wide);
// The function's number; it is decoded in its turn.
uint32_t draft_function(Draft *draft, Module *module, const PtxFunction *source);
// Adds every function whose address the program takes.
void draft_add_pointer_targets(Draft *draft, const Module *like);

void lower_function(Draft *draft, uint32_t function);
// Joins straight runs of basic blocks, drops unreachable ones, and orders the rest so that every
// branch but a loop's goes forward and each loop is contiguous. Lanes that always run the earliest
// block then meet again where a card's would.
void lay_out(Body *body);
// Moves loads that only one side of a branch wants to that side.
void sink_loads(const Draft *draft, Body *body);
// Removes the copies and constant arithmetic of unoptimised code. No memory access is dropped.
void tidy(Draft *draft, Body *body);
// Marks the jumps that enter and repeat each loop, and adds the loops to the program.
void study_loops(Draft *draft, uint32_t function);
void study_rounds(Draft *draft, Body *body, Span span, Loop *loop);
void find_bypasses(Draft *draft, Body *body);
// Finds the runs of arithmetic that can be done in one step.
void fuse(const Draft *draft, Body *body);
// Gives values their slots and appends the code to the program.
void allocate(Draft *draft, uint32_t number, size_t first_loop);
// Once all functions have slots.
void fill_pool(Draft *draft);
