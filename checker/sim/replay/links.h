// A chain while it is being put together: a tally for each line, and the memory still to explain.
#pragma once

#include "sim/replay/naming.h"

// Bytes whose value a later link used.
typedef struct {
    size_t position;
    uint64_t before_turn; // for one that another block of the same launch wrote
    int32_t user;         // a tally, or NO_TALLY
    uint8_t size, role;
    bool is_real;
    bool is_suspect; // the NaN or the infinity that is being followed
} Need;

typedef ARRAY(Need) Needs;
enum { NO_TALLY = -1 };

typedef struct {
    size_t offset;
    Scalar scalar;
} Cell;

typedef struct {
    const void *key;
    ArrayShape shape;
    ARRAY(Cell) cells;
} Gathering;

typedef ARRAY(Gathering) Gatherings;

typedef struct {
    Link link;
    const void *owner; // the kernel, for a line of one
    uint32_t order;    // from 1, as the walk back meets them; 0 until it does
    Gatherings read, wrote;
} Tally;

typedef struct {
    ARRAY(Tally) tallies;
    uint32_t met;
    Needs needs;
    Births births;
    bool is_cut;
    Turns *blocks; // by step: those that had a part
} Trace;

// The roles in order, from 0.
static inline LinkRole role_named(unsigned role) {
    return (LinkRole)(FOR_VALUE + role);
}

// Finds it or adds it. Pointers to the others no longer hold.
int32_t trace_tally(Trace *trace, LinkKind kind, const void *owner, Place place);
// True when this is the best role that it has had, and what was known of it has been dropped.
bool tally_take_role(Trace *trace, int32_t tally, unsigned role);
void tally_link(Trace *trace, int32_t user, int32_t source);
// NULL until that key has one.
Gathering *gathering_for(const Gatherings *gatherings, const void *key);
Gathering *gathering_add(Gatherings *gatherings, const void *key, ArrayShape shape);
void gather_cell(Gathering *gathering, size_t offset, Scalar scalar);
void gather_from_buffer(Gatherings *gatherings, Buffer *buffer, size_t offset, Scalar scalar);
void needs_tidy(Needs *needs);
Links trace_links(Trace *trace);

// slice.c: follows the acts that are marked as needed back to the memory that they came from. That
// goes to the trace's needs, or to `elsewhere` when another block of the launch wrote it.
void slice_mark(Trace *trace, Recording *recording, Ref ref, const Need *need);
void slice_follow(Trace *trace, Recording *recording, Needs *elsewhere);

// birth.c: follows a value that is not finite. True, with `need`, when it came from memory.
bool birth_find(Trace *trace, const Recording *recording, Ref ref, Need *need);
bool is_not_finite(Scalar scalar);
