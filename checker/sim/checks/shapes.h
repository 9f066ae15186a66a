// What the debug information says that an array holds.
#pragma once

#include "protocol/symbols.h"
#include "sim/machine/machine.h"

typedef struct {
    const char *name;
    size_t stride;  // from one element to the next; 0 for a lone variable
    size_t columns; // or 0
    uint32_t type;  // of an element, in the debug information; or 0
    PtxType half;   // PTX_F16 or PTX_BF16 if the elements are such, or else 0
    bool is_input, is_unsigned, is_real;
} ArrayShape;

const DebugSymbols *kernel_symbols(void);
const DebugType *bare_type(uint32_t type);
// PTX_F16 or PTX_BF16 if the type is such, or else 0.
PtxType half_of(uint32_t type);

// `size` is that of the numbers that were seen in it.
ArrayShape shape_of_buffer(Buffer *buffer, size_t size);
ArrayShape shape_of_variable(const char *name, int line, size_t size);
// Appends ".x" or ".v[2]", and returns the type that it leads to.
uint32_t append_member_path(Text *path, uint32_t type, size_t offset);
// The size of an element, if that is a struct of more than `size` bytes; or else 0.
size_t struct_size_in(const ArrayShape *shape, size_t size);
