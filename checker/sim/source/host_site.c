#include "sim/source/host_site.h"

#include "sim/source/debug_info.h"
#include "sim/source/source.h"
#include "support/alloc.h"

#include <stdlib.h>
#include <string.h>
#include <unwind.h>

enum { MAX_STEPS = 128, BUCKET_COUNT = 1024 };

typedef struct {
    uintptr_t frames[MAX_HOST_FRAMES]; // in the program alone
    size_t count, steps;
    HostSite next_in_bucket;
    Place place;
} Stack;

static ARRAY(Stack) stacks;
static HostSite buckets[BUCKET_COUNT];

static void add_frame(Stack *stack, uintptr_t address) {
    if (stack->count < MAX_HOST_FRAMES && is_program_code(address))
        stack->frames[stack->count++] = address;
}

static HostSite intern(Stack *stack) {
    if (!stack->count) return 0;
    uintptr_t hash = 0;
    for (size_t i = 0; i < stack->count; i++) hash = hash * 31 + stack->frames[i];
    HostSite *bucket = &buckets[hash % BUCKET_COUNT];
    for (HostSite site = *bucket; site; site = stacks.items[site - 1].next_in_bucket)
        if (!memcmp(stacks.items[site - 1].frames, stack->frames, sizeof stack->frames))
            return site;
    stack->next_in_bucket = *bucket;
    ARRAY_PUSH(stacks, *stack);
    return *bucket = (HostSite)stacks.count;
}

static _Unwind_Reason_Code visit_frame(struct _Unwind_Context *context, void *data) {
    Stack *stack = data;
    int was_interrupted = 0;
    uintptr_t address = _Unwind_GetIPInfo(context, &was_interrupted);
    // A return address may already belong to the next line.
    add_frame(stack, was_interrupted ? address : address - 1);
    bool is_done = !address || stack->count == MAX_HOST_FRAMES || ++stack->steps == MAX_STEPS;
    return is_done ? _URC_END_OF_STACK : _URC_NO_REASON;
}

HostSite host_site_here(void) {
    Stack stack = {0};
    _Unwind_Backtrace(visit_frame, &stack);
    return intern(&stack);
}

// The unwinder gives each frame's stack pointer, which is the top of the frame before it.
static _Unwind_Reason_Code measure_frame(struct _Unwind_Context *context, void *data) {
    HostFrames *frames = data;
    HostFrame *last = frames->count ? &frames->items[frames->count - 1] : NULL;
    uintptr_t bottom = _Unwind_GetCFA(context);
    if (last && !last->high) last->high = bottom;
    int was_interrupted = 0;
    uintptr_t address = _Unwind_GetIPInfo(context, &was_interrupted);
    if (!address || frames->count == MAX_HOST_FRAMES) return _URC_END_OF_STACK;
    if (is_program_code(address))
        frames->items[frames->count++] = (HostFrame){address - !was_interrupted, bottom, 0};
    return _URC_NO_REASON;
}

HostFrames host_frames_here(void) {
    HostFrames frames = {0};
    _Unwind_Backtrace(measure_frame, &frames);
    return frames;
}

HostSite host_site_of(void *const *addresses, size_t count) {
    Stack stack = {0};
    for (size_t i = 0; i < count; i++) add_frame(&stack, (uintptr_t)addresses[i]);
    return intern(&stack);
}

static bool is_learner_place(Place place) {
    return place.file && place.line && is_learner_file(place.file);
}

size_t host_site_count(void) {
    return stacks.count;
}

typedef struct {
    uintptr_t address;
    Place place;
} LearnerFrame;

static LearnerFrame learner_frame(HostSite site, size_t depth) {
    for (size_t i = 0; site && i < stacks.items[site - 1].count; i++) {
        uintptr_t address = stacks.items[site - 1].frames[i];
        Place place = debug_place_at(address);
        if (is_learner_place(place) && !depth--) return (LearnerFrame){address, place};
    }
    return (LearnerFrame){0};
}

Place host_site_caller(HostSite site, size_t depth) {
    return learner_frame(site, depth).place;
}

// nvcc rewrites the host's code, so columns cannot tell the calls on one line apart. Their order
// can.
Snippet host_site_assigned_name(HostSite site, size_t depth) {
    LearnerFrame own = learner_frame(site, depth);
    Place line = own.place;
    ARRAY(uintptr_t) calls = {0};
    size_t turn = 0;
    for (HostSite other = 1; line.file && other <= stacks.count; other++) {
        if (stacks.items[other - 1].frames[0] != stacks.items[site - 1].frames[0]) continue;
        LearnerFrame frame = learner_frame(other, depth);
        Place place = frame.place;
        bool is_new = place.file && place.line == line.line && !strcmp(place.file, line.file);
        for (size_t i = 0; i < calls.count; i++) is_new &= calls.items[i] != frame.address;
        if (is_new) ARRAY_PUSH(calls, frame.address);
        turn += is_new && frame.address < own.address;
    }
    free(calls.items);
    return source_assigned_name(line, turn, calls.count);
}

Place host_site_place(HostSite site) {
    if (!site) return (Place){0};
    Place *place = &stacks.items[site - 1].place;
    if (!place->file) *place = host_site_caller(site, 0);
    return *place;
}

bool host_site_is_direct(HostSite site) {
    return site && is_learner_place(debug_place_at(stacks.items[site - 1].frames[0]));
}

uintptr_t host_site_library_frame(HostSite site) {
    const Stack *stack = site ? &stacks.items[site - 1] : NULL;
    for (size_t i = 0; stack && i < stack->count; i++)
        if (is_learner_place(debug_place_at(stack->frames[i]))) return i ? stack->frames[i - 1] : 0;
    return 0;
}
