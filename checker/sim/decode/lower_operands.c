#include "sim/base/card.h"
#include "sim/decode/addresses.h"
#include "sim/decode/lower.h"
#include "sim/decode/moves.h"

#include <string.h>

bool is_wide(const Lowering *lowering, Operand value) {
    return lowering->draft->values.items[value].is_wide;
}

Operand emit_move(Lowering *lowering, AluFunction *function, uint32_t mode, Operand source,
                  unsigned source_size, unsigned result_size) {
    Instruction move = {.op = OP_ALU,
                        .alu = function,
                        .mode = mode,
                        .flow = FLOW_COMPUTES,
                        .results = {draft_register(lowering->draft, result_size == 8)},
                        .result_count = 1,
                        .result_size = (uint8_t)result_size};
    if (function == move_widen || function == move_extract_narrow ||
        function == move_extract_from_wide)
        move.flow = FLOW_MOVES_BITS, move.data_count = 1;
    add_source(&move, source, source_size);
    return emit(lowering, move)->results[0];
}

void emit_copy(Lowering *lowering, Operand to, Operand from) {
    bool wide = is_wide(lowering, to);
    Instruction copy = {.op = OP_ALU,
                        .alu = wide ? move_wide : move_narrow,
                        .flow = FLOW_COPIES,
                        .results = {to},
                        .result_count = 1,
                        .result_size = wide ? 8 : 4};
    add_source(&copy, from, copy.result_size);
    emit(lowering, copy);
}

Operand emit_add(Lowering *lowering, Operand address, uint64_t amount) {
    if (!amount) return address;
    Operand sum = emit_move(lowering, move_add_wide, 0, address, 8, 8);
    add_source(terminator(&current_body(lowering)->blocks.items[lowering->block]),
               draft_constant(lowering->draft, amount, true), 8);
    return sum;
}

Operand resize(Lowering *lowering, Operand value, PtxType type, bool to_wide) {
    if (is_wide(lowering, value) == to_wide) return value;
    unsigned size = ptx_type_size(type) && ptx_type_size(type) < 4 ? ptx_type_size(type) : 4;
    uint32_t mode = extract_mode(0, size, ptx_type_is_signed(type));
    return to_wide ? emit_move(lowering, move_widen, mode, value, size, 8)
                   : emit_move(lowering, move_extract_from_wide, mode, value, 8, size);
}

long parameter_offset(const Lowering *lowering, const PtxVariable *variable) {
    for (size_t i = 0; lowering->source->is_kernel && i < lowering->source->parameter_count; i++)
        if (lowering->source->parameters[i] == variable)
            return lowering->draft->program->parameter_offsets.items[i];
    return -1;
}

uint64_t local_displacement(const Lowering *lowering, uint64_t offset) {
    const Program *program = lowering->draft->program;
    uint64_t best = 0;
    for (size_t i = current_function(lowering)->first_local_variable;
         i < program->local_variables.count; i++) {
        const LocalVariable *variable = &program->local_variables.items[i];
        if (variable->offset == offset &&
            variable->size > program->local_variables.items[best].size)
            best = i;
    }
    return offset + (best << LOCAL_VARIABLE_SHIFT);
}

static uint32_t shared_array_of(Lowering *lowering, const PtxVariable *variable) {
    Program *program = lowering->draft->program;
    size_t index = 0;
    if (variable->size) {
        for (index = 1; index < program->shared_arrays.count; index++)
            if (program->shared_arrays.items[index].source == variable) return (uint32_t)index;
        if (index == MAX_SHARED_ARRAYS) refuse_for(lowering, LACK_SHARED_ARRAYS, NULL);
        uint32_t alignment = variable->alignment ? variable->alignment : 1;
        uint32_t offset = (program->static_shared_bytes + alignment - 1) / alignment * alignment;
        program->static_shared_bytes = offset + (uint32_t)variable->size;
        ARRAY_PUSH(
            program->shared_arrays,
            (SharedArray){.source = variable, .offset = offset, .size = (uint32_t)variable->size});
    }
    SharedArray *array = &program->shared_arrays.items[index];
    if (!array->name) {
        array->name = variable->source_name ? variable->source_name : readable_name(variable->name);
        array->place = module_place(lowering->module, variable->file, variable->line);
    }
    return (uint32_t)index;
}

uint32_t shared_offset_of(Lowering *lowering, const PtxVariable *variable) {
    uint32_t array = shared_array_of(lowering, variable);
    return lowering->draft->program->shared_arrays.items[array].offset;
}

// In the variable's own state space, as a wide row.
static Operand address_of(Lowering *lowering, const PtxOperand *operand) {
    const PtxVariable *variable = operand->variable;
    uint64_t offset = operand->is_address ? 0 : (uint64_t)operand->offset;
    const Home *home = home_of(lowering, variable);
    if (home) return emit_add(lowering, lowering->frame, home->frame_offset + offset);

    uint64_t address = 0;
    if (variable->space == PTX_SHARED) {
        address = shared_address(shared_array_of(lowering, variable));
    } else if (parameter_offset(lowering, variable) >= 0) {
        address = PARAMETER_WINDOW + (uint64_t)parameter_offset(lowering, variable);
    } else {
        const Buffer *buffer = module_variable(lowering->module, variable->name);
        if (buffer)
            address = buffer->address;
        else
            refuse_for(lowering, LACK_VARIABLE, variable->name);
    }
    return draft_constant(lowering->draft, address + offset, true);
}

static uint32_t reserved_shared_array(Program *program) {
    enum { RESERVED_BYTES = 288 };
    size_t index = 1;
    while (index < program->shared_arrays.count && !program->shared_arrays.items[index].is_reserved)
        index++;
    if (index == program->shared_arrays.count)
        ARRAY_PUSH(
            program->shared_arrays,
            (SharedArray){.name = "tile_memory", .size = RESERVED_BYTES, .is_reserved = true});
    return (uint32_t)index;
}

static Operand read_changing_register(Lowering *lowering, bool wide) {
    Operand result = draft_register(lowering->draft, wide);
    current_function(lowering)->reads_clock = true;
    emit(lowering,
         (Instruction){
             .op = OP_CLOCK, .results = {result}, .result_count = 1, .result_size = wide ? 8 : 4});
    return result;
}

static Operand read_name(Lowering *lowering, const char *name) {
    static const char *const specials[SPECIAL_COUNT] = {
        "%tid.x",           "%tid.y",       "%tid.z",
        "%ctaid.x",         "%ctaid.y",     "%ctaid.z",
        "%ntid.x",          "%ntid.y",      "%ntid.z",
        "%nctaid.x",        "%nctaid.y",    "%nctaid.z",
        "%laneid",          "%warpid",      "%smid",
        "%lanemask_eq",     "%lanemask_lt", "%lanemask_le",
        "%lanemask_gt",     "%lanemask_ge", "%dynamic_smem_size",
        "%total_smem_size", "%gridid",      "%envreg1"};
    Draft *draft = lowering->draft;
    for (unsigned i = 0; i < SPECIAL_COUNT; i++)
        if (!strcmp(name, specials[i]))
            return draft_lasting(draft, (Value){.kind = VALUE_SPECIAL, .bits = i});
    if (!strcmp(name, "WARP_SZ")) return draft_constant(draft, LANES, false);
    if (!strcmp(name, "%reserved_smem_offset_1"))
        return draft_constant(draft, shared_address(reserved_shared_array(draft->program)), false);
    if (!strcmp(name, "%envreg2")) return draft_constant(draft, (uint32_t)GRID_WORKSPACE, false);
    if (!strcmp(name, "%nsmid")) return draft_constant(draft, CARD_PROCESSORS, false);
    if (!strcmp(name, "%nwarpid"))
        return draft_constant(draft, CARD_THREADS_PER_PROCESSOR / CARD_WARP, false);
    if (!strcmp(name, "%clock") || !strcmp(name, "%globaltimer_lo"))
        return read_changing_register(lowering, false);
    if (!strcmp(name, "%clock64") || !strcmp(name, "%globaltimer"))
        return read_changing_register(lowering, true);
    if (name[0] == '%') refuse_for(lowering, LACK_INSTRUCTION, name);
    return draft_constant(draft, function_address(name), true);
}

// PTX converts a floating-point literal to the type that its instruction wants.
static uint64_t literal_bits(const PtxOperand *operand, PtxType type) {
    union {
        uint64_t bits;
        float single;
        double precise;
    } from = {operand->bits}, to = {0};
    if (type == PTX_PRED) return operand->bits != 0;
    if (operand->kind == PTX_DOUBLE && ptx_type_size(type) == 4)
        to.single = (float)from.precise;
    else if (operand->kind == PTX_FLOAT && type == PTX_F64)
        to.precise = from.single;
    else
        return operand->bits;
    return to.bits;
}

Operand read_operand(Lowering *lowering, const PtxOperand *operand, PtxType type) {
    bool wide = ptx_type_size(type) == 8;
    Operand value = 0;
    switch (operand->kind) {
    case PTX_REGISTER: value = lowering->registers[operand->index]; break;
    case PTX_VARIABLE: value = address_of(lowering, operand); break;
    case PTX_NAME: value = read_name(lowering, operand->name); break;
    case PTX_INTEGER:
    case PTX_FLOAT:
    case PTX_DOUBLE:
        value = draft_constant(lowering->draft, literal_bits(operand, type), wide);
        break;
    default: refuse_instruction(lowering); return draft_constant(lowering->draft, 0, wide);
    }
    if (ptx_type_size(type) > 8) refuse_instruction(lowering);
    value = resize(lowering, value, wide ? PTX_U32 : type, wide);
    return operand->negated ? emit_move(lowering, move_not, 0, value, 1, 1) : value;
}

void write_operand(Lowering *lowering, const PtxOperand *operand, Operand value, PtxType type) {
    if (operand->kind == PTX_SINK) return;
    if (operand->kind != PTX_REGISTER) {
        refuse_instruction(lowering);
        return;
    }
    Operand target = lowering->registers[operand->index];
    emit_copy(lowering, target, resize(lowering, value, type, is_wide(lowering, target)));
}
