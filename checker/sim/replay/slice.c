// An act uses only earlier ones, so one pass from the last to the first finds all that a value
// needed.
#include "sim/alu/mode.h"
#include "sim/decode/places.h"
#include "sim/machine/access.h"
#include "sim/replay/links.h"

#include <stdlib.h>

enum { VALUE_ROLE, INDEX_ROLE, CONDITION_ROLE, MAX_NEEDS = 1 << 22 };

// What one recording adds to a line's tally.
typedef struct {
    int32_t tally;
    uint32_t *lanes; // by warp
    Number times;
} Line;

typedef struct {
    Trace *trace;
    Recording *recording;
    Needs *elsewhere;
    Line *lines;     // by place
    Number *runs;    // by role and instruction
    uint32_t *shown; // by warp: lanes that have had a part
    bool has_junk;
} Slice;

static int32_t tally_at(Trace *trace, const Recording *recording, uint32_t place) {
    return place ? trace_tally(trace, LINK_COMPUTED, recording->code->kernel, place_by_id(place))
                 : NO_TALLY;
}

static Line *line_at(Slice *slice, uint32_t place) {
    Line *line = &slice->lines[place];
    if (line->lanes) return line;
    line->tally = tally_at(slice->trace, slice->recording, place);
    line->lanes = alloc_zeroed(slice->recording->warps.count, sizeof *line->lanes);
    return line;
}

void slice_mark(Trace *trace, Recording *recording, Ref ref, const Need *need) {
    Act *act = act_of(recording, ref);
    act->needed[need->role] |= 1U << ref % LANES;
    tally_link(trace, need->user, tally_at(trace, recording, act->place));
    Need earlier = {0};
    if (need->is_suspect && birth_find(trace, recording, ref, &earlier))
        ARRAY_PUSH(trace->needs, earlier);
}

static bool chooses(const Act *act) {
    if (act->kind != ACT_COMPUTE || !is_arithmetic(act->instruction)) return false;
    AluOpcode opcode = mode_unpack(act->instruction->mode).opcode;
    return opcode == ALU_MIN || opcode == ALU_MAX || opcode == ALU_SELP;
}

static bool is_zero(const Recording *recording, Ref ref) {
    IntegerOrReal value = scalar_value(scalar_of_act(recording, ref), false);
    return value.is_real ? value.real == 0 : !value.integer;
}

// A weight that meets a tile's padding has had no part in the sum.
static bool is_cancelled(const Recording *recording, Ref ref, unsigned index) {
    const Act *act = act_of(recording, ref);
    if (index > 1 || act->kind != ACT_COMPUTE || !is_arithmetic(act->instruction)) return false;
    AluOpcode opcode = mode_unpack(act->instruction->mode).opcode;
    if (opcode != ALU_MUL && opcode != ALU_MAD) return false;
    Ref own = act_input(recording, ref, index), other = act_input(recording, ref, !index);
    return is_act(other) && is_zero(recording, other) && !is_zero(recording, own) &&
           !is_not_finite(scalar_of_act(recording, own));
}

static unsigned role_of_input(const Recording *recording, Ref ref, unsigned index, bool is_choice) {
    const Act *act = act_of(recording, ref);
    if (act->kind == ACT_LOAD || act->kind == ACT_STORE) return index ? VALUE_ROLE : INDEX_ROLE;
    if (!is_choice) return VALUE_ROLE;
    Ref input = act_input(recording, ref, index);
    bool is_chosen = index < 2 && act_value(recording, input) == act_value(recording, ref);
    return is_chosen ? VALUE_ROLE : CONDITION_ROLE;
}

// Returns where to gather the elements that have no value.
static Gatherings *link_unwritten(Trace *trace, const char *name, Place declared_at, unsigned role,
                                  int32_t user) {
    int32_t tally = trace_tally(trace, LINK_UNWRITTEN, name, declared_at);
    tally_take_role(trace, tally, role);
    tally_link(trace, user, tally);
    return &trace->tallies.items[tally].wrote;
}

static void note_unwritten(Slice *slice, Ref load, unsigned role, int32_t user) {
    Buffer *array = act_of(slice->recording, load)->buffer;
    gather_from_buffer(link_unwritten(slice->trace, array->name, array->declared_at, role, user),
                       array, act_offset(slice->recording, load),
                       scalar_of_act(slice->recording, load));
}

static void need_memory(Slice *slice, Ref load, unsigned role, int32_t user) {
    const Recording *recording = slice->recording;
    const Act *act = act_of(recording, load);
    Ref store = act_input(recording, load, 1);
    if (is_act(store)) return;
    if (!is_in_image(act->buffer)) {
        note_unwritten(slice, load, role, user);
        return;
    }
    Needs *needs = store == WRITTEN_ELSEWHERE ? slice->elsewhere : &slice->trace->needs;
    slice->trace->is_cut |= needs->count >= MAX_NEEDS;
    if (needs->count >= MAX_NEEDS) return;
    ARRAY_PUSH(*needs, (Need){.position = position_of(act->buffer, act_offset(recording, load)),
                              .before_turn = recording->warps.items[act->warp].turn,
                              .user = user,
                              .size = act->size,
                              .role = (uint8_t)role,
                              .is_real = act->is_real});
}

// The load from a local variable, or the register, that has no value and that `ref` merely passes
// on. Zero if there is none.
static Ref unset_behind(const Recording *recording, Ref ref) {
    for (; is_act(ref); ref = act_input(recording, ref, 0)) {
        const Act *act = act_of(recording, ref);
        if (act->instruction->op == OP_UNDEFINE) return ref;
        if (act->kind == ACT_LOAD && act->local)
            return act_input(recording, ref, 1) || act_input(recording, ref, 2) ? 0 : ref;
        if (act->kind != ACT_BIND && (act->kind != ACT_COPY || act->place)) break;
    }
    return 0;
}

static void note_unset_variable(Slice *slice, Ref ref, Place used_at, unsigned role, int32_t user) {
    const Act *act = act_of(slice->recording, ref);
    const char *name = act->local ? act->local->name : act->instruction->text;
    if (!name || (act->local && act->library)) return;
    Place declared_at = act->local ? act->local->place
                                   : (Place){used_at.file, line_declaring_name(name, used_at.line)};
    Gatherings *unset = link_unwritten(slice->trace, name, declared_at, role, user);
    Gathering *gathering = gathering_for(unset, name);
    if (!gathering)
        gathering = gathering_add(unset, name, shape_of_variable(name, declared_at.line, 0));
    gather_cell(gathering, act->local ? act_offset(slice->recording, ref) : 0,
                scalar_of_act(slice->recording, ref));
}

static void follow_inputs(Slice *slice, Ref ref, unsigned role, int32_t tally) {
    Recording *recording = slice->recording;
    const Act *act = act_of(recording, ref);
    bool is_choice = chooses(act);
    for (unsigned i = 0; i < MAX_INPUTS; i++) {
        Ref input = act->inputs[i] ? act_input(recording, ref, i) : 0;
        if (!is_act(input) || (role == VALUE_ROLE && is_cancelled(recording, ref, i))) continue;
        Act *source = act_of(recording, input);
        unsigned own = role_of_input(recording, ref, i, is_choice);
        if (own < role) own = role;
        source->needed[own] |= 1U << input % LANES;
        Ref unset = slice->has_junk && act->instruction->place ? unset_behind(recording, input) : 0;
        if (unset) note_unset_variable(slice, unset, place_by_id(act->place), own, tally);
        if (source->place != act->place)
            tally_link(slice->trace, tally, line_at(slice, source->place)->tally);
    }
    if (act->kind == ACT_LOAD && act->buffer) need_memory(slice, ref, role, tally);
}

static void describe(Link *link, const Recording *recording, Ref ref) {
    FIELD_SET(link, by, thread_of_act(recording, ref));
    link->has_made = act_of(recording, ref)->kind != ACT_BRANCH;
    link->made = link->has_made ? reading_of_act(recording, ref) : (Reading){0};
    link->variables = variables_behind(recording, ref);
}

static void tally_act(Slice *slice, size_t number, unsigned role, uint32_t lanes) {
    const Recording *recording = slice->recording;
    const Act *act = &recording->acts.items[number];
    Line *line = line_at(slice, act->place);
    if (tally_take_role(slice->trace, line->tally, role)) {
        describe(&slice->trace->tallies.items[line->tally].link, recording,
                 ref_to(number, first_lane(lanes)));
        memset(line->lanes, 0, recording->warps.count * sizeof *line->lanes);
        line->times = 0;
    }
    Tally *tally = &slice->trace->tallies.items[line->tally];
    if (tally->link.role != role_named(role)) return;
    tally->link.is_from_memory |= act->is_from_memory;
    tally->link.shuffled_junk |= act->is_junk && act->instruction->op == OP_COLLECTIVE;
    line->lanes[act->warp] |= lanes;
    // A library's loops are not the learner's, and an atomic is two acts.
    if (act->instruction->place || act->kind == ACT_STORE) {
        Number *runs = &slice->runs[pc_of(recording->code, act->instruction) * ROLE_COUNT + role];
        *runs += act->kind == ACT_LOAD && act->instruction->op == OP_ATOMIC ? 0 : lane_count(lanes);
        if (*runs > line->times) line->times = *runs;
    }
    EACH_OF (lane, act->buffer ? lanes : 0)
        gather_from_buffer(act->kind == ACT_LOAD ? &tally->read : &tally->wrote, act->buffer,
                           act_offset(recording, ref_to(number, lane)),
                           scalar_of_act(recording, ref_to(number, lane)));
}

static void follow_act(Slice *slice, size_t number) {
    Act *act = &slice->recording->acts.items[number];
    // Each branch that a thread took before it did its part may have decided that part.
    if (act->kind == ACT_BRANCH) act->needed[CONDITION_ROLE] = act->lanes & slice->shown[act->warp];
    uint32_t done = 0;
    for (unsigned role = 0; role < ROLE_COUNT; role++) {
        uint32_t lanes = act->needed[role] & ~done;
        if (!lanes) continue;
        done |= lanes;
        if (act->place && act->kind != ACT_BIND) tally_act(slice, number, role, lanes);
        int32_t tally = line_at(slice, act->place)->tally;
        EACH_OF (lane, lanes) follow_inputs(slice, ref_to(number, lane), role, tally);
    }
    slice->shown[act->warp] |= done;
}

void slice_follow(Trace *trace, Recording *recording, Needs *elsewhere) {
    size_t places = place_count(), instructions = recording->code->program->code.count;
    Slice slice = {.trace = trace, .recording = recording, .elsewhere = elsewhere};
    slice.has_junk = replays_junk();
    slice.lines = alloc_zeroed(places, sizeof *slice.lines);
    slice.runs = alloc_zeroed(instructions * ROLE_COUNT, sizeof *slice.runs);
    slice.shown = alloc_zeroed(recording->warps.count + 1, sizeof *slice.shown);
    for (size_t number = recording->acts.count - 1; number > 0; number--)
        follow_act(&slice, number);
    for (Line *line = slice.lines; line < slice.lines + places; line++) {
        if (line->lanes && line->tally != NO_TALLY) {
            Link *link = &trace->tallies.items[line->tally].link;
            Number threads = 0;
            for (size_t w = 0; w < recording->warps.count; w++)
                threads += lane_count(line->lanes[w]);
            link->threads += threads;
            link->times += line->times > threads ? line->times : threads;
        }
        free(line->lanes);
    }
    free(slice.lines);
    free(slice.runs);
    free(slice.shown);
}
