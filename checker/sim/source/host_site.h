// Call stacks of the host program.
#pragma once

#include "protocol/values.h"
#include "sim/source/source.h"

// A call that the host program made, kept cheaply and turned into a Place only when needed.
// Equal call stacks give equal sites. Zero is no site.
typedef uint32_t HostSite;
Place host_site_place(HostSite site);

// Thrust's calls go some thirty deep.
enum { MAX_HOST_FRAMES = 48 };

typedef struct {
    uintptr_t address;   // in its code
    uintptr_t low, high; // its part of the stack
} HostFrame;

typedef struct {
    HostFrame items[MAX_HOST_FRAMES];
    size_t count;
} HostFrames;

// The program's frames in the calling thread, innermost first.
HostFrames host_frames_here(void);

// The stack of the calling thread, or of the code that a signal interrupted.
HostSite host_site_here(void);
HostSite host_site_of(void *const *addresses, size_t count);
// Outwards through the learner's own frames; depth 0 is host_site_place().
Place host_site_caller(HostSite site, size_t depth);
// How many different sites there have been.
size_t host_site_count(void);
// The variable that gets what that frame's call returns.
Snippet host_site_assigned_name(HostSite site, size_t depth);
// Whether the innermost frame of the program is the learner's, and not a header's.
bool host_site_is_direct(HostSite site);
// An address in the header's function that the innermost learner's frame called, or zero.
uintptr_t host_site_library_frame(HostSite site);
