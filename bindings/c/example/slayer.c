// A slayer patrols a field until it has hunted down every enemy in it. This is C and also C++.

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "slayer.h"

enum { ENEMIES = 3, WAYPOINTS = 4 };

typedef struct point {
    float x, y;
} point;

// An enemy's handle is its index.
typedef struct world {
    point position;
    int next_waypoint;
    point enemies[ENEMIES];
    int health[ENEMIES];
} world;

static world *world_of(const bt_call *call) { return (world *)call->host; }

static float distance_to(const world *field, point goal) {
    return hypotf(goal.x - field->position.x, goal.y - field->position.y);
}

// Says whether it has arrived.
static bool move_to(const bt_call *call, point goal, float speed) {
    world *field = world_of(call);
    float distance = distance_to(field, goal), step = speed * (float)((double)call->dt / BT_SECOND);
    float share = distance > step ? step / distance : 1;
    field->position.x += (goal.x - field->position.x) * share;
    field->position.y += (goal.y - field->position.y) * share;
    return distance <= step;
}

static bool is_alive(const bt_call *call, bt_handle who) { return world_of(call)->health[who] > 0; }

static bool in_range(const bt_call *call, bt_handle who, float range) {
    return distance_to(world_of(call), world_of(call)->enemies[who]) <= range;
}

static bool find_enemy(const bt_call *call, float range, slayer_optional_handle *found) {
    found->has_value = false;
    for (bt_handle who = 0; who < ENEMIES; who++) {
        if (is_alive(call, who) && in_range(call, who, range)) {
            range = distance_to(world_of(call), world_of(call)->enemies[who]);
            found->has_value = true;
            found->value = who;
        }
    }
    return found->has_value;
}

static bt_status walk_to_waypoint(const bt_call *call, float speed) {
    static const point waypoints[WAYPOINTS] = {{3, 2}, {14, 2}, {22, 8}, {4, 9}};
    world *field = world_of(call);
    if (!move_to(call, waypoints[field->next_waypoint], speed)) return BT_RUNNING;
    field->next_waypoint = (field->next_waypoint + 1) % WAYPOINTS;
    return BT_SUCCESS;
}

static bt_status run_to(const bt_call *call, bt_handle who, float speed) {
    move_to(call, world_of(call)->enemies[who], speed);
    return BT_RUNNING;
}

static bt_status strike(const bt_call *call, bt_handle who) {
    int health = --world_of(call)->health[who];
    printf("The slayer %s enemy %d.\n", health > 0 ? "strikes" : "slays", (int)who);
    return BT_SUCCESS;
}

static void check(bt_result result) {
    if (result != BT_OK) {
        fprintf(stderr, "%s\n", bt_last_error());
        exit(1);
    }
}

int main(void) {
    static slayer_leaves leaves;
    leaves.find_enemy = find_enemy;
    leaves.is_alive = is_alive;
    leaves.in_range = in_range;
    leaves.walk_to_waypoint = walk_to_waypoint;
    leaves.run_to = run_to;
    leaves.strike = strike;

    bt_program *program;
    bt_agent agent;
    check(slayer_program(&leaves, &program));
    check(bt_agent_new(program, 1, 0, &agent));

    world field = {{3, 2}, 1, {{20, 1}, {27, 9}, {9, 11}}, {3, 2, 3}};
    slayer_optional_handle target = {false, 0};
    while (field.health[0] + field.health[1] + field.health[2] > 0 || target.has_value) {
        check(bt_agent_tick(agent, &field, 50 * BT_MILLISECOND, NULL));
        check(slayer_get_target(agent, &target));
    }

    bt_duration clock;
    check(bt_agent_clock(agent, &clock));
    printf("All %d enemies are slain after %gs.\n", ENEMIES, (double)clock / BT_SECOND);
    check(bt_agent_free(agent));
    bt_program_free(program);
    return 0;
}
