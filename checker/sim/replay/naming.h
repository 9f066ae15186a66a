// Bytes of memory, in the learner's names and types.
#pragma once

#include "protocol/events/why.def"
#include "sim/checks/shapes.h"
#include "sim/replay/acts.h"

// A number as memory holds it.
typedef struct {
    uint64_t bits;
    uint8_t size;
    bool is_real;
} Scalar;

IntegerOrReal scalar_value(Scalar scalar, bool is_unsigned);
// The lists and names in a Reading are never freed.
Reading reading_in(const ArrayShape *shape, size_t offset, Scalar scalar);
// Where a member such as "x" lies in an element, and what it holds. False if there is none.
bool shape_find_member(const ArrayShape *shape, const char *member, size_t *offset, Scalar *scalar);

// For an act that sets a variable. 0 when it is not known.
int line_declaring(const Act *act);
int line_declaring_name(const char *name, int used_at);
Scalar scalar_of_act(const Recording *recording, Ref ref);
// With the name of its variable or its element, if it has one.
Reading reading_of_act(const Recording *recording, Ref ref);
// The variables and elements that went into an act, but for pointers.
Readings variables_behind(const Recording *recording, Ref ref);
KernelThread thread_of_act(const Recording *recording, Ref ref);
KernelThread thread_in_launch(const Step *step, uint64_t block, uint32_t thread);
