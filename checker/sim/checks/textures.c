#include "sim/checks/textures.h"

#include "protocol/statements/names.def"
#include "sim/checks/history.h"
#include "sim/decode/textures.h"
#include "sim/memory/notes.h"
#include "sim/memory/texture.h"

static SimFinding *advised(SimFinding *finding, Statement advice) {
    finding_advise(finding, advice);
    return finding;
}

static int32_t coordinate(const Fault *fault, unsigned axis) {
    return (int32_t)lane_value(fault->warp, fault->instruction->sources[axis + 1], 4, fault->lane);
}

static SimFinding *no_object(const Fault *fault, const Culprit *culprit, const Texture *texture) {
    bool is_surface = fault->instruction->op == OP_SURFACE;
    if (texture && texture->is_surface == is_surface)
        return advised(
            texture->is_destroyed
                ? KERNEL_FINDING(culprit, KIND_LIFETIME, SEVERITY_ERROR,
                                 thread_used_destroyed_texture, .object = texture_phrase(texture))
                : KERNEL_FINDING(culprit, KIND_LIFETIME, SEVERITY_ERROR, thread_used_freed_texture,
                                 .object = texture_phrase(texture),
                                 .buffer = buffer_phrase(texture->texels.buffer)),
            SAY(object_holds_no_copy));
    // The call that should have made it may have been refused.
    if (!texture && something_went_wrong()) return NULL;
    return advised(KERNEL_FINDING(culprit, KIND_API_MISUSE, SEVERITY_ERROR, thread_used_no_texture,
                                  .is_surface = is_surface,
                                  .other = texture ? texture_phrase(texture) : (Statement){0}),
                   SAY(objects_come_from_host, .is_surface = is_surface));
}

// Words of 32 bits are sometimes fetched as the other type on purpose, for their bits.
static SimFinding *wrong_type(const Fault *fault, const Culprit *culprit, const Texture *texture) {
    bool asks_for_floats = fault->instruction->type == PTX_F32;
    Severity severity = texture->texels.channel_bytes == 4 ? SEVERITY_WARNING : SEVERITY_ERROR;
    return advised(KERNEL_FINDING(culprit, KIND_API_MISUSE, severity, thread_mistook_type,
                                  .object = texture_phrase(texture),
                                  .asks_for_floats = asks_for_floats),
                   SAY(fetch_converts_nothing, .is_normalised = texture->normalises_values));
}

static Statement position_phrase(const Fault *fault) {
    unsigned count = fault->instruction->source_count - 1U;
    int32_t x = coordinate(fault, 0), y = count > 1 ? coordinate(fault, 1) : 0;
    return count > 2   ? SAY(position_xyz, .x = x, .y = y, .z = coordinate(fault, 2))
           : count > 1 ? SAY(position_xy, .x = x, .y = y)
                       : SAY(position_x, .x = x);
}

static SimFinding *describe(const Fault *fault, const Culprit *culprit, const Texture *texture) {
    TextureForm form = {fault->instruction->mode};
    TouchKind access = form.writes ? TOUCH_WRITE : TOUCH_READ;
    if (fault->slip == SLIP_NO_OBJECT) return no_object(fault, culprit, texture);
    if (fault->slip == SLIP_TYPE) return wrong_type(fault, culprit, texture);
    const Texels *texels = &texture->texels;
    if (fault->slip == SLIP_SHAPE)
        return advised(
            KERNEL_FINDING(culprit, KIND_API_MISUSE, SEVERITY_ERROR, thread_mistook_shape,
                           .object = texture_phrase(texture),
                           .asked = SAY(shape_of_texture, .shape = form.shape),
                           .actual = SAY(shape_of_texture, .shape = texels->shape)),
            SAY(shape_has_own_function, .shape = texels->shape, .is_surface = texture->is_surface));
    if (fault->slip == SLIP_MISALIGNED)
        return advised(KERNEL_FINDING(culprit, KIND_MISALIGNED, SEVERITY_ERROR,
                                      surface_access_misaligned, .access = access,
                                      .object = texture_phrase(texture), .x = coordinate(fault, 0),
                                      .size = form.size),
                       SAY(surface_x_counts_bytes));
    // Some programs count on zeros there.
    if (!texture->is_surface)
        return advised(KERNEL_FINDING(culprit, KIND_OUT_OF_BOUNDS, SEVERITY_WARNING,
                                      thread_fetched_outside, .index = coordinate(fault, 0),
                                      .object = texture_phrase(texture),
                                      .elements = texels->size[0]),
                       SAY(linear_size_counts_bytes));
    return advised(
        KERNEL_FINDING(culprit, KIND_OUT_OF_BOUNDS, SEVERITY_ERROR, thread_left_surface,
                       .access = access, .object = texture_phrase(texture),
                       .position = position_phrase(fault), .row = (Number)texels->pitch,
                       .extent = extent_phrase(texels->size[0], texels->size[1], texels->size[2])),
        SAY(surface_traps_outside));
}

SimFinding *texture_finding(const Fault *fault, const Culprit *culprit) {
    const Texture *texture =
        texture_behind(lane_value(fault->warp, fault->instruction->sources[0], 8, fault->lane));
    SimFinding *finding = describe(fault, culprit, texture);
    if (!finding || !texture) return finding;
    finding_relate_texture(finding, texture);
    finding_relate_buffer(finding, texture->texels.buffer);
    FINDING_SET(finding, buffer, texture->texels.buffer->id);
    return finding;
}

static void check_fetch(Access *access) {
    const Run *run = access->warp->run;
    Buffer *buffer = access->buffer;
    if (access->instruction->op != OP_TEXTURE || !buffer->shadow ||
        buffer->shadow->newest_write < run->first_actor)
        return;
    EACH_OF (lane, access->lanes) {
        int64_t offset = (int64_t)access->offsets[lane];
        Conflict touch =
            operation_find_touch(run->launch->operation, buffer, (size_t)offset, access->size);
        if (!touch.wrote) continue;
        Culprit culprit = culprit_at(access->warp, access->instruction, lane);
        SimFinding *finding =
            KERNEL_FINDING(&culprit, KIND_RACE, SEVERITY_ERROR, texture_read_own_write,
                           .element = buffer_part_phrase(buffer, offset, access->size));
        if (!finding) return;
        finding_relate(finding, touch.place, SAY(same_launch_wrote_here));
        finding_advise(finding, SAY(texture_cache_is_stale));
        relate_memory(finding, buffer);
        detail_bytes(finding, buffer, offset, access->size);
        send_kernel_finding(finding, &culprit);
        return;
    }
}

const Observer texture_observer = {.accessing = check_fetch};
