#include "sim/memory/notes.h"

#include "protocol/statements/host.def"
#include "protocol/statements/names.def"
#include "sim/memory/host_memory.h"
#include "sim/source/host_site.h"
#include "support/alloc.h"
#include "support/string_list.h"

#include <string.h>

BufferNotes *notes_of(Buffer *buffer) {
    if (!buffer->notes) buffer->notes = alloc_zeroed(1, sizeof *buffer->notes);
    return buffer->notes;
}

static HostVariable variable_at(uintptr_t address) {
    HostRegion region = host_region_at(address);
    return host_variable_at(region.start, address - region.start, region.variable.text);
}

Snippet host_holder_name(const void *holder) {
    HostVariable variable = variable_at((uintptr_t)holder);
    return variable.is_learners ? variable.path : (Snippet){0};
}

// The variable may be gone by the time that a finding needs its name.
void notes_record_allocation(Buffer *buffer, const char *call, HostSite site, const void *holder) {
    BufferNotes *notes = notes_of(buffer);
    buffer->allocated_at = site;
    notes->allocator = call;
    notes->holder = (uintptr_t)holder;
    if (!holder) return;
    HostVariable variable = variable_at((uintptr_t)holder);
    notes->is_a_librarys = *variable.path.text && !variable.is_learners;
    if (notes->is_a_librarys) {
        // A container's memory goes by the container's name.
        HostRegion container = host_region_at(host_library_object());
        if (*container.variable.text) notes->holder_name = alloc_string(container.variable.text);
        return;
    }
    if (*variable.path.text) notes->holder_name = alloc_string(variable.path.text);
    notes->holder_is_parameter = variable.is_parameter;
    buffer_learn_type(buffer,
                      variable.type.is_pointer ? variable.type : host_type_of_overload(site));
}

// The original still holds the address, and yet it is another object's destructor that frees it.
void notes_record_release(Buffer *buffer) {
    uintptr_t holder = notes_of(buffer)->holder, bad_byte = 0;
    size_t size = 0;
    uintptr_t object = host_object_being_destroyed(&size);
    if (!object || holder - object < size ||
        !host_is_mapped((void *)holder, sizeof holder, false) ||
        host_check_bounds(holder, sizeof holder, &bad_byte) != HOST_SOUND)
        return;
    const char *name = buffer->notes->holder_name;
    bool is_a_member = !name || strchr(name, '.');
    buffer->notes->was_freed_by_copy =
        is_a_member && memcmp((void *)holder, &buffer->address, sizeof holder) == 0;
}

Snippet allocation_argument(Buffer *buffer, size_t index) {
    const char *allocator = notes_of(buffer)->allocator;
    if (!allocator) return (Snippet){0};
    return source_argument_about(host_site_place(buffer->allocated_at), allocator,
                                 buffer->notes->holder_name, index);
}

// The name inside the function that made the call.
static Snippet local_name(Buffer *buffer) {
    const char *holder = notes_of(buffer)->holder_name;
    if (holder) return snippet_of(holder, strlen(holder));
    Snippet written = source_without_casts(allocation_argument(buffer, 0).text);
    if (buffer->kind == BUFFER_REGISTERED) return written;
    return *written.text == '&' ? source_without_casts(written.text + 1) : (Snippet){0};
}

const char *buffer_name(Buffer *buffer) {
    // A later call on the same line can settle which name is whose.
    if (buffer->name || notes_of(buffer)->name_sought_at > host_site_count()) return buffer->name;
    buffer->notes->name_sought_at = host_site_count() + 1;
    Snippet name = local_name(buffer);
    // A helper that returns the pointer has one name for all its buffers; its caller knows better.
    for (size_t depth = 0; source_returns(host_site_caller(buffer->allocated_at, depth), name.text);
         depth++) {
        name = host_site_assigned_name(buffer->allocated_at, depth + 1);
    }
    if (*name.text) buffer->name = alloc_string(name.text);
    return buffer->name;
}

Statement buffer_phrase(Buffer *buffer) {
    return SAY(buffer, .id = buffer->id, .name = buffer_name(buffer));
}

void finding_relate_buffer(SimFinding *finding, Buffer *buffer) {
    if (!finding) return;
    const char *name = buffer_name(buffer);
    if (buffer->freed) {
        Place place =
            buffer->freed_at ? host_site_place(buffer->freed_at) : buffer->freed_in_kernel_at;
        finding_relate(finding, place, SAY(buffer_freed_here, .name = name));
    }
    if (buffer->freed && buffer->notes && buffer->notes->was_freed_by_copy) {
        finding_relate(finding, host_site_caller(buffer->freed_at, 1), SAY(copy_destroyed_here));
        finding_advise(finding, SAY(copies_share_pointer));
    }
    if (buffer->notes && buffer->notes->was_freed_by_reset)
        finding_advise(finding, SAY(reset_frees_everything));
    if (!buffer->allocated_at) {
        finding_relate(finding, buffer->declared_at,
                       buffer->kind == BUFFER_DEVICE_HEAP
                           ? SAY(buffer_allocated_by_kernel, .name = name)
                           : SAY(buffer_declared_here, .name = name));
        return;
    }
    Number size = (Number)buffer->size;
    finding_relate(finding, host_site_place(buffer->allocated_at),
                   buffer->kind == BUFFER_REGISTERED
                       ? SAY(buffer_registered_here, .name = name, .size = size)
                       : SAY(buffer_allocated_here, .name = name, .size = size));
    // A helper's line is the same for every buffer, so its caller's is needed too.
    if (!name || !find_word(source_line(host_site_place(buffer->allocated_at)), name))
        finding_relate(finding, host_site_caller(buffer->allocated_at, 1), SAY(for_this_call));
}

void finding_name_buffer(SimFinding *finding, Buffer *buffer, uint64_t address) {
    finding_relate_buffer(finding, buffer);
    FINDING_SET(finding, buffer, buffer->id);
    FINDING_SET(finding, offset, (Number)(address - buffer->address));
}

void buffer_learn_type(Buffer *buffer, HostType type) {
    if (!notes_of(buffer)->type.element && type.element_size) buffer->notes->type = type;
}

const ElementType *buffer_known_type(Buffer *buffer) {
    const ElementType *element = notes_of(buffer)->type.element;
    return element ? element : element_type_with(FORM_UNKNOWN, 0);
}

const char *buffer_element_name(Buffer *buffer) {
    return notes_of(buffer)->type.element_name;
}

MemoryKind buffer_memory_kind(const Buffer *buffer) {
    static const MemoryKind kinds[] = {
        [BUFFER_DEVICE] = MEMORY_DEVICE,          [BUFFER_PINNED] = MEMORY_PINNED,
        [BUFFER_REGISTERED] = MEMORY_REGISTERED,  [BUFFER_MANAGED] = MEMORY_MANAGED,
        [BUFFER_VARIABLE] = MEMORY_VARIABLE,      [BUFFER_CONSTANT] = MEMORY_CONSTANT,
        [BUFFER_DEVICE_HEAP] = MEMORY_DEVICE_HEAP};
    return kinds[buffer->kind];
}

bool buffer_is_shared(const Buffer *buffer) {
    return buffer->kind == BUFFER_PINNED || buffer->kind == BUFFER_REGISTERED ||
           buffer->kind == BUFFER_MANAGED;
}

bool buffer_was_blamed_for_size(Buffer *buffer) {
    return buffer_was_blamed(buffer->id, KIND_OUT_OF_BOUNDS) ||
           buffer_was_blamed(buffer->id, KIND_BAD_COPY);
}
