// How many low bits of each register are sure to be zero, as a card lays out shared memory.
#include "sim/decode/lower.h"
#include "sim/source/source.h"

#include <string.h>

enum { MOST_ZEROS = 4 }; // no access is wider than 16 bytes

static unsigned zeros_of(uint64_t number) {
    return (unsigned)__builtin_ctzll(number | 1U << MOST_ZEROS);
}

static unsigned fewer(unsigned a, unsigned b) {
    return a < b ? a : b;
}

unsigned low_zeros_of(Lowering *lowering, const uint8_t *zeros, const PtxOperand *operand) {
    if (operand->kind == PTX_REGISTER) return zeros[operand->index];
    if (operand->kind == PTX_INTEGER) return zeros_of(operand->bits);
    if (operand->kind != PTX_VARIABLE || operand->variable->space != PTX_SHARED) return 0;
    uint64_t offset = operand->is_address ? 0 : (uint64_t)operand->offset;
    return zeros_of(shared_offset_of(lowering, operand->variable) + offset);
}

static unsigned zeros_in_result(Lowering *lowering, const uint8_t *zeros,
                                const PtxInstruction *at) {
    unsigned of[4] = {0};
    if (ptx_type_is_float(at->types[0]) || ptx_type_is_float(at->types[1]) || ptx_has(at, "hi"))
        return 0;
    for (size_t i = 1; i < at->operand_count && i < COUNT_OF(of); i++)
        of[i] = low_zeros_of(lowering, zeros, &at->operands[i]);
    if (find_word("mov cvt neg", at->opcode)) return of[1];
    if (find_word("add sub or xor selp min max", at->opcode)) return fewer(of[1], of[2]);
    if (find_word("and", at->opcode)) return of[1] > of[2] ? of[1] : of[2];
    if (find_word("mul", at->opcode)) return of[1] + of[2];
    if (find_word("mad", at->opcode)) return fewer(of[1] + of[2], of[3]);
    if (!find_word("shl", at->opcode) || at->operand_count < 3) return 0;
    return of[1] + (at->operands[2].kind == PTX_INTEGER ? (uint8_t)at->operands[2].bits : 0);
}

// Returns whether that is news.
static bool allow_at_most(uint8_t *zeros, const PtxOperand *result, unsigned most) {
    if (result->is_address) return false;
    bool is_news = result->kind == PTX_REGISTER && zeros[result->index] > most;
    if (is_news) zeros[result->index] = (uint8_t)most;
    for (size_t i = 0; i < result->item_count; i++)
        is_news |= allow_at_most(zeros, &result->items[i], 0);
    return is_news;
}

uint8_t *find_low_zeros(Lowering *lowering) {
    const PtxFunction *function = lowering->source;
    uint8_t *zeros = alloc_zeroed(function->register_count + 1, 1);
    memset(zeros, MOST_ZEROS, function->register_count);
    const PtxInstruction *end = function->instructions + function->instruction_count;
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (const PtxInstruction *at = function->instructions; at < end; at++)
            if (at->operand_count > 1)
                has_changed |=
                    allow_at_most(zeros, &at->operands[0], zeros_in_result(lowering, zeros, at));
    }
    return zeros;
}
