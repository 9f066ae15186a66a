// What one cp.async by a warp costs. NVIDIA documents little of it, so the rules are those that fit
// Nsight Compute's counts on an H200.
#pragma once

#include "sim/checks/requests.h"

typedef struct {
    Access read, write;
    Request load, store;       // the load has no lanes if the copy only fills with zeros
    unsigned source_conflicts; // those that no layout of shared memory would avoid
} CopyCost;

// `mark` is a MARK_COPY. False if the copy is out of bounds.
bool copy_measure(CopyCost *cost, Warp *warp, const Instruction *mark);
