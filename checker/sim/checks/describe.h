// The words that all findings about a kernel share.
#pragma once

#include "sim/checks/shapes.h"
#include "sim/machine/access.h"

// A thread, and the line that it was on.
typedef struct {
    const Run *run;
    uint64_t block;
    uint32_t thread;
    Place place;
} Culprit;

Culprit culprit_at(const Warp *warp, const Instruction *instruction, unsigned lane);

// "thread 5", "thread (5, 1) of block (2, 0)": only as many numbers as the launch needs.
Statement thread_phrase(const Run *run, uint64_t block, uint32_t thread);
Statement thread_phrase_in_block(const Run *run, uint32_t thread);
Statement culprit_phrase(const Culprit *culprit);
// "`d_a`", "the shared array `tile`".
Statement memory_phrase(Buffer *buffer);
// "element 3 of `d_a`", or "byte 12 of `d_a`" where elements would mislead.
Statement element_phrase(Statement memory, int64_t offset, unsigned size);
// "`.y` of element 3 of `d_a`". The shape must be of structs.
Statement member_phrase(Statement memory, ArrayShape shape, int64_t offset);
// Whichever of those two fits an access of that size.
Statement part_phrase(Statement memory, ArrayShape shape, int64_t offset, unsigned size);
Statement buffer_part_phrase(Buffer *buffer, int64_t offset, unsigned size);

// What to count elements in. A copy or a row of a matrix has no type, so it goes by bytes.
static inline unsigned element_size_of(const Access *access) {
    Purpose purpose = access->instruction->purpose;
    return purpose <= FOR_TILE || purpose == FOR_SURFACE ? access->size : 1;
}

static inline TouchKind touch_of(AccessKind kind) {
    return kind == ACCESS_READ ? TOUCH_READ : kind == ACCESS_WRITE ? TOUCH_WRITE : TOUCH_ATOMIC;
}

// KERNEL_FINDING(culprit, kind, severity, id, .fact = ...) starts a finding at the culprit's line,
// and fills in the statement's `thread`. NULL, with the facts never worked out, when this kind has
// been reported at this line, or when the run only counts.
#define KERNEL_FINDING(culprit, kind, severity, id, ...)                                           \
    (is_news(culprit, kind, severity)                                                              \
         ? finding_begin(kind, severity, (culprit)->place,                                         \
                         SAY(id, .thread = culprit_phrase(culprit), __VA_ARGS__))                  \
         : NULL)
bool is_news(const Culprit *culprit, FindingKind kind, Severity severity);
void relate_launch(SimFinding *finding, const Run *run);
void relate_memory(SimFinding *finding, Buffer *buffer);
void detail_bytes(SimFinding *finding, Buffer *buffer, int64_t offset, unsigned width);
// Names the thread, and adds the launch unless it has been related already.
void complete_kernel_finding(SimFinding *finding, const Culprit *culprit);
// The same, and sends it.
void send_kernel_finding(SimFinding *finding, const Culprit *culprit);
