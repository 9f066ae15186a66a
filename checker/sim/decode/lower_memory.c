#include "sim/decode/addresses.h"
#include "sim/decode/lower.h"
#include "sim/decode/moves.h"
#include "sim/decode/variation.h"
#include "sim/memory/shadow.h"

#include <string.h>

static void emit_fence(Lowering *lowering, const PtxInstruction *source) {
    current_function(lowering)->has_fence = true;
    emit(lowering, (Instruction){.op = OP_FENCE, .is_block_scoped = ptx_has(source, "cta")});
}

// Starts an access with its address. An access that releases is a fence and then that access.
static Instruction begin_access(Lowering *lowering, Opcode op, const PtxInstruction *source,
                                const PtxOperand *address) {
    Instruction access = {.op = op, .type = source->types[0], .offset = address->offset};
    if (ptx_has(source, "release") || ptx_has(source, "acq_rel")) emit_fence(lowering, source);
    if (op == OP_ATOMIC || ptx_has(source, "relaxed") || ptx_has(source, "acquire") ||
        ptx_has(source, "release"))
        access.manner = MANNER_ATOMIC;
    else if (ptx_has(source, "volatile"))
        access.manner = MANNER_VOLATILE;
    access.is_block_scoped = ptx_has(source, "cta");
    access.acquires = ptx_has(source, "acquire") || ptx_has(source, "acq_rel");
    access.bypasses_cache = ptx_has(source, "cg") || ptx_has(source, "cv");
    if (ptx_has(source, "shared")) access.offset += (int64_t)SHARED_WINDOW;
    access.reads_constants = ptx_has(source, "const");
    access.reads_unchanging = access.reads_constants || ptx_has(source, "nc");
    access.merged_size = lowering->merged_sizes[source - lowering->source->instructions];
    if (!address->is_address || ptx_has(source, "async")) refuse_instruction(lowering);
    add_source(&access, read_operand(lowering, address, PTX_U64), 8);
    return access;
}

// A vector's items, or the one operand.
static const PtxOperand *items_of(Lowering *lowering, const PtxOperand *operand, size_t *count) {
    *count = operand->kind == PTX_VECTOR ? operand->item_count : 1;
    if (*count > MAX_RESULTS) {
        refuse_instruction(lowering);
        *count = 0;
    }
    return operand->kind == PTX_VECTOR ? operand->items : operand;
}

static const Home *register_home(const Lowering *lowering, const PtxOperand *address) {
    const Home *home = address->kind == PTX_VARIABLE ? home_of(lowering, address->variable) : NULL;
    return home && !home->is_in_frame ? home : NULL;
}

static Operand read_home(Lowering *lowering, const Home *home, PtxType type) {
    unsigned size = ptx_type_size(type);
    if (size >= 4 || is_wide(lowering, home->operand))
        return resize(lowering, home->operand, type, size == 8);
    return emit_move(lowering, move_extract_narrow, extract_mode(0, size, ptx_type_is_signed(type)),
                     home->operand, size, size);
}

static void lower_load(Lowering *lowering, const PtxInstruction *source) {
    const PtxOperand *address = &source->operands[1];
    PtxType type = source->types[0];
    unsigned size = ptx_type_size(type);
    size_t count = 0;
    const PtxOperand *targets = items_of(lowering, &source->operands[0], &count);
    if (register_home(lowering, address)) {
        write_operand(lowering, targets,
                      read_home(lowering, register_home(lowering, address), type), type);
        return;
    }
    long parameter =
        address->kind == PTX_VARIABLE ? parameter_offset(lowering, address->variable) : -1;
    if (parameter >= 0 && address->offset >= 0 &&
        (size_t)address->offset + count * size <= address->variable->size) {
        Value value = {.kind = VALUE_PARAMETER,
                       .is_wide = size == 8,
                       .bits = (uint64_t)(parameter + address->offset),
                       .size = (uint8_t)size,
                       .is_signed = ptx_type_is_signed(type)};
        for (size_t i = 0; i < count; i++, value.bits += size)
            write_operand(lowering, &targets[i], draft_lasting(lowering->draft, value), type);
        return;
    }
    Instruction load = begin_access(lowering, OP_LOAD, source, address);
    load.result_size = (uint8_t)size;
    while (load.result_count < count)
        load.results[load.result_count++] = draft_register(lowering->draft, size == 8);
    emit(lowering, load);
    for (size_t i = 0; i < count; i++) write_operand(lowering, &targets[i], load.results[i], type);
    if (!ptx_has(source, "param")) current_function(lowering)->is_impure = true;
}

static void lower_store(Lowering *lowering, const PtxInstruction *source) {
    PtxType type = source->types[0];
    size_t count = 0;
    const PtxOperand *values = items_of(lowering, &source->operands[1], &count);
    const Home *home = register_home(lowering, &source->operands[0]);
    if (home) {
        Operand value = read_operand(lowering, values, type);
        emit_copy(lowering, home->operand,
                  resize(lowering, value, type, is_wide(lowering, home->operand)));
        return;
    }
    Instruction store = begin_access(lowering, OP_STORE, source, &source->operands[0]);
    for (size_t i = 0; i < count; i++)
        add_source(&store, read_operand(lowering, &values[i], type), ptx_type_size(type));
    emit(lowering, store);
}

static void lower_atomic(Lowering *lowering, const PtxInstruction *source, bool has_result) {
    static const char *const kinds[] = {"add", "inc", "dec", "min",  "max",
                                        "and", "or",  "xor", "exch", "cas"};
    PtxType type = source->types[0];
    const PtxOperand *address = &source->operands[has_result];
    Instruction atomic = begin_access(lowering, OP_ATOMIC, source, address);
    while (atomic.mode < COUNT_OF(kinds) && !ptx_has(source, kinds[atomic.mode])) atomic.mode++;
    size_t count = atomic.mode == ATOMIC_CAS ? 2 : 1;
    if (atomic.mode == COUNT_OF(kinds) || source->operand_count < has_result + 1 + count) {
        refuse_instruction(lowering);
        return;
    }
    if (!lowering->varies) lowering->varies = find_varying_registers(lowering->source);
    atomic.has_one_address = address->kind != PTX_REGISTER || !lowering->varies[address->index];
    atomic.adds_one =
        atomic.mode == ATOMIC_ADD && address[1].kind == PTX_INTEGER && address[1].bits == 1;
    atomic.result_size = (uint8_t)ptx_type_size(type);
    for (size_t i = 1; i <= count; i++)
        add_source(&atomic, read_operand(lowering, address + i, type), atomic.result_size);
    atomic.results[atomic.result_count++] =
        draft_register(lowering->draft, atomic.result_size == 8);
    emit(lowering, atomic);
    if (has_result) write_operand(lowering, &source->operands[0], atomic.results[0], type);
    current_function(lowering)->is_impure = true;
}

bool lower_memory(Lowering *lowering, const PtxInstruction *instruction) {
    const char *opcode = instruction->opcode;
    if (!strcmp(opcode, "membar") || !strcmp(opcode, "fence")) {
        emit_fence(lowering, instruction);
        return true;
    }
    unsigned size = ptx_type_size(instruction->types[0]);
    if (instruction->operand_count < 2 || !size || size > 8) return false;
    if (!strcmp(opcode, "ld") || !strcmp(opcode, "ldu"))
        lower_load(lowering, instruction);
    else if (!strcmp(opcode, "st"))
        lower_store(lowering, instruction);
    else if (!strcmp(opcode, "atom") || !strcmp(opcode, "red"))
        lower_atomic(lowering, instruction, opcode[0] == 'a');
    else
        return false;
    return true;
}

// A struct travels eight bytes at a time; its home is padded to allow that.
static unsigned piece_size(const PtxVariable *variable) {
    return variable->is_array || variable->size >= 8 ? 8 : 4;
}

static Operand next_transfer(Lowering *lowering, const PtxVariable *variable, uint32_t *index) {
    return draft_lasting(
        lowering->draft,
        (Value){.kind = VALUE_TRANSFER, .is_wide = piece_size(variable) == 8, .bits = (*index)++});
}

static Instruction frame_access(Lowering *lowering, Opcode op, const Home *home, size_t offset) {
    Instruction access = {.op = op,
                          .type = piece_size(home->variable) == 8 ? PTX_B64 : PTX_B32,
                          .offset = (int64_t)(home->frame_offset + offset)};
    add_source(&access, lowering->frame, 8);
    return access;
}

void send_variable(Lowering *lowering, const PtxVariable *variable, uint32_t *index) {
    const Home *home = home_of(lowering, variable);
    if (!home->is_in_frame) {
        emit_copy(lowering, next_transfer(lowering, variable, index), home->operand);
        return;
    }
    for (size_t offset = 0; offset < variable->size; offset += 8) {
        Instruction load = frame_access(lowering, OP_LOAD, home, offset);
        load.results[load.result_count++] = next_transfer(lowering, variable, index);
        load.result_size = (uint8_t)piece_size(variable);
        emit(lowering, load);
    }
}

void receive_variable(Lowering *lowering, const PtxVariable *variable, uint32_t *index) {
    const Home *home = home_of(lowering, variable);
    if (!home->is_in_frame) {
        emit_copy(lowering, home->operand, next_transfer(lowering, variable, index));
        return;
    }
    for (size_t offset = 0; offset < variable->size; offset += 8) {
        Instruction store = frame_access(lowering, OP_STORE, home, offset);
        add_source(&store, next_transfer(lowering, variable, index), piece_size(variable));
        emit(lowering, store);
    }
}
