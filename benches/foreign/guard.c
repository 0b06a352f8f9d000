// The `guard` workload through C, with 1,000 agents: as a crowd, one at a time, and by hand.

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "guard.h"

enum { AGENTS = 1000, WARM_FRAMES = 512, FRAMES = 500, TURNS = 9, WAYS = 3 };

typedef struct world {
    int32_t x, speed, dist;
    uint32_t effects;
} world;

static world worlds[WAYS][AGENTS];
static bt_crowd *crowd;
static bt_agent agents[AGENTS];

static world *world_of(const bt_call *call) { return (world *)call->host + call->key; }
static bt_status keep(world *self, uint32_t k) { return self->effects = self->effects * 31 + k + 1, BT_RUNNING; }
static bool is_near(const bt_call *call) { return world_of(call)->dist < 64; }
static bool is_seen(const bt_call *call) { return world_of(call)->dist < 256; }
static bt_status flee(const bt_call *call) { return keep(world_of(call), 0); }
static bt_status chase(const bt_call *call) { return keep(world_of(call), 1); }
static bt_status patrol(const bt_call *call) { return keep(world_of(call), 2); }

static void check(bt_result result) {
    if (result != BT_OK) fprintf(stderr, "%s\n", bt_last_error()), exit(1);
}

static void frame(int way) {
    for (int index = 0; index < AGENTS; index++) {
        world *self = &worlds[way][index];
        self->x = (self->x + self->speed) & 1023;
        self->dist = abs(self->x - 512);
        if (way == 1) check(bt_agent_tick(agents[index], worlds[way], BT_MILLISECOND, NULL));
        if (way == 2) keep(self, (self->dist >= 64) + (self->dist >= 256));
    }
    if (way == 0) check(bt_crowd_tick(crowd, worlds[way], BT_MILLISECOND));
}

static int by_size(const void *a, const void *b) { return (*(double *)a > *(double *)b) - (*(double *)a < *(double *)b); }

int main(void) {
    static const guard_leaves leaves = {.is_near = is_near, .is_seen = is_seen, .flee = flee, .chase = chase, .patrol = patrol};
    static const char *names[WAYS] = {"C, crowd", "C, single", "C, hand"};
    bt_program *program;
    bt_agent member;
    check(guard_program(&leaves, &program));
    check(bt_crowd_new(program, &crowd));
    for (uint32_t index = 0; index < AGENTS; index++) {
        uint32_t bits = (index + 1) * 0x9e3779b9;
        world start = {((bits ^ bits >> 15) * 0x85ebca6b >> 8) % 1024, index % 4 + 1, 0, 0};
        for (int way = 0; way < WAYS; way++) worlds[way][index] = start;
        check(bt_crowd_spawn(crowd, 0, &member));
        check(bt_agent_new(program, 0, index, &agents[index]));
    }

    uint32_t checksums[WAYS] = {0};
    double times[WAYS][TURNS];
    for (int way = 0; way < WAYS; way++) {
        for (int count = 0; count < WARM_FRAMES; count++) frame(way);
        for (int index = 0; index < AGENTS; index++) checksums[way] = checksums[way] * 0x01000193 ^ worlds[way][index].effects;
    }
    for (int turn = 0; turn < TURNS * WAYS; turn++) {
        clock_t start = clock();
        for (int count = 0; count < FRAMES; count++) frame(turn % WAYS);
        times[turn % WAYS][turn / WAYS] = (double)(clock() - start) / CLOCKS_PER_SEC * 1e9 / FRAMES / AGENTS;
    }
    for (int way = 0; way < WAYS; way++) {
        qsort(times[way], TURNS, sizeof(double), by_size);
        printf("  %-22s %9.2f %12s  %08x\n", names[way], times[way][TURNS / 2], "", checksums[way]);
    }
}
