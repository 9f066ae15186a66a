#include "lesson/checker.h"
#include "lesson/events.h"
#include "lesson/measures/counts.h"
#include "lesson/measures/timing.h"
#include "lessons/references/product.h"

#include <math.h>

static const Count store_conflicts = {"bank conflicts in stores",
                                      {COUNTER(shared_store_conflicts)}};
static const Count load_conflicts = {"bank conflicts in loads", {COUNTER(shared_load_conflicts)}};

// Two passes for each request are allowed, as when a float4 of a is stored down a padded column.
static void avoids_conflicts(Review *review) {
    Finding *finding = count_at_most(review, &store_conflicts,
                                     1.25 * count_total(review->run, &shared_store_count));
    if (finding)
        finding_set_advice(finding,
                           "Word w of shared memory lies in bank w %% 32. How many banks does one "
                           "column of this tile use? A row that is read by float4 must still start "
                           "on a multiple of 16 bytes.");
    finding =
        count_at_most(review, &load_conflicts, 1.25 * count_total(review->run, &shared_load_count));
    if (finding)
        finding_set_advice(finding, "The different values that a warp reads at once should lie "
                                    "side by side. Which rows and columns do its lanes own?");
}

static double idle_percentage(const Run *run) {
    double batches = 0, idle = 0;
    EACH_RECORD (CountersEvent, launch, run_events(run)) {
        batches += (double)launch->copy_batches;
        idle += (double)launch->idle_batches;
    }
    return round(100 * idle / fmax(batches, 1));
}

// Nothing can overlap with a block's first batch, which is half of them all with steps of 64. A
// kernel that prefetches into registers has no batches, and passes.
static void copies_overlap(Review *review) {
    Finding *finding = review_at_most(review, "per cent of copies waited for with nothing done",
                                      idle_percentage, 50);
    if (!finding) return;
    EACH_RECORD (CountersEvent, launch, run_events(review->run))
        if (launch->idle_wait_at.line)
            finding_place(finding, launch->idle_wait_at.file, launch->idle_wait_at.line);
    finding_set_advice(finding, "A warp does no arithmetic between starting these copies and "
                                "waiting for them, so the second buffer gains nothing. When is "
                                "their tile first needed?");
}

static void reuses_values(Review *review) {
    product_uses_tiles(review);
    product_uses_patches(review);
}

static const Lesson lesson = {
    .name = "34-double-buffering",
    .title = "warp tiles and double buffering",
    .file = "pipeline.cu",
    // The rows of a, its columns, and the columns of b. A buffer is first reused in a third step.
    .sizes = {{3, 4, 5}, {1, 1, 1}, {33, 97, 31}, {1, 16, 257}, {131, 37, 129}},
    .measured_size = {256, 128, 256},
    .timed_size = {4096, 4096, 4096},
    .make_case = make_product_case,
    .inputs_go_to_device = true,
    .measures_registers = true,
    .instructions = 5000000,
    .goals =
        {
            {.id = "inside",
             .title = "every access is aligned, and stays inside its array",
             .kinds = KIND(OUT_OF_BOUNDS) | KIND(MISALIGNED)},
            {.id = "arrived",
             .title = "a tile has arrived before it is used, and is used before it is refilled",
             .kinds = KIND(MISSING_SYNC) | KIND(RACE) | KIND(BARRIER) | KIND(UNINITIALISED)},
            {.id = "right", .title = "the product is right", .kinds = KIND(WRONG_OUTPUT)},
            {.id = "overlap",
             .title = "a warp computes while its copies travel",
             .measure = copies_overlap},
            {.id = "banks",
             .title = "shared memory has few bank conflicts",
             .measure = avoids_conflicts},
            {.id = "reuse",
             .title = "each value that is loaded is used many times",
             .measure = reuses_values},
            FREES_ITS_MEMORY,
        },
    .blank = {.task = "Compute c = a * b, for matrices that the host has padded to whole tiles. A "
                      "block of THREADS threads makes SIDE by SIDE of c, with its sums in "
                      "registers. Copy the next tiles while you multiply the present ones, with "
                      "few bank conflicts. Change Tiles if you need to.",
              .empties = "start_copies add_products multiply"},
    .timed = show_times,
};
ENROL(lesson)
