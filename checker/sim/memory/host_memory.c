// AddressSanitizer keeps a byte of shadow for every 8 of memory: 0 to 7 where they may be used,
// and a value with the top bit set where they may not. Watching adds a prefix of our own to the
// former, so that the program's checks fire and the true bounds are still known.
#include "sim/memory/host_memory.h"

#include "protocol/statements/host.def"
#include "sim/base/sanitizer.h"
#include "sim/memory/notes.h"
#include "sim/source/host_site.h"
#include "support/alloc.h"

#include <string.h>

enum { GRANULE = 8, PAGE = 4096, LOWEST_ADDRESS = 0x10000 };
enum {
    SHADOW_WATCHED = 0xD0,
    SHADOW_RETURNED = 0xF5,
    SHADOW_FENCE = 0xF7,
    SHADOW_OUT_OF_SCOPE = 0xF8,
    SHADOW_FREED = 0xFD,
};

// The sanitizer takes over longjmp, to clear the whole stack's shadow; the built-in escapes it.
static _Thread_local void **volatile escape;

bool survives(void (*action)(void *), void *data) {
    void *here[5];
    if (__builtin_setjmp(here)) return false;
    escape = here;
    action(data);
    escape = NULL;
    return true;
}

void abandon_risky_action(void) {
    void **target = escape;
    escape = NULL;
    if (target) __builtin_longjmp(target, 1);
}

typedef struct {
    uintptr_t start, end;
    bool writes;
} Probe;

static void touch_pages(void *data) {
    const Probe *probe = data;
    for (uintptr_t at = probe->start; at < probe->end; at = (at / PAGE + 1) * PAGE) {
        if (probe->writes)
            __atomic_fetch_or((volatile uint8_t *)at, 0, __ATOMIC_RELAXED);
        else
            (void)*(volatile uint8_t *)at;
    }
}

bool host_is_mapped(const void *start, size_t size, bool writes) {
    Probe probe = {(uintptr_t)start, (uintptr_t)start + size, writes};
    return probe.start >= LOWEST_ADDRESS && probe.end >= probe.start &&
           !is_device_address(probe.start) && survives(touch_pages, &probe);
}

static uint8_t *shadow_of(uintptr_t address) {
    static size_t scale, offset;
    if (!scale) asan_shadow_mapping(&scale, &offset);
    return (uint8_t *)((address >> scale) + offset);
}

static bool is_watch(uint8_t shadow) {
    return (shadow & ~(GRANULE - 1)) == SHADOW_WATCHED;
}

void host_watch(uintptr_t start, size_t size) {
    if (!asan_shadow_mapping || !size) return;
    for (uint8_t *at = shadow_of(start), *last = shadow_of(start + size - 1); at <= last; at++)
        *at = *at < GRANULE ? *at | SHADOW_WATCHED : *at;
}

void host_unwatch(uintptr_t start, size_t size) {
    if (!asan_shadow_mapping || !size) return;
    for (uint8_t *at = shadow_of(start), *last = shadow_of(start + size - 1); at <= last; at++)
        *at = is_watch(*at) ? *at & (GRANULE - 1) : *at;
}

bool host_is_watched(uintptr_t address) {
    return asan_shadow_mapping && is_watch(*shadow_of(address));
}

void host_fence(uintptr_t start, size_t size, bool is_fenced) {
    if (!asan_shadow_mapping || !size) return;
    uint8_t *first = shadow_of(start), *last = shadow_of(start + size - 1);
    memset(first, is_fenced ? SHADOW_FENCE : 0, (size_t)(last - first) + 1);
    if (is_fenced && start % GRANULE) *first = start % GRANULE;
}

static HostFault fault_of(uint8_t shadow) {
    if (shadow == SHADOW_FREED) return HOST_FREED;
    bool has_ended = shadow == SHADOW_OUT_OF_SCOPE || shadow == SHADOW_RETURNED;
    return has_ended ? HOST_OUT_OF_SCOPE : HOST_OUT_OF_BOUNDS;
}

typedef struct {
    uintptr_t at, end;
    HostFault fault;
} Scan;

static void scan_shadow(void *data) {
    Scan *scan = data;
    const uint8_t *shadow = shadow_of(scan->at);
    for (uintptr_t granule = scan->at / GRANULE * GRANULE; granule < scan->end;
         granule += GRANULE, shadow++) {
        uint8_t state = is_watch(*shadow) ? *shadow & (GRANULE - 1) : *shadow;
        uintptr_t first_bad = granule + (state < GRANULE ? state : 0);
        if (!state || first_bad >= scan->end) continue;
        if (first_bad > scan->at) scan->at = first_bad;
        scan->fault = fault_of(state);
        return;
    }
}

HostFault host_check_bounds(uintptr_t start, size_t size, uintptr_t *at) {
    Scan scan = {start, size > UINTPTR_MAX - start ? UINTPTR_MAX : start + size, HOST_SOUND};
    if (asan_shadow_mapping && size && !survives(scan_shadow, &scan))
        scan.fault = HOST_OUT_OF_BOUNDS;
    *at = scan.at;
    return scan.fault;
}

static HostSite site_from(size_t (*get_stack)(const void *, void **, size_t, int *),
                          uintptr_t address) {
    void *frames[32];
    int thread = 0;
    return host_site_of(frames, get_stack((void *)address, frames, COUNT_OF(frames), &thread));
}

HostRegion host_region_at(uintptr_t address) {
    HostRegion region = {0};
    if (!asan_locate || !host_is_mapped((void *)address, 1, false)) return region;
    void *start = NULL;
    char name[SNIPPET_SIZE] = "";
    const char *kind = asan_locate((void *)address, name, sizeof name, &start, &region.size);
    region.start = (uintptr_t)start;
    if (strcmp(kind, "stack") == 0) region.kind = REGION_STACK;
    if (strcmp(kind, "global") == 0) region.kind = REGION_GLOBAL;
    if (strcmp(kind, "heap") == 0) {
        region.kind = REGION_HEAP;
        region.allocated_at = site_from(asan_allocation_stack, address);
        region.freed_at = site_from(asan_free_stack, address);
    }
    // Temporaries and string literals have names such as "<unknown>" and "*.LC0".
    if (is_name_character(*name)) region.variable = snippet_of(name, strlen(name));
    return region;
}

Snippet host_region_name(const HostRegion *region) {
    if (region->kind != REGION_HEAP) return region->variable;
    return host_site_assigned_name(region->allocated_at, 0);
}

static HostKind kind_of(const HostRegion *region) {
    if (region->kind == REGION_STACK) return HOST_LOCAL;
    if (region->kind == REGION_GLOBAL) return HOST_GLOBAL;
    if (region->kind != REGION_HEAP) return HOST_OTHER;
    const char *line = source_line(host_site_place(region->allocated_at));
    return strstr(line, "vector<")     ? HOST_VECTOR
           : find_word(line, "new")    ? HOST_NEW
           : find_word(line, "calloc") ? HOST_CALLOC
           : find_word(line, "malloc") ? HOST_MALLOC
                                       : HOST_HEAP;
}

static HostObject object_in(const HostRegion *region) {
    Snippet name = host_region_name(region);
    HostObject object = {.is_host = true,
                         .phrase = SAY(host_memory),
                         .kind = SAY(host_object_kind, .kind = kind_of(region)),
                         .made_at = host_site_place(region->allocated_at)};
    if (region->kind == REGION_STACK)
        object.phrase = SAY(host_local, .name = name.text);
    else if (*name.text && region->kind == REGION_HEAP)
        object.phrase = SAY(host_block, .name = name.text, .origin = object.kind);
    else if (*name.text)
        object.phrase = SAY(host_global, .name = name.text);
    return object;
}

static Buffer *(*find_stand_in)(uintptr_t address);

void host_set_stand_in_finder(Buffer *(*find)(uintptr_t address)) {
    find_stand_in = find;
}

Buffer *variable_standing_at(uintptr_t address) {
    return find_stand_in ? find_stand_in(address) : NULL;
}

HostObject host_object_at(uint64_t address) {
    HostObject object = {.phrase = SAY(host_memory)};
    object.is_host = !buffer_at(address) && host_is_mapped((void *)address, 1, false);
    if (!object.is_host) return object;
    Buffer *variable = variable_standing_at(address);
    if (variable) {
        object.phrase = SAY(host_stand_in, .name = buffer_name(variable));
        object.kind = SAY(host_object_kind, .kind = HOST_STAND_IN);
        object.made_at = variable->declared_at;
        return object;
    }
    HostRegion region = host_region_at(address);
    return object_in(&region);
}

void advise_on_host_size(SimFinding *finding, const HostRegion *region) {
    Place place = host_site_place(region->allocated_at);
    Snippet size = source_argument(place, "malloc", 0);
    Snippet pointer = size_measures_pointer(place, size.text);
    if (*pointer.text)
        finding_advise(finding, SAY(malloc_size_of_pointer, .pointer = pointer.text));
    else if (size_looks_like_a_count(place, size.text))
        finding_advise(finding, SAY(malloc_size_in_elements, .expression = size.text,
                                    .bytes = (Number)region->size));
    finding_relate_size(finding, place, size.text);
}
