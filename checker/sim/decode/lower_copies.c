// Asynchronous copies, and mbarriers. A copy moves its bytes at once, which is one of the orders
// that a card may choose, and marks tell the checks who has waited for what.
#include "sim/decode/lower_pieces.h"
#include "sim/decode/mbarrier.h"
#include "sim/decode/moves.h"
#include "sim/memory/shadow.h"

#include <string.h>

enum { WORD_BYTES = 4, BULK_STEP = 16 };

static void emit_mark(Lowering *lowering, CopyMark kind, Operand subject, Operand condition) {
    Instruction mark = {.op = OP_COPY_MARK, .mode = kind};
    if (subject) add_source(&mark, subject, is_wide(lowering, subject) ? 8 : 4);
    if (condition) add_source(&mark, condition, 1);
    emit(lowering, mark);
    lowering->draft->program->has_copy_marks = true;
}

// Copies `size` bytes, a piece at a time. The pieces' addresses are those of the first.
static void emit_copy_loop(Lowering *lowering, Piece to, Piece from, Operand size) {
    Operand done = draft_register(lowering->draft, false), one = narrow_constant(lowering, 1);
    emit_copy(lowering, done, narrow_constant(lowering, 0));
    uint32_t test = new_block(lowering);
    go_to_block(lowering, test);
    uint32_t after = begin_where(lowering, emit_is_below(lowering, done, size));
    Operand values[MAX_RESULTS];
    from.address = emit_steps_on(lowering, from.address, done, one);
    to.address = emit_steps_on(lowering, to.address, done, one);
    emit_load(lowering, from, values);
    emit_store(lowering, to, values);
    Operand step = narrow_constant(lowering, to.count * ptx_type_size(to.type));
    emit_copy(lowering, done, emit_operation(lowering, MODE(ALU_ADD, PTX_U32, 0), done, step, 0));
    emit(lowering, (Instruction){.op = OP_JUMP, .next = test});
    lowering->block = after;
}

// What lies past the source's size is filled with zeros, and is not read.
static void emit_short_copy(Lowering *lowering, Piece to, Piece from, Operand size) {
    Operand zero = narrow_constant(lowering, 0);
    emit_store(lowering, to, (Operand[]){zero, zero, zero, zero});
    to.type = from.type = PTX_B8;
    to.count = from.count = 1;
    to.purpose = from.purpose = FOR_COPY_REMAINDER;
    emit_copy_loop(lowering, to, from, size);
}

// A predicate in its place says to ignore the source.
static Operand read_source_size(Lowering *lowering, const PtxOperand *limit, Operand whole) {
    if (limit->kind != PTX_REGISTER || lowering->source->registers[limit->index].type != PTX_PRED)
        return read_operand(lowering, limit, PTX_U32);
    return emit_operation(lowering, MODE(ALU_SELP, PTX_B32, 0), narrow_constant(lowering, 0), whole,
                          read_operand(lowering, limit, PTX_PRED));
}

// A copy's cost depends on both of its ends, and on lanes that the code below sends different ways.
static void emit_mark_to_count(Lowering *lowering, const PtxInstruction *source, Piece to,
                               Piece from, Operand given) {
    Instruction mark = {.op = OP_COPY_MARK,
                        .mode = MARK_COPY,
                        .bypasses_cache = ptx_has(source, "cg"),
                        .copied_bytes = (uint8_t)(to.count * WORD_BYTES)};
    add_source(&mark, to.address, 8);
    add_source(&mark, from.address, 8);
    add_source(&mark, given, 4);
    emit(lowering, mark);
}

// [to], [from], size, then perhaps the source's size or whether to ignore it, and a cache policy.
static bool lower_copy(Lowering *lowering, const PtxInstruction *source) {
    const PtxOperand *operands = source->operands;
    if (source->operand_count < 3 || operands[2].kind != PTX_INTEGER) return false;
    uint64_t size = operands[2].bits;
    if (size != 4 && size != 8 && size != 16) return false;
    Piece to = {read_address(lowering, &operands[0], true), .type = PTX_B32,
                .count = (unsigned)size / WORD_BYTES, .purpose = FOR_COPY};
    Piece from = to;
    from.address = read_address(lowering, &operands[1], false);
    lowering->draft->program->has_copy_marks = true;

    const PtxOperand *limit = &operands[3];
    bool has_limit = source->operand_count > 3U + !!strstr(source->spelling, "cache_hint") &&
                     !(limit->kind == PTX_INTEGER && limit->bits >= size);
    Operand whole = narrow_constant(lowering, (uint32_t)size);
    Operand given = has_limit ? read_source_size(lowering, limit, whole) : whole;
    if (lowering->module->checked) emit_mark_to_count(lowering, source, to, from, given);
    uint32_t after = 0;
    if (has_limit) {
        uint32_t otherwise = begin_where(lowering, emit_is_below(lowering, given, whole));
        emit_short_copy(lowering, to, from, given);
        emit(lowering, (Instruction){.op = OP_JUMP, .next = after = new_block(lowering)});
        lowering->block = otherwise;
    }
    Operand values[MAX_RESULTS];
    emit_load(lowering, from, values);
    emit_store(lowering, to, values);
    if (has_limit) go_to_block(lowering, after);
    return true;
}

static Operand emit_barrier_access(Lowering *lowering, Instruction access, Operand barrier,
                                   Operand given) {
    access.type = PTX_B64;
    access.manner = MANNER_ATOMIC;
    access.purpose = FOR_MBARRIER;
    access.is_block_scoped = true;
    access.result_size = 8;
    access.results[access.result_count++] = draft_register(lowering->draft, true);
    add_source(&access, barrier, 8);
    if (given) add_source(&access, given, 8);
    current_function(lowering)->is_impure = true;
    lowering->draft->program->has_copy_marks = true;
    return emit(lowering, access)->results[0];
}

static void emit_release(Lowering *lowering) {
    current_function(lowering)->has_fence = true;
    emit(lowering, (Instruction){.op = OP_FENCE, .is_block_scoped = true});
}

// Returns the barrier as it was, which serves as the token.
static Operand emit_change(Lowering *lowering, AtomicKind kind, Operand barrier, Operand arrivals,
                           Operand bytes) {
    Operand change = emit_packed(lowering, (Operand[]){arrivals, bytes}, 2, WORD_BYTES);
    return emit_barrier_access(lowering, (Instruction){.op = OP_ATOMIC, .mode = kind}, barrier,
                               change);
}

// The thread's copies so far are complete once the barrier's present phase is.
static void emit_completion(Lowering *lowering, Operand barrier, unsigned arrivals, Operand bytes) {
    emit_release(lowering);
    emit_mark(lowering, MARK_TIE, barrier, 0);
    emit_change(lowering, ATOMIC_ARRIVE, barrier, narrow_constant(lowering, arrivals), bytes);
}

static Operand negated(Lowering *lowering, Operand value) {
    return emit_operation(lowering, MODE(ALU_NEG, PTX_S32, 0), value, 0, 0);
}

// Only [to], [from], size, [barrier], from global memory to the block's own shared memory.
static bool lower_bulk_copy(Lowering *lowering, const PtxInstruction *source) {
    if (source->operand_count < 4 || !ptx_has(source, "global") || !ptx_has(source, "mbarrier") ||
        ptx_has(source, "tensor") || ptx_has(source, "multicast"))
        return false;
    const PtxOperand *operands = source->operands;
    Piece to = {read_address(lowering, &operands[0], true), .type = PTX_B32,
                .count = BULK_STEP / WORD_BYTES, .purpose = FOR_BULK_COPY};
    Piece from = to;
    from.address = read_address(lowering, &operands[1], false);
    Operand size = read_operand(lowering, &operands[2], PTX_U32);
    emit_mark(lowering, MARK_BULK_SIZE, size, 0);
    emit_copy_loop(lowering, to, from, size);
    emit_completion(lowering, read_address(lowering, &operands[3], true), 0,
                    negated(lowering, size));
    return true;
}

static bool lower_cp(Lowering *lowering, const PtxInstruction *source) {
    if (ptx_has(source, "bulk"))
        return !ptx_has(source, "reduce") &&
               (ptx_has(source, "prefetch") || lower_bulk_copy(lowering, source));
    Operand zero = narrow_constant(lowering, 0);
    if (ptx_has(source, "commit_group") || ptx_has(source, "wait_all")) {
        emit_mark(lowering, MARK_COMMIT, 0, 0);
        if (ptx_has(source, "wait_all")) emit_mark(lowering, MARK_WAIT, zero, 0);
        return true;
    }
    if (source->operand_count != 1) return lower_copy(lowering, source);
    if (ptx_has(source, "wait_group"))
        emit_mark(lowering, MARK_WAIT, read_operand(lowering, source->operands, PTX_U32), 0);
    else
        emit_completion(lowering,
                        read_address(lowering, source->operands, ptx_has(source, "shared")),
                        ptx_has(source, "noinc"), zero);
    return true;
}

typedef enum { MAKE_BARRIER, GET_PARITY, GET_PENDING, TEST_PHASE } BarrierMove;

static void move_on_barrier(Row *result, const Row *a, const Row *b, const Row *c, const Row *d,
                            uint32_t mode) {
    (void)c, (void)d;
    Row row;
    EACH_LANE (i) {
        if (mode == MAKE_BARRIER) {
            row.u64[i] = mbarrier_made(a->u32[i]).bits;
            continue;
        }
        Mbarrier barrier = {a->u64[i]};
        row.u32[i] = mode == GET_PARITY    ? barrier.parity
                     : mode == GET_PENDING ? barrier.pending
                                           : mbarrier_has_passed(barrier, b->u32[i]);
    }
    memcpy(result, &row, mode == MAKE_BARRIER ? sizeof row.u64 : sizeof row.u32);
}

// is_over, [barrier], token or parity, and perhaps a time limit.
static void lower_wait(Lowering *lowering, const PtxInstruction *source, Operand barrier) {
    const PtxOperand *phase = &source->operands[2];
    Operand parity = ptx_has(source, "parity")
                         ? read_operand(lowering, phase, PTX_U32)
                         : emit_move(lowering, move_on_barrier, GET_PARITY,
                                     read_operand(lowering, phase, PTX_B64), 8, 4);
    Instruction await = {.op = OP_AWAIT_PHASE};
    add_source(&await, barrier, 8);
    add_source(&await, parity, 4);
    emit_and_continue(lowering, await);
    Operand state = emit_barrier_access(lowering, (Instruction){.op = OP_LOAD}, barrier, 0);
    Operand is_over = emit_move(lowering, move_on_barrier, TEST_PHASE, state, 8, 1);
    add_source(terminator(&current_body(lowering)->blocks.items[lowering->block]), parity, 4);
    emit_mark(lowering, MARK_PHASE_SEEN, barrier, is_over);
    write_operand(lowering, source->operands, is_over, PTX_PRED);
}

// token, [barrier], and perhaps a count, which is of bytes when it expects them.
static void lower_arrival(Lowering *lowering, const PtxInstruction *source, Operand barrier) {
    Operand arrivals = narrow_constant(lowering, 1), bytes = narrow_constant(lowering, 0);
    if (source->operand_count > 2)
        *(ptx_has(source, "expect_tx") ? &bytes : &arrivals) =
            read_operand(lowering, &source->operands[2], PTX_U32);
    if (!ptx_has(source, "relaxed")) emit_release(lowering);
    AtomicKind kind = ptx_has(source, "arrive_drop") ? ATOMIC_DROP : ATOMIC_ARRIVE;
    write_operand(lowering, source->operands, emit_change(lowering, kind, barrier, arrivals, bytes),
                  PTX_B64);
}

static bool lower_mbarrier(Lowering *lowering, const PtxInstruction *source) {
    const PtxOperand *operands = source->operands;
    bool arrives = ptx_has(source, "arrive") || ptx_has(source, "arrive_drop");
    bool waits = ptx_has(source, "test_wait") || ptx_has(source, "try_wait");
    if (source->operand_count < (waits ? 3 : ptx_has(source, "inval") ? 1 : 2)) return false;
    if (ptx_has(source, "pending_count")) {
        Operand token = read_operand(lowering, &operands[1], PTX_B64);
        write_operand(lowering, operands,
                      emit_move(lowering, move_on_barrier, GET_PENDING, token, 8, 4), PTX_B32);
        return true;
    }
    Operand barrier =
        read_address(lowering, &operands[arrives || waits], ptx_has(source, "shared"));
    if (waits) {
        lower_wait(lowering, source, barrier);
    } else if (arrives) {
        lower_arrival(lowering, source, barrier);
    } else if (ptx_has(source, "inval")) {
        emit_barrier_access(lowering, (Instruction){.op = OP_ATOMIC, .mode = ATOMIC_EXCH}, barrier,
                            draft_constant(lowering->draft, 0, true));
    } else if (ptx_has(source, "init")) {
        Operand made = emit_move(lowering, move_on_barrier, MAKE_BARRIER,
                                 read_operand(lowering, &operands[1], PTX_U32), 4, 8);
        emit_store(lowering, (Piece){barrier, .type = PTX_B64, .count = 1, .purpose = FOR_MBARRIER},
                   &made);
    } else {
        Operand bytes = read_operand(lowering, &operands[1], PTX_U32);
        emit_change(lowering, ATOMIC_ARRIVE, barrier, narrow_constant(lowering, 0),
                    ptx_has(source, "complete_tx") ? negated(lowering, bytes) : bytes);
    }
    return true;
}

// lane|is_elected, mask. It picks the thread that starts a bulk copy.
static bool lower_elect(Lowering *lowering, const PtxInstruction *source) {
    if (source->operand_count != 2 || source->operands[0].kind != PTX_PAIR) return false;
    emit_warp_meeting(lowering, read_operand(lowering, &source->operands[1], PTX_B32), NULL);
    Operand mask = read_operand(lowering, &source->operands[1], PTX_B32);
    Operand reversed = emit_operation(lowering, MODE(ALU_BREV, PTX_B32, 0), mask, 0, 0);
    Operand leader = emit_operation(lowering, MODE(ALU_CLZ, PTX_B32, 0), reversed, 0, 0);
    Operand is_leader = emit_operation(lowering, MODE(ALU_SETP, PTX_U32, 0) | VARIANT(EQUAL),
                                       leader, lane_number(lowering), 0);
    write_operand(lowering, &source->operands[0].items[0], leader, PTX_B32);
    write_operand(lowering, &source->operands[0].items[1], is_leader, PTX_PRED);
    return true;
}

bool lower_copies(Lowering *lowering, const PtxInstruction *instruction) {
    if (!strcmp(instruction->opcode, "cp")) return lower_cp(lowering, instruction);
    if (!strcmp(instruction->opcode, "mbarrier")) return lower_mbarrier(lowering, instruction);
    return !strcmp(instruction->opcode, "elect") && lower_elect(lowering, instruction);
}
