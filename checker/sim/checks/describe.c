#include "sim/checks/describe.h"

#include "protocol/statements/kernels.def"
#include "protocol/statements/names.def"
#include "sim/machine/access.h"
#include "sim/memory/notes.h"

static const SimFinding *has_launch;

Culprit culprit_at(const Warp *warp, const Instruction *instruction, unsigned lane) {
    return (Culprit){warp->run, warp->block->number, warp->index * LANES + lane,
                     place_of_lane(warp, instruction, lane)};
}

static Statement position(uint64_t number, const uint32_t extent[3]) {
    Coordinates at = coordinates_of(number, extent);
    if (extent[2] > 1) return SAY(position_xyz, .x = at.x, .y = at.y, .z = at.z);
    return extent[1] > 1 ? SAY(position_xy, .x = at.x, .y = at.y) : SAY(position_x, .x = at.x);
}

Statement thread_phrase_in_block(const Run *run, uint32_t thread) {
    return SAY(thread, .thread = position(thread, run->launch->block));
}

Statement thread_phrase(const Run *run, uint64_t block, uint32_t thread) {
    if (run->blocks <= 1) return thread_phrase_in_block(run, thread);
    return SAY(thread, .thread = position(thread, run->launch->block),
               .block = position(block, run->launch->grid));
}

Statement culprit_phrase(const Culprit *culprit) {
    return thread_phrase(culprit->run, culprit->block, culprit->thread);
}

Statement memory_phrase(Buffer *buffer) {
    if (!is_shared(buffer)) return buffer->id ? buffer_phrase(buffer) : SAY(kernel_arguments);
    const char *name = buffer->name ? buffer->name : "?";
    return buffer->size && buffer->size <= 8 ? SAY(shared_variable, .name = name)
                                             : SAY(shared_array, .name = name);
}

Statement element_phrase(Statement memory, int64_t offset, unsigned size) {
    if (size > 1 && offset % size == 0)
        return SAY(element_of, .index = offset / size, .memory = memory);
    return SAY(byte_of, .offset = offset, .memory = memory);
}

Statement member_phrase(Statement memory, ArrayShape shape, int64_t offset) {
    int64_t whole = (int64_t)struct_size_in(&shape, 0);
    int64_t within = (offset % whole + whole) % whole;
    Text path = {0};
    if (shape.stride || within == offset) append_member_path(&path, shape.type, (size_t)within);
    Statement owner =
        shape.stride ? element_phrase(memory, offset - within, (unsigned)whole) : memory;
    Statement part = path.length ? SAY(member_of, .member = text_string(&path), .owner = owner)
                                 : element_phrase(memory, offset, 1);
    text_free(&path);
    return part;
}

Statement part_phrase(Statement memory, ArrayShape shape, int64_t offset, unsigned size) {
    return size > 1 && struct_size_in(&shape, size) ? member_phrase(memory, shape, offset)
                                                    : element_phrase(memory, offset, size);
}

Statement buffer_part_phrase(Buffer *buffer, int64_t offset, unsigned size) {
    return part_phrase(memory_phrase(buffer), shape_of_buffer(buffer, size), offset, size);
}

bool is_news(const Culprit *culprit, FindingKind kind, Severity severity) {
    return is_checked(culprit->run) && finding_is_new(kind, severity, culprit->place);
}

void relate_launch(SimFinding *finding, const Run *run) {
    has_launch = finding;
    finding_relate(finding, host_site_place(run->launch->operation->site),
                   SAY(launched_here, .kernel = run->info->name, .blocks = (Number)run->blocks,
                       .threads = run->threads));
}

void relate_memory(SimFinding *finding, Buffer *buffer) {
    if (buffer->id)
        finding_relate_buffer(finding, buffer);
    else
        finding_relate(finding, buffer->declared_at,
                       SAY(buffer_declared_here, .name = buffer->name));
}

void detail_bytes(SimFinding *finding, Buffer *buffer, int64_t offset, unsigned width) {
    if (buffer->id)
        FINDING_SET(finding, buffer, buffer->id);
    else if (buffer->name)
        FINDING_SET(finding, name, buffer->name);
    FINDING_SET(finding, offset, offset);
    FINDING_SET(finding, width, width);
}

void complete_kernel_finding(SimFinding *finding, const Culprit *culprit) {
    if (has_launch != finding) relate_launch(finding, culprit->run);
    has_launch = NULL;
    FINDING_SET(finding, operation, culprit->run->launch->operation->id);
    FINDING_SET(finding, kernel, culprit->run->info->name);
    FINDING_SET(finding, block, (Number)culprit->block);
    FINDING_SET(finding, thread, culprit->thread);
}

void send_kernel_finding(SimFinding *finding, const Culprit *culprit) {
    complete_kernel_finding(finding, culprit);
    finding_send(finding);
}
