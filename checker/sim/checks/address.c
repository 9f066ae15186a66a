#include "sim/checks/address.h"

#include "protocol/statements/addresses.def"
#include "protocol/statements/names.def"
#include "sim/checks/describe.h"
#include "sim/checks/index_cause.h"
#include "sim/decode/addresses.h"
#include "sim/memory/notes.h"

#include <string.h>

// A card maps whole pages, and keeps some shared memory before a block's and rounds it up after,
// so overruns this short go unpunished.
enum { GLOBAL_SLACK = 2 << 20, SHARED_RESERVE = 1024, SHARED_GRAIN = 128, NULL_PAGES = 1 << 26 };

typedef struct {
    const Access *access;
    unsigned lane;
    Culprit culprit;
    uint64_t address;
} Stray;

static Stray stray_of(const Access *access, unsigned lane, uint64_t address) {
    return (Stray){access, lane, culprit_at(access->warp, access->instruction, lane), address};
}

// An error whose statement begins with what the thread did.
#define STRAY_FINDING(stray, finding_kind, id, ...)                                                \
    KERNEL_FINDING(&(stray)->culprit, finding_kind, SEVERITY_ERROR, id,                            \
                   .access = touch_of((stray)->access->kind), .width = (stray)->access->size,      \
                   __VA_ARGS__)

// After its first bad access a thread works with made-up values, so the rest are not its fault.
static bool is_first_of_thread(const Access *access, unsigned lane) {
    Warp *warp = access->warp;
    bool is_first = !(warp->checks->strayed >> lane & 1);
    warp->checks->strayed |= 1U << lane;
    warp->run->checks->has_strayed = true;
    return is_first;
}

Buffer *intended_buffer(const Warp *warp, uint64_t address) {
    if (window_of(address) == PARAMETER_WINDOW) return &warp->run->parameters;
    // An unsigned index below zero lands a multiple of 2^32 further on.
    if (window_of(address) == SHARED_WINDOW) {
        uint32_t array = (uint32_t)address >> SHARED_SPAN_BITS;
        return array < warp->run->program->shared_arrays.count ? &warp->block->shared[array] : NULL;
    }
    return buffer_near(address);
}

// Whether the element is the one that the usual index would give this thread.
static bool follows_thread_index(const Stray *stray, uint64_t element) {
    const Culprit *culprit = &stray->culprit;
    return element == culprit->block * culprit->run->threads + culprit->thread;
}

// Whether a guard let this thread through and stopped the next.
static bool is_last_let_through(const Stray *stray) {
    const Warp *warp = stray->access->warp;
    uint32_t next = stray->culprit.thread % LANES + 1;
    return next < LANES && stray->culprit.thread + 1 < warp->run->threads &&
           !(warp->lanes >> next & 1);
}

// A kernel of Thrust's or CUB's, whose arguments and grid the learner did not choose.
static bool is_librarys(const Run *run) {
    return !run->info->place.file || !is_learner_file(run->info->place.file);
}

// Advises on a cause that lies in a size or a guard. False when the index itself is the suspect.
static bool advise_on_room(SimFinding *finding, const Stray *stray, Buffer *buffer, size_t offset,
                           size_t stride) {
    const Run *run = stray->culprit.run;
    unsigned size = stray->access->size;
    uint64_t threads = run->blocks * run->threads, elements = buffer->size / stride;
    uint64_t element = offset / stride;
    // With an element for each thread, a short buffer would first fail thread 0, in a second round.
    bool fits_launch = threads == elements && (stray->culprit.thread || stray->culprit.block);
    Statement advice = {0};
    if (buffer->address == SHARED_WINDOW + shared_address(0))
        advice = SAY(dynamic_shared_size_is_third_argument);
    else if (buffer->id && !fits_launch &&
             finding_advise_on_size(finding, buffer, offset + size, size))
        return true;
    else if (is_librarys(run))
        advice = SAY(range_outgrows_buffer);
    else if (element == elements && follows_thread_index(stray, element) &&
             is_last_let_through(stray))
        advice = SAY(guard_one_too_wide);
    else if (is_shared(buffer) && element == stray->culprit.thread)
        advice = SAY(block_outgrows_array, .threads = run->threads, .elements = (Number)elements);
    else if (threads > elements && follows_thread_index(stray, element))
        advice = SAY(grid_outgrows_buffer, .threads = (Number)threads, .elements = (Number)elements,
                     .surplus = (Number)(threads - elements));
    else
        return false;
    finding_advise(finding, advice);
    return true;
}

static void report_overrun(const Stray *stray, Buffer *buffer, int64_t offset) {
    if (!is_news(&stray->culprit, KIND_OUT_OF_BOUNDS, SEVERITY_ERROR)) return;
    unsigned size = stray->access->size;
    ArrayShape shape = shape_of_buffer(buffer, size);
    Number bytes = (Number)buffer->size, stride = (Number)struct_size_in(&shape, size);
    bool is_lone_struct = stride && !shape.stride;
    if (!stride || is_lone_struct) stride = size;
    Number elements = bytes / stride;
    bool in_elements = elements && bytes % stride == 0 && offset % size == 0 &&
                       element_size_of(stray->access) > 1 && !is_lone_struct;
    SimFinding *finding = finding_begin(
        KIND_OUT_OF_BOUNDS, SEVERITY_ERROR, stray->culprit.place,
        SAY(kernel_overran, .thread = culprit_phrase(&stray->culprit),
            .access = touch_of(stray->access->kind), .width = size,
            .element = part_phrase(memory_phrase(buffer), shape, offset, in_elements ? size : 1),
            .elements = in_elements ? elements : 0, .bytes = bytes));
    if (offset < 0 || !advise_on_room(finding, stray, buffer, (size_t)offset, (size_t)stride)) {
        relate_index_cause(finding, stray->access, stray->lane);
        finding_advise(finding, offset < 0 ? SAY(index_below_zero)
                                : elements && offset / stride == elements &&
                                        stray->access->instruction->purpose <= FOR_TILE
                                    ? SAY(index_one_past_end, .last = elements - 1)
                                    : SAY(work_out_the_index));
    }
    relate_memory(finding, buffer);
    detail_bytes(finding, buffer, offset, size);
    send_kernel_finding(finding, &stray->culprit);
}

static Statement byte_in(const Stray *stray, Buffer *buffer) {
    return element_phrase(memory_phrase(buffer), (int64_t)(stray->address - buffer->address), 1);
}

static void send_about_buffer(SimFinding *finding, const Stray *stray, Buffer *buffer,
                              Statement advice) {
    if (!finding) return;
    relate_memory(finding, buffer);
    finding_advise(finding, advice);
    detail_bytes(finding, buffer, (int64_t)(stray->address - buffer->address), stray->access->size);
    send_kernel_finding(finding, &stray->culprit);
}

// Whether the bytes hold a pointer at or a little below the address.
static bool find_pointer(const uint8_t *bytes, size_t size, uint64_t address, size_t *at) {
    uint64_t nearest = NULL_PAGES;
    for (size_t offset = 0; offset + 8 <= size; offset += 8) {
        uint64_t pointer = 0;
        memcpy(&pointer, bytes + offset, 8);
        if (address - pointer < nearest) nearest = address - pointer, *at = offset;
    }
    return nearest < NULL_PAGES;
}

// Says how the pointer reached the kernel: as an argument, or inside something that one leads to.
static void trace_host_pointer(SimFinding *finding, const Stray *stray) {
    const Run *run = stray->culprit.run;
    const KernelInfo *info = run->info;
    size_t at = 0;
    if (find_pointer(run->launch->parameters, info->parameter_bytes, stray->address, &at)) {
        if (is_librarys(run)) {
            finding_advise(finding, SAY(kernels_reach_only_cuda_memory));
            return;
        }
        uint32_t i = 0;
        while (i + 1 < info->parameter_count && info->parameter_offsets[i + 1] <= at) i++;
        finding_advise(finding,
                       SAY(host_pointer_in_argument, .is_inside = info->parameter_sizes[i] > 8,
                           .number = i + 1, .name = info->parameter_names[i]));
        return;
    }
    for (uint32_t id = buffer_count(); id; id--) {
        Buffer *holder = buffer_by_id(id);
        size_t searched = holder->size < GLOBAL_SLACK ? holder->size : GLOBAL_SLACK;
        if (holder->freed || !find_pointer(holder->bytes, searched, stray->address, &at)) continue;
        Statement name = memory_phrase(holder);
        finding_relate(finding, host_site_place(holder->last_filled_at),
                       SAY(host_pointer_copied_here, .buffer = name));
        finding_relate_stored_pointer(finding, holder, stray->address);
        finding_advise(finding, SAY(host_pointer_in_buffer, .offset = (Number)at, .buffer = name));
        FINDING_SET(finding, holder, holder->id);
        return;
    }
    finding_advise(finding, SAY(kernels_reach_only_cuda_memory));
}

static void report_outside_buffers(const Stray *stray) {
    HostObject object = host_object_at(stray->address);
    SimFinding *finding = NULL;
    if (object.is_host) {
        finding = STRAY_FINDING(stray, KIND_HOST_POINTER_IN_KERNEL, kernel_reached_host_memory,
                                .object = object.phrase);
        if (!finding) return;
        relate_launch(finding, stray->culprit.run);
        trace_host_pointer(finding, stray);
        finding_relate(finding, object.made_at, SAY(unreachable_memory_made_here));
    } else {
        bool is_null = stray->address < NULL_PAGES;
        finding = STRAY_FINDING(stray, KIND_OUT_OF_BOUNDS, kernel_used_wild_address,
                                .address = stray->address, .is_null = is_null);
        if (!finding) return;
        finding_relate_lost_allocation(finding);
        if (!is_null) relate_index_cause(finding, stray->access, stray->lane);
        finding_advise(finding, is_null ? SAY(was_pointer_given_memory)
                                        : SAY(pointer_unset_or_index_far_off));
    }
    send_kernel_finding(finding, &stray->culprit);
}

static bool is_within_slack(const Run *run, const Buffer *buffer, int64_t offset) {
    if (!is_shared(buffer))
        return offset > -GLOBAL_SLACK && offset < (int64_t)buffer->size + GLOBAL_SLACK;
    uint32_t array = (uint32_t)buffer->address >> SHARED_SPAN_BITS;
    int64_t at = run->program->shared_arrays.items[array].offset + offset;
    int64_t total = run->program->static_shared_bytes + run->launch->dynamic_shared_bytes;
    return at >= -SHARED_RESERVE && at < (total + SHARED_GRAIN - 1) / SHARED_GRAIN * SHARED_GRAIN;
}

// The buffer that an unsigned 32-bit index, wrapped below zero, was meant for.
static Buffer *unwrap(const Access *access, uint64_t *address) {
    uint64_t unwrapped = *address - ((uint64_t)access->size << 32);
    Buffer *buffer = intended_buffer(access->warp, unwrapped);
    if (!buffer || buffer->address - unwrapped > GLOBAL_SLACK || buffer->address == unwrapped)
        return NULL;
    *address = unwrapped;
    return buffer;
}

static void report_bad_address(const Access *access, unsigned lane, uint64_t address) {
    Run *run = access->warp->run;
    bool is_first = is_first_of_thread(access, lane) && is_checked(run);
    Buffer *wrapped = unwrap(access, &address);
    Buffer *buffer = wrapped ? wrapped : intended_buffer(access->warp, address);
    int64_t offset = buffer ? (int64_t)(address - buffer->address) : 0;
    bool is_inside = buffer && offset >= 0 && (size_t)offset + access->size <= buffer->size;
    if (!buffer || buffer->freed || is_inside || wrapped || !is_within_slack(run, buffer, offset))
        run_fault(run, is_inside && !buffer->freed && address % access->size
                           ? ERROR_MISALIGNED_ADDRESS
                           : ERROR_ILLEGAL_ADDRESS);
    if (!is_first) return;

    Stray stray = stray_of(access, lane, address);
    if (!buffer)
        report_outside_buffers(&stray);
    else if (buffer->freed)
        send_about_buffer(STRAY_FINDING(&stray, KIND_LIFETIME, kernel_used_freed_memory,
                                        .element = byte_in(&stray, buffer)),
                          &stray, buffer, SAY(free_after_last_use));
    else if (!is_inside)
        report_overrun(&stray, buffer, offset);
    else if (address % access->size)
        send_about_buffer(STRAY_FINDING(&stray, KIND_MISALIGNED, kernel_access_misaligned,
                                        .element = byte_in(&stray, buffer)),
                          &stray, buffer, SAY(values_start_at_multiples));
    else
        send_about_buffer(STRAY_FINDING(&stray, KIND_API_MISUSE, kernel_wrote_constant,
                                        .element = byte_in(&stray, buffer)),
                          &stray, buffer, SAY(only_host_changes_constants));
}

static void report_bad_local_address(const Access *access, unsigned lane, uint64_t address) {
    Run *run = access->warp->run;
    if (!is_first_of_thread(access, lane)) return;
    // Undo an unsigned index's wrap below zero, which lands in the frame's bits.
    uint64_t unwrapped = address - ((uint64_t)access->size << 32);
    if (local_frame_of(address) > access->warp->stacks[lane].top &&
        local_frame_of(unwrapped) <= access->warp->stacks[lane].top)
        address = unwrapped;
    Stray stray = stray_of(access, lane, address);
    uint32_t number = local_variable_of(address);
    const LocalVariable *variable =
        &run->program->local_variables
             .items[number < run->program->local_variables.count ? number : 0];
    int64_t offset = local_offset_of(address) - variable->offset;
    bool is_inside = !variable->name || (offset >= 0 && offset + access->size <= variable->size);
    Statement name = SAY(own_local, .name = variable->name);

    SimFinding *finding = NULL;
    if (access->kind == ACCESS_ATOMIC) {
        run_fault(run, ERROR_INVALID_ADDRESS_SPACE);
        finding = KERNEL_FINDING(&stray.culprit, KIND_API_MISUSE, SEVERITY_ERROR, atomic_on_local,
                                 .local = name);
    } else if (address % access->size) {
        run_fault(run, ERROR_MISALIGNED_ADDRESS);
        finding = STRAY_FINDING(&stray, KIND_MISALIGNED, kernel_access_misaligned,
                                .element = element_phrase(name, offset, 1));
    } else if (is_inside && variable->name) {
        finding = STRAY_FINDING(&stray, KIND_LIFETIME, kernel_used_returned_local, .local = name);
    } else if (variable->name) {
        finding = STRAY_FINDING(
            &stray, KIND_OUT_OF_BOUNDS, kernel_overran,
            .element = part_phrase(
                name, shape_of_variable(variable->name, variable->place.line, access->size), offset,
                access->size),
            .bytes = variable->size);
        if (finding) relate_index_cause(finding, access, lane);
    } else {
        finding = STRAY_FINDING(&stray, KIND_OUT_OF_BOUNDS, kernel_left_its_locals);
    }
    if (!finding) return;
    finding_relate(finding, variable->place, SAY(buffer_declared_here, .name = variable->name));
    send_kernel_finding(finding, &stray.culprit);
}

static void explain_refusal(const Access *access, unsigned lane, uint64_t address) {
    if (window_of(address) == LOCAL_WINDOW)
        report_bad_local_address(access, lane, address);
    else
        report_bad_address(access, lane, address);
}

static void forget_strays(Block *block) {
    for (uint32_t i = 0; i < block->run->warps; i++) block->warps[i].checks->strayed = 0;
}

const Observer address_observer = {.block_started = forget_strays, .refusing = explain_refusal};
