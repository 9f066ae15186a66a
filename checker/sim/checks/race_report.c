#include "sim/checks/race.h"

#include "protocol/statements/cooperative.def"
#include "protocol/statements/races.def"
#include "sim/checks/sites.h"
#include "sim/decode/places.h"

static bool stands_at_earlier(const Access *access, const Clash *clash) {
    Place theirs = site_place(cell_site(clash->cell));
    return !clash->cell_wrote && theirs.file && theirs.line != place_by_id(access->place).line;
}

Place race_place(const Access *access, const Clash *clash) {
    return stands_at_earlier(access, clash) ? site_place(cell_site(clash->cell))
                                            : place_by_id(access->place);
}

static Place barrier_awaited_by(const Block *block, Culprit thread) {
    const Warp *warp = &block->warps[thread.thread / LANES];
    uint32_t lane = thread.thread % LANES;
    if (thread.block != block->number || !(lanes_in_state(warp, AT_BARRIER) >> lane & 1))
        return (Place){0};
    return place_by_id(place_at(warp, warp->meeting.instruction[lane], lane));
}

Race race_between(const Access *access, unsigned lane, const Clash *clash) {
    const Warp *warp = access->warp;
    const Run *run = warp->run;
    uint32_t thread = cell_actor(clash->cell) - run->first_actor;
    Culprit mine = culprit_at(warp, access->instruction, lane);
    Culprit theirs = {run, block_at_turn(run, thread / run->threads), thread % run->threads,
                      site_place(cell_site(clash->cell))};
    AccessKind their_kind = !clash->cell_wrote                          ? ACCESS_READ
                            : cell_manner(clash->cell) == MANNER_ATOMIC ? ACCESS_ATOMIC
                                                                        : ACCESS_WRITE;
    bool is_mirrored = stands_at_earlier(access, clash);
    Signal signal = warp->block->checks->signal;
    bool blames_fence = clash->cause >= CAUSE_NO_FENCE && clash->cause <= CAUSE_OLD_COPY;
    // A thread that fills a tile and reads it further down is not updating it.
    bool reads_after_writing = access->kind == ACCESS_READ && mine.place.line > theirs.place.line;
    return (Race){
        .later = is_mirrored ? theirs : mine,
        .earlier = is_mirrored ? mine : theirs,
        .later_kind = is_mirrored ? their_kind : access->kind,
        .earlier_kind = is_mirrored ? access->kind : their_kind,
        .buffer = *access->buffer,
        .offset = access->offsets[lane],
        .size = access->size,
        .element_size = element_size_of(access),
        .is_volatile = access->instruction->manner == MANNER_VOLATILE,
        .is_update = clash->is_update && !reads_after_writing,
        .is_in_library = !access->instruction->place,
        .gravity = clash->gravity,
        .cause = clash->cause,
        .signalled = {run, mine.block, signal.reader, place_by_id(blames_fence ? signal.place : 0)},
        .waiting_at =
            is_mirrored || blames_fence ? (Place){0} : barrier_awaited_by(warp->block, theirs),
    };
}

static Statement advice_for(const Race *race) {
    switch (race->cause) {
    case CAUSE_NO_FENCE: return SAY(signal_needs_fence);
    case CAUSE_NARROW_FENCE: return SAY(fence_is_too_narrow);
    case CAUSE_MISPLACED_FENCE: return SAY(fence_does_not_cover_it);
    case CAUSE_OLD_COPY: return SAY(reader_needs_fence);
    case CAUSE_NARROW_ATOMIC: return SAY(atomic_is_too_narrow);
    case CAUSE_VOLATILE_LOCK: return SAY(volatile_is_no_lock);
    case CAUSE_UNKNOWN: break;
    }
    if (race->is_update) return SAY(updates_overwrite_each_other, .is_volatile = race->is_volatile);
    if (race->earlier.block != race->later.block)
        return race->later.run->launch->is_cooperative ? SAY(only_grid_sync_orders_blocks)
                                                       : SAY(blocks_run_in_any_order);
    if (race->later_kind == ACCESS_WRITE && race->earlier_kind == ACCESS_WRITE)
        return SAY(last_write_is_luck);
    return race->is_volatile ? SAY(volatile_keeps_no_step) : SAY(threads_keep_no_step);
}

static SimFinding *finding_for(const Race *race, Severity severity, Statement advice) {
    Buffer copy = race->buffer, *buffer = copy.id ? buffer_by_id(copy.id) : &copy;
    Statement other = culprit_phrase(&race->earlier), element = memory_phrase(buffer);
    TouchKind other_access = touch_of(race->earlier_kind);
    if (buffer->size != race->size)
        element = buffer_part_phrase(buffer, (int64_t)race->offset, race->element_size);
    SimFinding *finding =
        finding_begin(KIND_RACE, severity, race->later.place,
                      SAY(threads_race, .thread = culprit_phrase(&race->later),
                          .access = touch_of(race->later_kind), .element = element, .other = other,
                          .other_access = other_access));
    if (race->earlier.place.line != race->later.place.line)
        finding_relate(finding, race->earlier.place,
                       SAY(rival_touches_here, .thread = other, .access = other_access));
    finding_relate(finding, race->signalled.place,
                   SAY(signal_read_here, .thread = culprit_phrase(&race->signalled)));
    finding_relate(finding, race->waiting_at,
                   SAY(rival_waits_at_barrier, .waiting = other,
                       .thread = thread_phrase_in_block(race->later.run, race->later.thread)));
    relate_memory(finding, buffer);
    finding_advise(finding, advice);
    detail_bytes(finding, buffer, (int64_t)race->offset, race->size);
    FINDING_SET(finding, other_block, (Number)race->earlier.block);
    FINDING_SET(finding, other_thread, race->earlier.thread);
    complete_kernel_finding(finding, &race->later);
    return finding;
}

SimFinding *race_error(const Race *race) {
    return finding_for(race, SEVERITY_ERROR, advice_for(race));
}

SimFinding *race_warning(const Race *race, Statement why_harmless) {
    return finding_for(race, SEVERITY_WARNING, why_harmless);
}
