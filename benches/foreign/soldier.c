// The `soldier` workload through C, with 1,000 agents: as a crowd, and one at a time.

#include <string.h>

#include "host.h"
#include "soldier.h"
#include "timing.h"

// Agents begin up to STAGGER ticks apart, as they do in Rust.
enum { WAYS = 2, STAGGER = 64 };

typedef struct world {
    uint32_t ticks;
    track track;
    uint32_t effects;
    bt_agent agent;
} world;

static bt_crowd *crowd;

static world *world_of(const bt_call *call) { return (world *)call->host + call->key; }
static bt_vec3 position_of(const world *self) { return (bt_vec3){0.1f * self->track.dist, 0, 1}; }

// Succeeds on the last of that many calls. `left` is zero at the start of an action.
static bt_status count_down(int32_t *left, int32_t calls) {
    *left = (*left == 0 ? calls : *left) - 1;
    return *left == 0 ? BT_SUCCESS : BT_RUNNING;
}

static bool look(const bt_call *call, float range, soldier_optional_handle *found, bt_vec3 *at) {
    *found = (soldier_optional_handle){position_of(world_of(call)).x < range, 7};
    if (found->has_value) *at = (bt_vec3){0, 0, 1};
    return found->has_value;
}

static bt_status move_to(const bt_call *call, bt_vec3 point, float speed, int32_t *left) {
    float sum = point.x + speed;
    uint32_t bits;
    memcpy(&bits, &sum, sizeof bits);
    return fold(&world_of(call)->effects, bits, count_down(left, 40));
}

static bool can_shoot(const bt_call *call, bt_handle who) { return world_of(call)->ticks % 128 < 112; }
static bt_status flinch(const bt_call *call) { return fold(&world_of(call)->effects, 1, BT_SUCCESS); }
static bt_status shoot(const bt_call *call, bt_handle who) { return fold(&world_of(call)->effects, who, BT_SUCCESS); }
static bt_status reload(const bt_call *call, int32_t *left) { return fold(&world_of(call)->effects, 2, count_down(left, 20)); }

// Moves a world on by one tick, and copies it to its agent's blackboard.
static void update(world *self) {
    self->ticks++;
    track_update(&self->track);
    check(soldier_set_health(self->agent, 127 - self->ticks / 16 % 128));
    check(soldier_set_position(self->agent, position_of(self)));
    if (self->ticks % 97 == 0) check(soldier_raise_hit(self->agent));
}

static void tick_one(world *worlds, int index) {
    update(&worlds[index]);
    check(bt_agent_tick(worlds[index].agent, worlds, BT_MILLISECOND, NULL));
}

static void crowd_frame(void *worlds) {
    for (int index = 0; index < AGENTS; index++) update((world *)worlds + index);
    check(bt_crowd_tick(crowd, worlds, BT_MILLISECOND));
}

static void single_frame(void *worlds) {
    for (int index = 0; index < AGENTS; index++) tick_one(worlds, index);
}

static uint32_t effects_of(const void *worlds, int index) { return ((const world *)worlds)[index].effects; }

int main(void) {
    static const soldier_leaves leaves = {
        .look = look, .can_shoot = can_shoot, .flinch = flinch, .move_to = move_to, .shoot = shoot, .reload = reload};
    static world worlds[WAYS][AGENTS];
    bt_program *program;
    check(soldier_program(&leaves, &program));
    check(bt_crowd_new(program, &crowd));
    for (uint32_t index = 0; index < AGENTS; index++) {
        worlds[0][index] = worlds[1][index] = (world){.ticks = scatter(~index >> 1), .track = track_new(index)};
        check(bt_crowd_spawn(crowd, index, &worlds[0][index].agent));
        check(bt_agent_new(program, index, index, &worlds[1][index].agent));
        for (uint32_t count = 0; count < scatter(index) % STAGGER; count++)
            for (int each = 0; each < WAYS; each++) tick_one(worlds[each], index);
    }

    way ways[WAYS] = {
        {.name = "C, crowd", .worlds = worlds[0], .frame = crowd_frame},
        {.name = "C, single", .worlds = worlds[1], .frame = single_frame},
    };
    measure(ways, WAYS, effects_of);
}
