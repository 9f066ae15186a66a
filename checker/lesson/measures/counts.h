// Rules on what the simulator counted in the measured case.
#pragma once

#include "lesson/review.h"

enum { WARP_LANES = 32, FLOATS_PER_SECTOR = 8, COUNT_FIELDS = 3 };

// A sum of counters over every launch. Name each with COUNTER(), from lesson/events.h.
typedef struct {
    const char *label;
    const char *fields[COUNT_FIELDS];
} Count;

// An atomic counts as a sector stored, so that it is no way round a limit.
extern const Count sectors_loaded, sectors_stored, sectors_moved;
extern const Count load_requests, bank_conflicts, warp_instructions;
extern const Count lane_instruction_count;
// As the program has them, so that no limit grows stricter where ptxas merges several.
extern const Count shared_load_count, shared_store_count;
// Floating-point operations. A multiply-add is two.
extern const Count plain_arithmetic, tensor_arithmetic;

double count_total(const Run *run, const Count *count);

// Shows the program's count beside the solution's. Past the limit it fails the goal at the line
// that adds most, says what is wrong there, and returns that finding for its advice. Otherwise
// NULL.
Finding *count_at_most(Review *review, const Count *count, double limit);

// Moves a finding to the line that adds most to the count.
void count_blame(Finding *finding, const Run *run, const Count *count);
// Moves it to the branch that leaves most lanes idle, and has it say so.
void blame_parting(Finding *finding, const Run *run);

// Counts say nothing of a card left idle, so this fails work that is done by one block, by fewer
// threads than that, or in a long string of small launches.
void require_spread(Review *review, double least_threads);
// The same, for a method that needs many launches: only the busiest is judged.
void require_wide_launch(Review *review, double least_threads);
