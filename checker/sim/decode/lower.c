#include "sim/decode/lower.h"

#include "sim/decode/addresses.h"
#include "sim/decode/lower_pieces.h"
#include "sim/decode/places.h"

#include <stdlib.h>
#include <string.h>

Function *current_function(const Lowering *lowering) {
    return &lowering->draft->program->functions.items[lowering->function];
}

Body *current_body(const Lowering *lowering) {
    return &lowering->draft->bodies.items[lowering->function];
}

uint32_t new_block(Lowering *lowering) {
    Body *body = current_body(lowering);
    ARRAY_PUSH(body->blocks, (BasicBlock){0});
    return (uint32_t)body->blocks.count - 1;
}

Instruction *emit(Lowering *lowering, Instruction instruction) {
    BasicBlock *block = &current_body(lowering)->blocks.items[lowering->block];
    instruction.place = lowering->place;
    ARRAY_PUSH(block->code, instruction);
    return terminator(block);
}

void emit_and_continue(Lowering *lowering, Instruction instruction) {
    instruction.next = new_block(lowering);
    emit(lowering, instruction);
    lowering->block = instruction.next;
}

void add_source(Instruction *instruction, Operand source, unsigned size) {
    instruction->source_sizes[instruction->source_count] = (uint8_t)size;
    instruction->sources[instruction->source_count++] = source;
}

void refuse_for(Lowering *lowering, Lack lack, const char *name) {
    if (lowering->lack) return;
    lowering->lack = lack;
    lowering->lacking = name;
}

static Lack lack_behind(const char *spelling) {
    static const struct {
        const char *prefix;
        Lack lack;
    } families[] = {
        {"wmma.", LACK_TENSOR_CORES},  {"mma.", LACK_TENSOR_CORES},
        {"wgmma.", LACK_TENSOR_CORES}, {"ldmatrix.", LACK_TENSOR_CORES},
        {"cp.async", LACK_ASYNC_COPY},
    };
    for (size_t i = 0; spelling && i < COUNT_OF(families); i++)
        if (!strncmp(spelling, families[i].prefix, strlen(families[i].prefix)))
            return families[i].lack;
    return LACK_INSTRUCTION;
}

void refuse_instruction(Lowering *lowering) {
    const char *spelling = lowering->at ? lowering->at->spelling : NULL;
    refuse_for(lowering, lack_behind(spelling), spelling);
}

static void mark_labels(Lowering *lowering, const PtxOperand *operands, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (operands[i].kind == PTX_LABEL && !lowering->block_at[operands[i].index])
            lowering->block_at[operands[i].index] = new_block(lowering);
        mark_labels(lowering, operands[i].items, operands[i].item_count);
    }
}

static Home *find_home(const Lowering *lowering, const PtxVariable *variable) {
    for (size_t i = 0; i < lowering->homes.count; i++)
        if (lowering->homes.items[i].variable == variable) return &lowering->homes.items[i];
    return NULL;
}

const Home *home_of(const Lowering *lowering, const PtxVariable *variable) {
    return find_home(lowering, variable);
}

static void add_home(Lowering *lowering, const PtxVariable *variable) {
    bool is_scalar = variable->space != PTX_LOCAL && !variable->is_array && variable->size <= 8;
    ARRAY_PUSH(lowering->homes, (Home){.variable = variable, .is_in_frame = !is_scalar});
}

// A parameter that is used in pieces, or through its address, needs memory.
static void find_parameters_in_memory(Lowering *lowering, const PtxInstruction *instruction) {
    for (size_t i = 0; i < instruction->operand_count; i++) {
        const PtxOperand *operand = &instruction->operands[i];
        Home *home = operand->kind == PTX_VARIABLE ? find_home(lowering, operand->variable) : NULL;
        if (home && (!operand->is_address || operand->offset || ptx_has(instruction, "v2") ||
                     ptx_has(instruction, "v4")))
            home->is_in_frame = true;
    }
}

static void make_homes(Lowering *lowering) {
    const PtxFunction *source = lowering->source;
    // The depot comes first, so that the debug information's offsets hold in the frame.
    for (size_t i = 0; i < source->variable_count; i++)
        if (source->variables[i]->space == PTX_LOCAL) add_home(lowering, source->variables[i]);
    for (size_t i = 0; i < source->variable_count; i++)
        if (source->variables[i]->space == PTX_PARAM) add_home(lowering, source->variables[i]);
    for (size_t i = 0; i < source->parameter_count && !source->is_kernel; i++)
        add_home(lowering, source->parameters[i]);
    if (source->result) add_home(lowering, source->result);
    for (size_t i = 0; i < source->instruction_count; i++)
        find_parameters_in_memory(lowering, &source->instructions[i]);

    size_t bytes = 0;
    for (size_t i = 0; i < lowering->homes.count; i++) {
        Home *home = &lowering->homes.items[i];
        if (!home->is_in_frame) {
            home->operand = draft_register(lowering->draft, home->variable->size == 8);
            continue;
        }
        home->frame_offset = (uint32_t)bytes;
        bytes += (home->variable->size + FRAME_ALIGNMENT - 1) / FRAME_ALIGNMENT * FRAME_ALIGNMENT;
        if (bytes > MAX_STACK_BYTES) bytes = MAX_STACK_BYTES;
    }
    current_function(lowering)->frame_bytes = (uint32_t)bytes;
}

static void add_local_variables(Lowering *lowering) {
    Program *program = lowering->draft->program;
    current_function(lowering)->first_local_variable = (uint32_t)program->local_variables.count;
    for (size_t i = 0; i < lowering->source->frame_slot_count; i++) {
        const PtxFrameSlot *slot = &lowering->source->frame_slots[i];
        if (program->local_variables.count == MAX_LOCAL_VARIABLES) break;
        if (!slot->size || slot->offset + slot->size > current_function(lowering)->frame_bytes)
            continue;
        Place place = module_place(lowering->module, slot->file, slot->line);
        ARRAY_PUSH(program->local_variables, (LocalVariable){slot->name, place, slot->offset,
                                                             slot->size, slot->element_size});
    }
    current_function(lowering)->end_local_variable = (uint32_t)program->local_variables.count;
}

static void begin_function(Lowering *lowering) {
    const PtxFunction *source = lowering->source;
    Draft *draft = lowering->draft;
    lowering->block = new_block(lowering);
    for (size_t i = 0; i < source->instruction_count; i++)
        mark_labels(lowering, source->instructions[i].operands,
                    source->instructions[i].operand_count);
    for (size_t i = 0; i < source->register_count; i++) {
        Operand value = draft_register(draft, ptx_type_size(source->registers[i].type) >= 8);
        draft->values.items[value].name = source->registers[i].source_name;
        draft->values.items[value].type = source->registers[i].type;
        lowering->registers[i] = value;
    }
    make_homes(lowering);
    add_local_variables(lowering);
    lowering->frame = draft_register(draft, true);
    if (current_function(lowering)->frame_bytes)
        emit(lowering, (Instruction){.op = OP_FRAME_ADDRESS,
                                     .results = {lowering->frame},
                                     .result_count = 1,
                                     .result_size = 8});
    uint32_t index = 0;
    for (size_t i = 0; i < source->parameter_count && !source->is_kernel; i++)
        receive_variable(lowering, source->parameters[i], &index);
}

static void lower_unguarded(Lowering *lowering, const PtxInstruction *instruction) {
    uint32_t block = lowering->block;
    size_t length = current_body(lowering)->blocks.items[block].code.count;
    if (!lower_control(lowering, instruction) && !lower_memory(lowering, instruction) &&
        !lower_arithmetic(lowering, instruction) && !lower_matrices(lowering, instruction) &&
        !lower_copies(lowering, instruction) && !lower_texture(lowering, instruction))
        refuse_instruction(lowering);
    if (!lowering->lack) return;
    // Whatever was emitted for it is dropped. It stops the run only if a thread gets here.
    if (lowering->block != block) emit(lowering, (Instruction){.op = OP_EXIT});
    lowering->block = block;
    current_body(lowering)->blocks.items[block].code.count = length;
    emit_and_continue(
        lowering,
        (Instruction){.op = OP_UNSUPPORTED, .mode = lowering->lack, .text = lowering->lacking});
    lowering->lack = LACK_NONE;
}

static void lower_guarded(Lowering *lowering, const PtxInstruction *instruction) {
    uint32_t after = begin_where(lowering, read_operand(lowering, instruction->guard, PTX_PRED));
    lower_unguarded(lowering, instruction);
    go_to_block(lowering, after);
}

void lower_function(Draft *draft, uint32_t function) {
    const PtxFunction *source = draft->program->functions.items[function].source;
    Lowering lowering = {
        .draft = draft,
        .function = function,
        .module = draft->program->functions.items[function].module,
        .source = source,
        .block_at = alloc_zeroed(source->instruction_count + 1, sizeof(uint32_t)),
        .merged_sizes = alloc_zeroed(source->instruction_count + 1, 1),
        .registers = alloc_zeroed(source->register_count, sizeof(Operand)),
        .holds_frame = alloc_zeroed(source->register_count, sizeof(bool)),
    };
    current_body(&lowering)->first_value = (Operand)draft->values.count;
    begin_function(&lowering);
    if (lowering.module->checked) find_merged_accesses(&lowering);
    for (size_t i = 0; i <= source->instruction_count; i++) {
        lower_notes(&lowering, (uint32_t)i, NOTE_WRITTEN);
        if (lowering.block_at[i]) go_to_block(&lowering, lowering.block_at[i]);
        if (i == source->instruction_count) break;
        lowering.at = &source->instructions[i];
        // Code inlined from a header belongs to the learner's line before it.
        uint32_t place = place_id(module_learner_place(lowering.module, lowering.at->location));
        if (place) lowering.place = place;
        lower_notes(&lowering, (uint32_t)i, NOTE_POINT);
        if (lowering.at->guard)
            lower_guarded(&lowering, lowering.at);
        else
            lower_unguarded(&lowering, lowering.at);
    }
    emit_return(&lowering);
    current_body(&lowering)->end_value = (Operand)draft->values.count;
    free(lowering.block_at);
    free(lowering.registers);
    free(lowering.holds_frame);
    free(lowering.varies);
    free(lowering.merged_sizes);
    free(lowering.homes.items);
}
