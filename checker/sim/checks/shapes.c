#include "sim/checks/shapes.h"

#include "sim/decode/notes.h"
#include "sim/memory/notes.h"

#include <string.h>

enum { MAX_TYPE_DEPTH = 16 };

const DebugSymbols *kernel_symbols(void) {
    return &notes_index()->symbols;
}

const DebugType *bare_type(uint32_t type) {
    return &kernel_symbols()->types.items[symbols_bare_type(kernel_symbols(), type)];
}

static uint32_t type_of_variable(const char *name, int line) {
    for (size_t i = 1; name && i < kernel_symbols()->variables.count; i++) {
        const DebugVariable *variable = &kernel_symbols()->variables.items[i];
        if ((int)variable->line == line &&
            !strcmp(symbols_name(kernel_symbols(), variable->name), name))
            return variable->type;
    }
    return 0;
}

// The struct of this size that kernels have pointers to, if there is only one.
static uint32_t struct_pointed_to(size_t size) {
    uint32_t found = 0;
    for (size_t i = 1; i < kernel_symbols()->types.count; i++) {
        const DebugType *type = &kernel_symbols()->types.items[i];
        uint32_t target =
            type->kind == TYPE_POINTER ? symbols_bare_type(kernel_symbols(), type->target) : 0;
        if (!target || bare_type(target)->kind != TYPE_STRUCT || bare_type(target)->size != size)
            continue;
        if (found && found != target) return 0;
        found = target;
    }
    return found;
}

static PtxType half_named(const char *name) {
    if (!name) return PTX_NO_TYPE;
    if (!strcmp(name, "__half") || !strcmp(name, "half")) return PTX_F16;
    return !strcmp(name, "__nv_bfloat16") || !strcmp(name, "nv_bfloat16") ? PTX_BF16 : PTX_NO_TYPE;
}

PtxType half_of(uint32_t type) {
    return half_named(symbols_name(kernel_symbols(), bare_type(type)->name));
}

ArrayShape shape_of_variable(const char *name, int line, size_t size) {
    ArrayShape shape = {.name = name, .stride = size, .type = type_of_variable(name, line)};
    if (!shape.type) return shape;
    unsigned dimensions = 0;
    for (; bare_type(shape.type)->kind == TYPE_ARRAY && dimensions < MAX_TYPE_DEPTH; dimensions++) {
        shape.columns = dimensions ? bare_type(shape.type)->size : 0;
        shape.type = bare_type(shape.type)->target;
    }
    shape.stride = dimensions ? symbols_size_of(kernel_symbols(), shape.type) : 0;
    shape.is_unsigned = bare_type(shape.type)->kind == TYPE_UNSIGNED;
    shape.half = half_of(shape.type);
    if (shape.half) return shape;
    // Dynamic shared memory is often declared as bytes, and used as something else.
    if (dimensions && shape.stride < size) return (ArrayShape){.name = name, .stride = size};
    return shape;
}

ArrayShape shape_of_buffer(Buffer *buffer, size_t size) {
    if (!buffer->allocated_at)
        return shape_of_variable(buffer->name, buffer->declared_at.line, size);
    size_t declared = notes_of(buffer)->type.element_size;
    ArrayShape shape = {.name = buffer_name(buffer), .stride = declared > size ? declared : size};
    shape.half = half_named(buffer_element_name(buffer));
    if (shape.half) shape.stride = declared;
    bool holds_numbers = buffer_known_type(buffer)->form != FORM_UNKNOWN &&
                         buffer_known_type(buffer)->size == declared;
    if (shape.stride > size && !holds_numbers) shape.type = struct_pointed_to(shape.stride);
    shape.columns = buffer->pitch / shape.stride;
    shape.is_unsigned = buffer_element_type(buffer)->form == FORM_UNSIGNED;
    shape.is_real = buffer_known_type(buffer)->form == FORM_FLOAT && declared == size;
    return shape;
}

uint32_t append_member_path(Text *path, uint32_t type, size_t offset) {
    for (int depth = 0; depth < MAX_TYPE_DEPTH && !half_of(type); depth++) {
        const DebugType *outer = bare_type(type);
        size_t step =
            outer->kind == TYPE_ARRAY ? symbols_size_of(kernel_symbols(), outer->target) : 0;
        const DebugMember *inside = NULL;
        for (uint32_t i = 0; outer->kind == TYPE_STRUCT && i < outer->member_count; i++) {
            const DebugMember *member = &kernel_symbols()->members.items[outer->first_member + i];
            if (offset - (size_t)member->value < symbols_size_of(kernel_symbols(), member->type))
                inside = member;
        }
        if (step) {
            text_format(path, "[%zu]", offset / step);
            offset %= step;
            type = outer->target;
        } else if (inside) {
            if (!inside->is_base)
                text_format(path, ".%s", symbols_name(kernel_symbols(), inside->name));
            offset -= (size_t)inside->value;
            type = inside->type;
        } else {
            break;
        }
    }
    return type;
}

size_t struct_size_in(const ArrayShape *shape, size_t size) {
    if (!shape->type || shape->half || bare_type(shape->type)->kind != TYPE_STRUCT) return 0;
    return bare_type(shape->type)->size > size ? bare_type(shape->type)->size : 0;
}
