// What the runtime knows about a buffer beyond its bytes: its name, its type and its history.
#pragma once

#include "sim/memory/buffer.h"
#include "sim/memory/host_memory.h"
#include "sim/source/element_type.h"
#include "sim/source/host_variables.h"
#include "sim/source/source.h"
#include "support/text.h"

// Why some of its bytes have no value, when there is more to say than that nothing wrote them.
typedef enum {
    SPOILT_BY_NOTHING,
    SPOILT_AS_INPUT,     // of a complex-to-real transform
    SPOILT_AS_WORK_AREA, // of any transform
    SPOILT_BY_UPLOAD,    // of bytes that the host had not set
    SPOILT_BY_REPLACING, // a pointer to memory that had been filled; `site` is where it was
} SpoilageKind;

typedef struct {
    SpoilageKind kind;
    const char *call;
    HostSite site;
    size_t from, to;
} Spoilage;

struct BufferNotes {
    const char *allocator; // the call that made it; NULL for variables and the device heap
    uintptr_t holder;      // where that call stored the address,
    char *holder_name;     // if the learner has a name for that
    HostType type;         // from debug information; `element` is NULL until it is known
    const ElementType *guessed_type;
    Spoilage spoilage;
    bool holder_is_parameter, is_a_librarys, release_was_tried;
    size_t name_sought_at; // one more than the count of sites, when it last was
    bool was_freed_by_copy, was_freed_by_reset;
    bool is_array;             // a CUDA array, so the program does not know its address
    bool is_a_graphs;          // each launch of a graph allocates it anew
    uint64_t surveyed_at;      // the count of waits when it was last searched for junk
    size_t open_from, open_to; // the host reaches these bytes unwatched
};

BufferNotes *notes_of(Buffer *buffer);
// Remembers the call that made it, and where that call put the address.
void notes_record_allocation(Buffer *buffer, const char *call, HostSite site, const void *holder);
// The learner's name for the variable at this address, in which a call is to put a handle.
Snippet host_holder_name(const void *holder);
// Call it in the thread that frees the buffer, as it does.
void notes_record_release(Buffer *buffer);
void notes_record_failed_allocation(const char *call, HostSite site, size_t size);
// Whether a null or wild pointer has already been explained by a lost allocation.
bool lost_allocation_was_related(void);
void notes_record_lost_allocation(void);

// The learner's name for it, such as "d_a" or "packet.body"; NULL when there is none.
const char *buffer_name(Buffer *buffer);
// For a sentence's slot: "`d_a`", or "a buffer" when it has no name.
Statement buffer_phrase(Buffer *buffer);
// Relates the line that made it. For a freed one, first the line that freed it.
void finding_relate_buffer(SimFinding *finding, Buffer *buffer);
// Says which bytes it is about, and relates the buffer's allocation.
void finding_name_buffer(SimFinding *finding, Buffer *buffer, uint64_t address);
// Advises on a usual cause that the allocation's own line shows (a size in elements, sizeof of a
// pointer), given that `needed` bytes were wanted. False when it sees none.
bool finding_advise_on_size(SimFinding *finding, Buffer *buffer, size_t needed,
                            size_t element_size);
// These relate the lines that worked out a size: one written at `place`, or in the <<<...>>> there,
// or in the buffer's allocation.
void finding_relate_size(SimFinding *finding, Place place, const char *expression);
void finding_relate_launch_size(SimFinding *finding, Place place, size_t argument);
void finding_relate_buffer_size(SimFinding *finding, Buffer *buffer);
// Relates the line that put a host pointer into what was last copied to the buffer.
void finding_relate_stored_pointer(SimFinding *finding, const Buffer *holder, uintptr_t pointer);
// Relates what may explain a null or wild pointer: a failed allocation, or one whose result went
// into a helper's own copy of the pointer.
void finding_relate_lost_allocation(SimFinding *finding);

// Relates the variable, if the host's current line reads one that has not been set.
void finding_relate_unset_variable(SimFinding *finding);
void notes_copy_spoilage(Buffer *to, size_t to_offset, Buffer *from, size_t from_offset,
                         size_t size);
// Relates and advises on the buffer's spoilage, if the byte at `offset` lies in it. SIZE_MAX is for
// any byte. False when there is nothing to say.
bool finding_explain_unset(SimFinding *finding, Buffer *buffer, size_t offset);

// The first type to be learnt stays.
void buffer_learn_type(Buffer *buffer, HostType type);
// What debug information says of its elements. Only this may decide a finding.
const ElementType *buffer_known_type(Buffer *buffer);
// The name of that type, or NULL.
const char *buffer_element_name(Buffer *buffer);
// The known type, or else a guess from the source, for showing values and wording advice.
const ElementType *buffer_element_type(Buffer *buffer);
MemoryKind buffer_memory_kind(const Buffer *buffer);
// Whether the host may use its address too.
bool buffer_is_shared(const Buffer *buffer);
// Whether an error has already said that it is too small or was overrun.
bool buffer_was_blamed_for_size(Buffer *buffer);

// As it is written in the call that made the buffer.
Snippet allocation_argument(Buffer *buffer, size_t index);
// Whether a size, as written at a place, has no sign of having been turned into bytes.
bool size_looks_like_a_count(Place place, const char *expression);
// The pointer variable whose own size the expression takes, if it does.
Snippet size_measures_pointer(Place place, const char *expression);
