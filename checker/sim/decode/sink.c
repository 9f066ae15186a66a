// ptxas moves a load past a branch when only one side wants its value, so that fewer lanes make it.
// The code that is counted does the same.
#include "sim/decode/addresses.h"
#include "sim/decode/draft.h"
#include "sim/memory/shadow.h"

#include <stdlib.h>

// Marks that equal `round` are set, so a new round clears them all.
typedef struct {
    Body *body;
    uint32_t round;
    uint32_t *wanted;  // by value: it is read or written by what stays, or on the other side
    uint32_t *changed; // by value: it is written by what stays
    uint32_t *visited; // by block
    uint32_t *moves;   // by instruction, of the block at hand
} Sinking;

static void mark_all(const Sinking *sinking, uint32_t *marks, const Operand *values, size_t count) {
    for (size_t i = 0; i < count; i++) marks[values[i]] = sinking->round;
}

static bool is_any_marked(const Sinking *sinking, const uint32_t *marks, const Operand *values,
                          size_t count) {
    for (size_t i = 0; i < count; i++)
        if (marks[values[i]] == sinking->round) return true;
    return false;
}

static void mark_reads_before_writes(Sinking *sinking, const BasicBlock *block) {
    EACH_INSTRUCTION (at, block) {
        for (unsigned i = 0; i < at->source_count; i++)
            if (!is_any_marked(sinking, sinking->changed, &at->sources[i], 1))
                sinking->wanted[at->sources[i]] = sinking->round;
        mark_all(sinking, sinking->changed, at->results, at->result_count);
    }
    EACH_INSTRUCTION (at, block)
        for (unsigned i = 0; i < at->result_count; i++) sinking->changed[at->results[i]] = 0;
}

// A path that comes round to `source` ends there, since that sets anew whatever might move.
static void mark_reads_from(Sinking *sinking, uint32_t first, uint32_t source) {
    ARRAY(uint32_t) waiting = {0};
    ARRAY_PUSH(waiting, first);
    while (waiting.count) {
        uint32_t number = waiting.items[--waiting.count];
        if (sinking->visited[number] == sinking->round) continue;
        sinking->visited[number] = sinking->round;
        BasicBlock *block = &sinking->body->blocks.items[number];
        mark_reads_before_writes(sinking, block);
        for (unsigned s = 0; number != source && s < successor_count(terminator(block)); s++)
            ARRAY_PUSH(waiting, *successor(terminator(block), s));
    }
    free(waiting.items);
}

// An access to shared memory has the window in its offset, give or take a little.
static bool names_shared_memory(const Instruction *access) {
    return window_of((uint64_t)access->offset + INT32_MAX) == SHARED_WINDOW;
}

// `is_stored_to` is for global memory and then shared.
static bool can_move(const Sinking *sinking, const Instruction *at, const bool is_stored_to[2]) {
    bool is_free_load = at->op == OP_LOAD && at->purpose == FOR_ITSELF && !at->merged_size &&
                        at->manner == MANNER_PLAIN &&
                        (at->reads_unchanging || !is_stored_to[names_shared_memory(at)]);
    return (at->op == OP_ALU || is_free_load) &&
           !is_any_marked(sinking, sinking->wanted, at->results, at->result_count) &&
           !is_any_marked(sinking, sinking->changed, at->sources, at->source_count);
}

// True if there is a load among what can move.
static bool choose_moves(Sinking *sinking, const Draft *draft, const BasicBlock *block) {
    bool is_stored_to[2] = {false, false}, moves_load = false;
    for (size_t n = block->code.count; n-- > 0;) {
        const Instruction *at = &block->code.items[n];
        // A function's result has a reader that is not in its body.
        if (can_move(sinking, at, is_stored_to) &&
            draft->values.items[at->results[0]].kind == VALUE_REGISTER) {
            sinking->moves[n] = sinking->round;
            moves_load |= at->op == OP_LOAD;
            continue;
        }
        mark_all(sinking, sinking->wanted, at->sources, at->source_count);
        mark_all(sinking, sinking->wanted, at->results, at->result_count);
        mark_all(sinking, sinking->changed, at->results, at->result_count);
        if (at->op == OP_STORE && names_shared_memory(at))
            is_stored_to[true] = true;
        else if (at->op >= OP_SURFACE && at->op < OP_JUMP && at->op != OP_MATRIX &&
                 (at->op != OP_LOAD || at->manner == MANNER_ATOMIC))
            is_stored_to[false] = is_stored_to[true] = true;
    }
    return moves_load;
}

static void move_chosen(const Sinking *sinking, BasicBlock *from, BasicBlock *to) {
    BasicBlock joined = {.predecessors = to->predecessors};
    size_t kept = 0;
    for (size_t n = 0; n < from->code.count; n++) {
        if (sinking->moves[n] == sinking->round)
            ARRAY_PUSH(joined.code, from->code.items[n]);
        else
            from->code.items[kept++] = from->code.items[n];
    }
    from->code.count = kept;
    EACH_INSTRUCTION (at, to) ARRAY_PUSH(joined.code, *at);
    free(to->code.items);
    *to = joined;
}

static void sink_from(Sinking *sinking, const Draft *draft, uint32_t number) {
    BasicBlock *blocks = sinking->body->blocks.items, *block = &blocks[number];
    // Most blocks use all that they load, which shows without a look at the rest.
    sinking->round++;
    if (terminator(block)->op != OP_BRANCH || !choose_moves(sinking, draft, block)) return;
    for (unsigned side = 0; side < 2; side++) {
        BasicBlock *target = &blocks[*successor(terminator(block), side)];
        bool repeats = terminator(target)->op == OP_JUMP && terminator(target)->next <= number;
        if (target->predecessors != 1 || (repeats && target->code.count == 1)) continue;
        sinking->round++;
        mark_reads_from(sinking, *successor(terminator(block), !side), number);
        if (!choose_moves(sinking, draft, block)) continue;
        move_chosen(sinking, block, target);
        return;
    }
}

void sink_loads(const Draft *draft, Body *body) {
    size_t instructions = 0;
    for (size_t b = 0; b < body->blocks.count; b++) body->blocks.items[b].predecessors = !b;
    for (size_t b = 0; b < body->blocks.count; b++) {
        Instruction *end = terminator(&body->blocks.items[b]);
        for (unsigned s = 0; s < successor_count(end); s++)
            body->blocks.items[*successor(end, s)].predecessors++;
        instructions += body->blocks.items[b].code.count;
    }
    Sinking sinking = {.body = body,
                       .wanted = alloc_zeroed(draft->values.count, sizeof(uint32_t)),
                       .changed = alloc_zeroed(draft->values.count, sizeof(uint32_t)),
                       .visited = alloc_zeroed(body->blocks.count, sizeof(uint32_t)),
                       .moves = alloc_zeroed(instructions, sizeof(uint32_t))};
    for (uint32_t b = 0; b < body->blocks.count; b++) sink_from(&sinking, draft, b);
    free(sinking.wanted);
    free(sinking.changed);
    free(sinking.visited);
    free(sinking.moves);
}
