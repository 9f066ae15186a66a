#include "protocol/settings.h"
#include "sim/decode/addresses.h"
#include "sim/decode/draft.h"

#include <stdlib.h>

Operand draft_register(Draft *draft, bool is_wide) {
    ARRAY_PUSH(draft->values, (Value){.kind = VALUE_REGISTER, .is_wide = is_wide});
    return (Operand)draft->values.count - 1;
}

Operand draft_lasting(Draft *draft, Value value) {
    for (size_t i = 0; i < draft->lasting.count; i++) {
        const Value *known = &draft->values.items[draft->lasting.items[i]];
        if (known->bits == value.bits && known->kind == value.kind &&
            known->is_wide == value.is_wide && known->size == value.size &&
            known->is_signed == value.is_signed)
            return draft->lasting.items[i];
    }
    ARRAY_PUSH(draft->values, value);
    return ARRAY_PUSH(draft->lasting, (Operand)draft->values.count - 1);
}

Operand draft_constant(Draft *draft, uint64_t bits, bool is_wide) {
    return draft_lasting(draft, (Value){.kind = VALUE_CONSTANT,
                                        .is_wide = is_wide,
                                        .bits = is_wide ? bits : (uint32_t)bits});
}

uint32_t draft_function(Draft *draft, Module *module, const PtxFunction *source) {
    Program *program = draft->program;
    for (size_t i = 0; i < program->functions.count; i++)
        if (program->functions.items[i].source == source) return (uint32_t)i;
    ARRAY_PUSH(program->functions, (Function){.source = source, .module = module});
    ARRAY_PUSH(draft->bodies, (Body){0});
    return (uint32_t)program->functions.count - 1;
}

static void add_pointer_target(Draft *draft, Module *module, const char *name) {
    const PtxFunction *source = module_find_function(&module, name);
    if (!source || source->is_kernel) return;
    uint32_t function = draft_function(draft, module, source);
    draft->program->functions.items[function].address = function_address(source->name);
}

static void add_pointer_targets_of(Draft *draft, Module *module) {
    const PtxModule *ptx = module->ptx;
    for (size_t v = 0; v < ptx->variable_count; v++)
        for (size_t i = 0; i < ptx->variables[v]->relocation_count; i++)
            add_pointer_target(draft, module, ptx->variables[v]->relocations[i].symbol);
    for (size_t f = 0; f < ptx->function_count; f++)
        for (size_t i = 0; i < ptx->functions[f].instruction_count; i++) {
            const PtxInstruction *instruction = &ptx->functions[f].instructions[i];
            if (instruction->operand_count == 2 && instruction->operands[1].kind == PTX_NAME &&
                instruction->operands[1].name[0] != '%')
                add_pointer_target(draft, module, instruction->operands[1].name);
        }
}

void draft_add_pointer_targets(Draft *draft, const Module *like) {
    if (draft->has_pointer_targets) return;
    draft->has_pointer_targets = true;
    for (int i = 0; i < module_count(); i++) {
        Module *module = like->checked ? module_by_number(i)->counted : module_by_number(i);
        if (module) add_pointer_targets_of(draft, module);
    }
}

static void mark_callees(const Draft *draft, uint32_t caller, bool *reached) {
    const Body *body = &draft->bodies.items[caller];
    for (size_t i = 0; i < body->callees.count; i++) {
        uint32_t callee = body->callees.items[i];
        if (reached[callee]) continue;
        reached[callee] = true;
        mark_callees(draft, callee, reached);
    }
}

static void inherit_from_callees(Draft *draft) {
    Program *program = draft->program;
    size_t count = program->functions.count;
    for (size_t caller = 0; caller < count; caller++)
        for (uint32_t f = 0; f < count && draft->bodies.items[caller].calls_through_pointer; f++)
            if (program->functions.items[f].address)
                ARRAY_PUSH(draft->bodies.items[caller].callees, f);
    for (uint32_t caller = 0; caller < count; caller++) {
        Function *function = &program->functions.items[caller];
        bool *reached = alloc_zeroed(count, sizeof *reached);
        mark_callees(draft, caller, reached);
        function->is_recursive = reached[caller];
        for (size_t f = 0; f < count; f++) {
            if (!reached[f]) continue;
            function->is_impure |= program->functions.items[f].is_impure;
            function->reads_clock |= program->functions.items[f].reads_clock;
            function->has_barrier |= program->functions.items[f].has_barrier;
        }
        program->has_recursion |= function->is_recursive;
        program->has_fence |= function->has_fence;
        program->uses_stack |= caller || function->frame_bytes;
        free(reached);
    }
}

static void free_draft(Draft *draft) {
    for (size_t f = 0; f < draft->bodies.count; f++) {
        Body *body = &draft->bodies.items[f];
        for (size_t i = 0; i < body->blocks.count; i++) free(body->blocks.items[i].code.items);
        free(body->blocks.items);
        free(body->loops.items);
        free(body->callees.items);
    }
    free(draft->bodies.items);
    free(draft->values.items);
    free(draft->lasting.items);
    free(draft->spare_temporaries[0].items);
    free(draft->spare_temporaries[1].items);
}

static void lay_out_parameters(Program *program, const PtxFunction *kernel) {
    for (size_t i = 0; i < kernel->parameter_count; i++) {
        const PtxVariable *parameter = kernel->parameters[i];
        uint32_t alignment = parameter->alignment ? parameter->alignment : 1;
        if (alignment < ptx_type_size(parameter->type)) alignment = ptx_type_size(parameter->type);
        uint32_t offset = (program->parameter_bytes + alignment - 1) / alignment * alignment;
        ARRAY_PUSH(program->parameter_offsets, offset);
        program->parameter_bytes = offset + (uint32_t)parameter->size;
    }
}

static const Program *decode(Module *module, const PtxFunction *kernel, bool is_faithful) {
    Program *program = alloc_zeroed(1, sizeof *program);
    Draft draft = {.program = program, .is_faithful = is_faithful};
    ARRAY_PUSH(draft.values, (Value){.kind = VALUE_CONSTANT});
    ARRAY_PUSH(program->shared_arrays, (SharedArray){0});
    ARRAY_PUSH(program->local_variables, (LocalVariable){0});
    lay_out_parameters(program, kernel);

    draft_function(&draft, module, kernel);
    for (uint32_t f = 0; f < program->functions.count; f++) lower_function(&draft, f);
    inherit_from_callees(&draft);
    for (uint32_t f = 0; f < program->functions.count; f++) {
        Body *body = &draft.bodies.items[f];
        size_t first_loop = program->loops.count;
        lay_out(body);
        if (module->checked) sink_loads(&draft, body);
        tidy(&draft, body);
        study_loops(&draft, f);
        find_bypasses(&draft, body);
        if (!is_faithful && !getenv(SIM_ENV_PLAIN)) fuse(&draft, body);
        allocate(&draft, f, first_loop);
    }
    fill_pool(&draft);
    program->shared_arrays.items[0].offset = (program->static_shared_bytes + 15) / 16 * 16;
    free_draft(&draft);
    return program;
}

const Program *program_decode(Module *module, const PtxFunction *kernel) {
    return decode(module, kernel, false);
}

const Program *program_decode_faithfully(Module *module, const PtxFunction *kernel) {
    return decode(module, kernel, true);
}
