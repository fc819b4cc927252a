#include "tracerapi/agent/plans.h"

#include <string.h>

#include "tracerapi/agent/tracers.h"

struct gt_plan gt_plans[GT_OPS][2];
_Atomic uint64_t gt_generation;
_Atomic uint64_t gt_subscribers[GT_OPS];

_Static_assert(sizeof(struct gt_turn_place) == sizeof((gputrace_turn){0}.internal_index), "");

static void set_place(gputrace_turn *turn, struct gt_turn_place place) {
  memcpy(&turn->internal_index, &place, sizeof place);
}

static void link_runs(gputrace_turn *turns, size_t count) {
  for (size_t i = count; i-- > 0;) {
    gputrace_turn *turn = &turns[i];
    uint64_t batch = turn->internal[GT_TURN_BATCH];
    bool goes_on = batch && i + 1 < count && turn[1].internal[GT_TURN_BATCH] == batch;
    struct gt_turn_place rest = goes_on ? gt_turn_place(turn + 1) : (struct gt_turn_place){0};
    struct gt_turn_place place = gt_turn_place(turn);
    place.run_length = rest.run_length + 1;
    place.run_has = rest.run_has | (turn->prolog != NULL) | (turn->epilog != NULL) << 1;
    set_place(turn, place);
    turn->internal[GT_TURN_RUN_TRACERS] = 1ull << place.tracer | (goes_on ? turn[1].internal[GT_TURN_RUN_TRACERS] : 0);
  }
}

void gt_turns_merge(gputrace_turn *turns, size_t count) {
  for (size_t i = 1; i < count; i++) {
    gputrace_turn turn = turns[i];
    size_t at = i;
    for (; at > 0 && gt_turn_place(&turns[at - 1]).rank > gt_turn_place(&turn).rank; at--) turns[at] = turns[at - 1];
    turns[at] = turn;
  }
  link_runs(turns, count);
}

// Room for the turns of both sets. Only the pages that plans reach are ever touched. A plan that was read half-written
// stays inside, as it has room for one op more and never points nowhere. Room that is outgrown stays for its readers.
static gputrace_turn *room[2];
static size_t room_for_tracers;

bool gt_plans_reserve(size_t tracers) {
  if (tracers <= room_for_tracers) return true;
  size_t wanted = 1;
  while (wanted < tracers) wanted *= 2;
  size_t set_turns = wanted * GT_OPS + GPUTRACE_MAX_TRACERS;
  gputrace_turn *turns = gt_map(2 * set_turns * sizeof *turns);
  if (!turns) return false;
  for (unsigned op = 0; op < GT_OPS && !room_for_tracers; op++) gt_plans[op][0].turns = gt_plans[op][1].turns = turns;
  room[0] = turns;
  room[1] = turns + set_turns;
  room_for_tracers = wanted;
  return true;
}

static size_t list_enabled(const struct gt_tracer **enabled) {
  size_t count = 0;
  for (const struct gt_tracer *tracer = gt_tracers; tracer < gt_tracers + GPUTRACE_MAX_TRACERS; tracer++) {
    if (!tracer->order) continue;
    size_t at = count++;
    for (; at > 0 && enabled[at - 1]->order > tracer->order; at--) enabled[at] = enabled[at - 1];
    enabled[at] = tracer;
  }
  return count;
}

static enum gt_plan_shape shape_of(const gputrace_turn *turns, size_t count) {
  if (!count || gt_turn_place(turns).run_length < count) return GT_ANY_TURNS;
  if (!turns->internal[GT_TURN_BATCH]) return GT_ONE_TURN;
  return count <= GT_SHORT_BATCH_TURNS ? GT_SHORT_BATCH : GT_ANY_TURNS;
}

void gt_plans_update(void) {
  const struct gt_tracer *enabled[GPUTRACE_MAX_TRACERS];
  size_t enabled_count = list_enabled(enabled);
  size_t set = (gt_generation + 1) % 2;
  gputrace_turn *turns = room[set];
  for (unsigned op = 0; op < GT_OPS; op++) {
    uint32_t count = 0;
    uint64_t subscribers = 0;
    for (size_t rank = 0; rank < enabled_count; rank++) {
      const struct gt_tracer *tracer = enabled[rank];
      struct gt_callbacks callbacks = tracer->callbacks[op];
      if (!callbacks.prolog && !callbacks.epilog) continue;
      turns[count] = (gputrace_turn){
          .prolog = callbacks.prolog,
          .epilog = callbacks.epilog,
          .user = tracer->user,
          .op = op,
          .internal = {[GT_TURN_BATCH] = (uintptr_t)tracer->batch},
      };
      set_place(&turns[count++],
                (struct gt_turn_place){.tracer = (uint8_t)(tracer - gt_tracers), .rank = (uint8_t)rank});
      subscribers |= gt_tracer_bit(tracer);
    }
    link_runs(turns, count);
    gt_plans[op][set] = (struct gt_plan){turns, count, shape_of(turns, count)};
    turns += count;
    GT_PUBLISH(gt_subscribers[op], subscribers);
  }
  gt_generation++;
  GT_PLANS_FENCE(memory_order_release);  // Whoever sees the next plans being written sees that its own are void.
}
