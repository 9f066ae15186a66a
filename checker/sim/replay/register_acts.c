// The acts of instructions that work on registers: arithmetic, branches, collectives, and the
// mixing of what a texture fetches.
#include "sim/alu/mode.h"
#include "sim/replay/recorder.h"

static bool gives_real(const Instruction *alu) {
    if (!is_arithmetic(alu)) return false;
    Mode mode = mode_unpack(alu->mode);
    return is_real_type(mode.type) && mode.opcode != ALU_SETP && mode.opcode != ALU_TESTP;
}

static bool all_have_name(const Ref *refs, uint32_t lanes, const char *name) {
    EACH_OF (lane, lanes) {
        if (act_of(tracking, refs[lane])->name != name) return false;
    }
    return true;
}

// Most copies only carry a value between basic blocks or functions, and are left out.
static bool is_worth_an_act(const Warp *warp, const Instruction *copy, const NamedRegister *named) {
    if (tracking->code->is_constant[copy->sources[0]]) return copy->place != 0;
    return named && !all_have_name(register_refs(warp, copy->sources[0]), warp->lanes, named->name);
}

static void record_alu(const Warp *warp, const Instruction *alu) {
    const Code *code = tracking->code;
    const NamedRegister *named = code->named[alu->results[0]];
    const Ref *first = register_refs(warp, alu->sources[0]);
    Ref *results = register_refs(warp, alu->results[0]);
    if (is_copy(alu) && !is_worth_an_act(warp, alu, named)) {
        EACH_OF (lane, warp->lanes) results[lane] = first[lane];
        return;
    }
    bool binds = named && alu->place == code->first_place[named->function];
    ActKind kind = !is_copy(alu) ? ACT_COMPUTE : binds ? ACT_BIND : ACT_COPY;
    Act *act = add_act(warp, alu, kind, warp->lanes, alu->result_size);
    act->name = named ? named->name : NULL;
    act->is_real = named ? is_real_type(named->type) : gives_real(alu);
    if (kind == ACT_BIND) act->place = act_of(tracking, first[first_lane(act->lanes)])->place;
    keep_values(act, row_of(warp, alu->results[0]));
    for (unsigned i = 0; i < alu->source_count && i < MAX_INPUTS; i++)
        keep_input(act, i, register_refs(warp, alu->sources[i]));
    point_at_latest(results, act->lanes);
}

static void record_junk(const Warp *warp, const Instruction *instruction, uint32_t lanes) {
    clear_results(warp, instruction, lanes);
    if (!replays_junk()) return;
    Act *act =
        add_act(warp, instruction, ACT_COMPUTE, lanes, instruction->result_size == 8 ? 8 : 4);
    act->is_junk = true;
    if (instruction->op == OP_UNDEFINE) act->place = 0; // and not that of the function's caller
    keep_values(act, row_of(warp, instruction->results[0]));
    point_at_latest(register_refs(warp, instruction->results[0]), lanes);
}

FetchRefs fetch_refs;

static void record_from_sources(const Warp *warp, const Instruction *instruction, Operand value,
                                unsigned size, Ref *refs) {
    Act *act = add_act(warp, instruction, ACT_COMPUTE, warp->lanes, size);
    act->is_real = instruction->op == OP_TEXTURE;
    keep_values(act, row_of(warp, value));
    for (unsigned i = 1; i < instruction->source_count; i++)
        keep_input(act, i - 1, register_refs(warp, instruction->sources[i]));
    point_at_latest(refs, act->lanes);
}

// An act has few inputs, so each but the first takes the one before and three more loads.
static void record_mixing(const Warp *warp, const Instruction *instruction, unsigned result) {
    Ref *refs = register_refs(warp, instruction->results[result]);
    for (unsigned tap = 0; tap < MAX_TAPS;) {
        Act *act = add_act(warp, instruction, ACT_COMPUTE, warp->lanes, 4);
        act->is_real = instruction->type == PTX_F32;
        keep_values(act, row_of(warp, instruction->results[result]));
        unsigned input = tap > 0;
        if (input) keep_input(act, 0, refs);
        for (; input < MAX_INPUTS && tap < MAX_TAPS; input++)
            keep_input(act, input, fetch_refs.loads[result][tap++]);
        point_at_latest(refs, act->lanes);
        if (instruction->source_count < 4 && tap == MAX_INPUTS) break;
    }
}

void record_after(Warp *warp, const Instruction *instruction) {
    if (!is_tracked(warp)) return;
    if (instruction->op == OP_MATRIX)
        record_matrix(warp, instruction);
    else if (instruction->op == OP_ALU)
        record_alu(warp, instruction);
    else if (instruction->op == OP_UNDEFINE)
        record_junk(warp, instruction, warp->lanes);
    else if (instruction->op == OP_SURFACE)
        record_from_sources(warp, instruction, instruction->results[0], instruction->result_size,
                            register_refs(warp, instruction->results[0]));
    else if (instruction->op == OP_TEXTURE)
        for (unsigned i = 0; i < MAX_RESULTS; i++) record_mixing(warp, instruction, i);
    else if (instruction->op != OP_LOAD && instruction->op != OP_ATOMIC)
        clear_results(warp, instruction, warp->lanes);
}

void record_before(Warp *warp, const Instruction *instruction) {
    if (instruction->op == OP_TEXTURE && is_tracked(warp)) {
        memset(&fetch_refs, 0, sizeof fetch_refs);
        record_from_sources(warp, instruction, instruction->sources[1], 4, fetch_refs.positions);
    }
    if (instruction->op == OP_BARRIER) clear_results(warp, instruction, warp->lanes);
    if (instruction->op != OP_COLLECTIVE || instruction->source_count < 2) return;
    EACH_OF (lane, warp->lanes)
        lane_refs(warp, lane)->brought = register_refs(warp, instruction->sources[1])[lane];
}

void record_branch(Warp *warp, const Instruction *branch, uint32_t taken) {
    (void)taken;
    if (!is_tracked(warp)) return;
    Act *act = add_act(warp, branch, ACT_BRANCH, warp->lanes, 1);
    keep_values(act, row_of(warp, branch->sources[0]));
    keep_input(act, 0, register_refs(warp, branch->sources[0]));
}

// Each lane of a shuffle takes one value. A vote takes them all, one after another.
static Ref record_meeting(const Warp *warp, unsigned lane, Ref taken, Ref earlier) {
    const Instruction *instruction = warp->meeting.instruction[lane];
    Ref inputs[2][LANES] = {{0}};
    inputs[0][lane] = taken;
    inputs[1][lane] = earlier;
    Act *act = add_act(warp, instruction, ACT_COMPUTE, 1U << lane, 4);
    act->is_real = instruction->mode <= SHUFFLE_XOR && act_of(tracking, taken)->is_real;
    keep_values(act, row_of(warp, instruction->results[0]));
    for (unsigned i = 0; i < COUNT_OF(inputs); i++) keep_input(act, i, inputs[i]);
    return ref_to(tracking->acts.count - 1, lane);
}

void record_collective(Warp *warp, uint32_t lanes, uint32_t starved) {
    const Instruction *first = warp->meeting.instruction[first_lane(lanes)];
    if (!is_tracked(warp) || !first->result_count) return;
    Ref all = 0;
    EACH_OF (lane, first->mode > SHUFFLE_XOR ? lanes : 0)
        all = record_meeting(warp, lane, lane_refs(warp, lane)->brought, all);
    EACH_OF (lane, lanes) {
        const Instruction *instruction = warp->meeting.instruction[lane];
        if (!all && starved >> lane & 1) {
            record_junk(warp, instruction, 1U << lane);
            continue;
        }
        clear_results(warp, instruction, 1U << lane);
        register_refs(warp, instruction->results[0])[lane] =
            all ? all
                : record_meeting(warp, lane, lane_refs(warp, warp->meeting.from[lane])->brought, 0);
    }
}
