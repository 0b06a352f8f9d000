// The `guard` workload through C, with 1,000 agents: as a crowd, one at a time, and by hand.

#include "guard.h"
#include "host.h"
#include "timing.h"

enum { WAYS = 3 };

typedef struct world {
    track track;
    uint32_t effects;
} world;

static bt_crowd *crowd;
static bt_agent agents[AGENTS];

static world *world_of(const bt_call *call) { return (world *)call->host + call->key; }
static bt_status keep(world *self, uint32_t k) { return fold(&self->effects, k, BT_RUNNING); }
static bool is_near(const bt_call *call) { return world_of(call)->track.dist < 64; }
static bool is_seen(const bt_call *call) { return world_of(call)->track.dist < 256; }
static bt_status flee(const bt_call *call) { return keep(world_of(call), 0); }
static bt_status chase(const bt_call *call) { return keep(world_of(call), 1); }
static bt_status patrol(const bt_call *call) { return keep(world_of(call), 2); }

static void crowd_frame(void *worlds) {
    for (int index = 0; index < AGENTS; index++) track_update(&((world *)worlds)[index].track);
    check(bt_crowd_tick(crowd, worlds, BT_MILLISECOND));
}

static void single_frame(void *worlds) {
    for (int index = 0; index < AGENTS; index++) {
        track_update(&((world *)worlds)[index].track);
        check(bt_agent_tick(agents[index], worlds, BT_MILLISECOND, NULL));
    }
}

static void hand_frame(void *worlds) {
    for (int index = 0; index < AGENTS; index++) {
        world *self = (world *)worlds + index;
        track_update(&self->track);
        keep(self, (self->track.dist >= 64) + (self->track.dist >= 256));
    }
}

static uint32_t effects_of(const void *worlds, int index) { return ((const world *)worlds)[index].effects; }

int main(void) {
    static const guard_leaves leaves = {.is_near = is_near, .is_seen = is_seen, .flee = flee, .chase = chase, .patrol = patrol};
    static world worlds[WAYS][AGENTS];
    bt_program *program;
    bt_agent member;
    check(guard_program(&leaves, &program));
    check(bt_crowd_new(program, &crowd));
    for (uint32_t index = 0; index < AGENTS; index++) {
        for (int each = 0; each < WAYS; each++) worlds[each][index].track = track_new(index);
        check(bt_crowd_spawn(crowd, index, &member));
        check(bt_agent_new(program, index, index, &agents[index]));
    }

    way ways[WAYS] = {
        {.name = "C, crowd", .worlds = worlds[0], .frame = crowd_frame},
        {.name = "C, single", .worlds = worlds[1], .frame = single_frame},
        {.name = "C, hand", .worlds = worlds[2], .frame = hand_frame},
    };
    measure(ways, WAYS, effects_of);
}
