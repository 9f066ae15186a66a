#include "sim/replay/naming.h"

#include "sim/alu/mode.h"
#include "sim/decode/places.h"

#include <stdlib.h>

enum { MAX_VARIABLES = 8, MAX_VISITS = 400 };
// No count or index of a simulated program is this large, and every address is.
#define LEAST_ADDRESS (UINT64_C(1) << 40)

// A register's variable is set on the line that declares it, or on later ones.
static const DebugVariable *variable_named(const char *name, int line) {
    const DebugVariable *nearest = &kernel_symbols()->variables.items[0];
    for (size_t i = 1; i < kernel_symbols()->variables.count; i++) {
        const DebugVariable *variable = &kernel_symbols()->variables.items[i];
        if ((int)variable->line <= line && variable->line > nearest->line &&
            !strcmp(symbols_name(kernel_symbols(), variable->name), name))
            nearest = variable;
    }
    return nearest;
}

static const DebugVariable *variable_set_by(const Act *act) {
    return variable_named(act->name, place_by_id(act->instruction->place).line);
}

int line_declaring_name(const char *name, int used_at) {
    return (int)variable_named(name, used_at)->line;
}

int line_declaring(const Act *act) {
    return (int)variable_set_by(act)->line;
}

IntegerOrReal scalar_value(Scalar scalar, bool is_unsigned) {
    if (scalar.is_real && scalar.size >= 4)
        return (IntegerOrReal){.is_real = true,
                               .real = scalar.size == 8 ? bits_f64(scalar.bits)
                                                        : bits_f32((uint32_t)scalar.bits)};
    bool is_signed = !is_unsigned && scalar.size > 1;
    return (IntegerOrReal){.integer = (int64_t)extend(scalar.bits, 8U * scalar.size, is_signed)};
}

Reading reading_in(const ArrayShape *shape, size_t offset, Scalar scalar) {
    Reading reading = {.name = shape->name};
    Number index = shape->stride ? (Number)(offset / shape->stride) : 0;
    if (shape->columns) ARRAY_PUSH(reading.indices, index / (Number)shape->columns);
    if (shape->stride)
        ARRAY_PUSH(reading.indices, shape->columns ? index % (Number)shape->columns : index);
    Text path = {0};
    uint32_t type =
        append_member_path(&path, shape->type, shape->stride ? offset % shape->stride : offset);
    if (path.length) reading.member = text_take(&path);
    PtxType half = shape->half ? shape->half : half_of(type);
    if (half) {
        double real = float_decode(half, (uint16_t)scalar.bits);
        FIELD_SET(&reading, value, ((IntegerOrReal){.is_real = true, .real = real}));
        return reading;
    }
    scalar.is_real |= shape->is_real;
    scalar.is_real |= bare_type(type)->kind == TYPE_FLOAT && bare_type(type)->size == scalar.size;
    // A register is wider than a char, and the rest of it means nothing.
    bool is_integer =
        bare_type(type)->kind == TYPE_SIGNED || bare_type(type)->kind == TYPE_UNSIGNED;
    if (is_integer && !shape->stride && bare_type(type)->size < scalar.size && scalar.size <= 2)
        scalar.size = (uint8_t)bare_type(type)->size;
    FIELD_SET(&reading, value,
              scalar_value(scalar, shape->is_unsigned || bare_type(type)->kind == TYPE_UNSIGNED));
    if (scalar.size == 1 && bare_type(type)->kind == TYPE_SIGNED)
        reading.value.integer = (int64_t)extend(scalar.bits, 8, true);
    return reading;
}

bool shape_find_member(const ArrayShape *shape, const char *member, size_t *offset,
                       Scalar *scalar) {
    for (size_t at = 0; at < symbols_size_of(kernel_symbols(), shape->type); at++) {
        Text path = {0};
        const DebugType *type = bare_type(append_member_path(&path, shape->type, at));
        bool is_it = !strcmp(text_string(&path), member) && type->size && type->size <= 8;
        text_free(&path);
        if (!is_it) continue;
        *offset = at;
        *scalar = (Scalar){.size = (uint8_t)type->size, .is_real = type->kind == TYPE_FLOAT};
        return true;
    }
    return false;
}

Scalar scalar_of_act(const Recording *recording, Ref ref) {
    const Act *act = act_of(recording, ref);
    return (Scalar){act_value(recording, ref), act->size, act->is_real};
}

Reading reading_of_act(const Recording *recording, Ref ref) {
    const Act *act = act_of(recording, ref);
    ArrayShape shape = {.name = act->name};
    if (act->buffer) shape = shape_of_buffer(act->buffer, act->size);
    if (act->local) shape = shape_of_variable(act->local->name, act->local->place.line, 0);
    uint32_t type = act->name ? variable_set_by(act)->type : 0;
    if (type && bare_type(type)->kind < TYPE_ARRAY) shape.type = type;
    size_t offset = act->buffer || act->local ? act_offset(recording, ref) : 0;
    return reading_in(&shape, offset, scalar_of_act(recording, ref));
}

static bool is_same_variable(const Reading *a, const Reading *b) {
    if (a->has_lane != b->has_lane || a->lane != b->lane) return false;
    if (strcmp(a->name, b->name) != 0 || a->indices.count != b->indices.count) return false;
    for (size_t i = 0; i < a->indices.count; i++)
        if (a->indices.items[i] != b->indices.items[i]) return false;
    return !strcmp(a->member ? a->member : "", b->member ? b->member : "");
}

static void add_variable(Readings *found, const Recording *recording, Ref ref, unsigned user) {
    const Act *act = act_of(recording, ref);
    if (act->size == 8 && !act->is_real &&
        (int64_t)act_value(recording, ref) >= (int64_t)LEAST_ADDRESS)
        return;
    Reading reading = reading_of_act(recording, ref);
    if (!reading.name || !strncmp(reading.name, "__", 2) || found->count == MAX_VARIABLES) return;
    if (ref % LANES != user) FIELD_SET(&reading, lane, ref % LANES);
    for (size_t i = 0; i < found->count; i++)
        if (is_same_variable(&found->items[i], &reading)) return;
    if (act->name) reading.set_at = place_by_id(act->place);
    ARRAY_PUSH(*found, reading);
}

// A variable inside a function such as tex2D means nothing to the learner.
static bool is_librarys_own(const Act *act) {
    return act->library && !act->buffer && (act->name || act->local);
}

static void gather_variables(Readings *found, const Recording *recording, Ref ref, unsigned user,
                             int *visits) {
    const Act *act = act_of(recording, ref);
    // An atomic's third input, and a load's others, lead away from the line.
    bool is_load = act->buffer || (act->local && !is_librarys_own(act));
    unsigned inputs = act->kind == ACT_STORE ? 2 : is_load ? 1 : MAX_INPUTS;
    for (unsigned i = 0; i < inputs && ++*visits < MAX_VISITS; i++) {
        Ref input = act_input(recording, ref, i);
        const Act *source = act_of(recording, input);
        if (!is_act(input)) continue;
        bool is_here = source->place == act->place, is_hidden = is_here && is_librarys_own(source);
        if (!is_hidden && (source->name || (is_here && source->kind == ACT_LOAD)))
            add_variable(found, recording, input, user);
        if (is_hidden || (!source->name && is_here))
            gather_variables(found, recording, input, user, visits);
    }
}

Readings variables_behind(const Recording *recording, Ref ref) {
    Readings found = {0};
    int visits = 0;
    gather_variables(&found, recording, ref, ref % LANES, &visits);
    return found;
}

static Numbers position_in(uint64_t number, const uint32_t extent[3], size_t least) {
    Coordinates at = coordinates_of(number, extent);
    const uint32_t all[] = {at.x, at.y, at.z};
    size_t count = 3;
    while (count > least && extent[count - 1] == 1) count--;
    Numbers position = {0};
    for (size_t i = 0; i < count; i++) ARRAY_PUSH(position, all[i]);
    return position;
}

KernelThread thread_in_launch(const Step *step, uint64_t block, uint32_t thread) {
    return (KernelThread){.kernel = code_of_step(step)->info->name,
                          .launch = step->launch_number,
                          .block = position_in(block, step->launch.grid, 0),
                          .thread = position_in(thread, step->launch.block, 1),
                          .block_number = (Number)block,
                          .thread_number = thread};
}

KernelThread thread_of_act(const Recording *recording, Ref ref) {
    const RecordedWarp *warp = &recording->warps.items[act_of(recording, ref)->warp];
    return thread_in_launch(recording->step, warp->block, warp->index * LANES + ref % LANES);
}
