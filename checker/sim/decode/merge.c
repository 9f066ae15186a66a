// ptxas merges accesses to neighbouring words of shared memory into one of 8 or 16 bytes, where it
// can see that they are aligned. They are counted so, and still run one by one.
#include "sim/decode/lower.h"
#include "sim/source/source.h"

#include <stdlib.h>

enum { WIDEST = 16, WORD_BYTES = 4, WORDS = WIDEST / WORD_BYTES, LOOK_AHEAD = 1024 };

// NULL unless it is a plain load or store of one value in shared memory.
static const PtxOperand *mergeable_address(const PtxInstruction *at) {
    unsigned size = ptx_type_size(at->types[0]);
    if (!find_word("ld st", at->opcode) || at->guard || at->operand_count != 2 ||
        (size != WORD_BYTES && size != 2 * WORD_BYTES) || !ptx_has(at, "shared") ||
        ptx_has(at, "volatile") || ptx_has(at, "relaxed") || ptx_has(at, "acquire") ||
        ptx_has(at, "release") || ptx_has(at, "v2") || ptx_has(at, "v4"))
        return NULL;
    return &at->operands[at->opcode[0] == 'l'];
}

static bool is_same_base(const PtxOperand *a, const PtxOperand *b) {
    return a->kind == b->kind && a->index == b->index && a->variable == b->variable &&
           a->bits == b->bits;
}

static bool is_alike(const PtxInstruction *first, const PtxInstruction *other) {
    const PtxOperand *address = mergeable_address(other);
    return address && first->opcode[0] == other->opcode[0] &&
           ptx_type_size(first->types[0]) == ptx_type_size(other->types[0]) &&
           is_same_base(mergeable_address(first), address);
}

static bool writes_register(const PtxOperand *result, const PtxOperand *address) {
    for (size_t i = 0; i < result->item_count; i++)
        if (writes_register(&result->items[i], address)) return true;
    return !result->is_address && address->kind == PTX_REGISTER && is_same_base(result, address);
}

// Loads may pass other loads. Nothing else that might touch shared memory is passed.
static bool stands_between(const PtxInstruction *first, const PtxInstruction *at) {
    if (at->operand_count && writes_register(&at->operands[0], mergeable_address(first)))
        return true;
    if (find_word("bra brx call ret exit bar barrier membar fence cp mbarrier", at->opcode))
        return true;
    if (!find_word("ld st atom red ldmatrix stmatrix", at->opcode) || ptx_has(at, "global") ||
        ptx_has(at, "local") || ptx_has(at, "param") || ptx_has(at, "const"))
        return false;
    return first->opcode[0] != 'l' || at->opcode[0] != 'l';
}

// Fills `words` with the numbers, from 1, of the accesses in the aligned window around the first.
static void find_neighbours(const Lowering *lowering, size_t first, int64_t window, size_t *words) {
    const PtxInstruction *code = lowering->source->instructions;
    int64_t start = mergeable_address(&code[first])->offset & -window;
    for (size_t i = first; i < lowering->source->instruction_count && i < first + LOOK_AHEAD; i++) {
        if (i > first && lowering->block_at[i]) return;
        if (!is_alike(&code[first], &code[i])) {
            if (stands_between(&code[first], &code[i])) return;
            continue;
        }
        uint64_t at = (uint64_t)mergeable_address(&code[i])->offset - (uint64_t)start;
        if (at < (uint64_t)window && !lowering->merged_sizes[i] && !words[at / WORD_BYTES])
            words[at / WORD_BYTES] = i + 1;
    }
}

// A load may fetch one word in four that nobody wants.
static bool merge_window(const Lowering *lowering, size_t first, unsigned window) {
    const PtxInstruction *at = &lowering->source->instructions[first];
    size_t words[WORDS] = {0};
    unsigned size = ptx_type_size(at->types[0]), bytes = 0;
    find_neighbours(lowering, first, window, words);
    for (unsigned w = 0; w < WORDS; w++) bytes += words[w] ? size : 0;
    if (bytes == size || bytes + (at->opcode[0] == 'l' ? window / 4 : 0) < window) return false;
    for (unsigned w = 0; w < WORDS; w++)
        if (words[w]) lowering->merged_sizes[words[w] - 1] = MERGED_AWAY;
    lowering->merged_sizes[first] = (uint8_t)window;
    return true;
}

void find_merged_accesses(Lowering *lowering) {
    const PtxFunction *source = lowering->source;
    // ptxas places them in the order of their declarations.
    for (size_t i = 0; i < source->variable_count; i++)
        if (source->variables[i]->space == PTX_SHARED)
            shared_offset_of(lowering, source->variables[i]);
    uint8_t *zeros = find_low_zeros(lowering);
    for (size_t i = 0; i < source->instruction_count; i++) {
        const PtxOperand *address = mergeable_address(&source->instructions[i]);
        if (!address || lowering->merged_sizes[i]) continue;
        unsigned window = 1U << low_zeros_of(lowering, zeros, address);
        while (window > WORD_BYTES && !merge_window(lowering, i, window)) window /= 2;
    }
    free(zeros);
}
