// Times several ways of running one workload, in turns, and prints rows like those of `compare`.

#ifndef TIMING_H
#define TIMING_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

// `compare` takes its checksum after WARM_FRAMES too, so the two can be compared.
enum { AGENTS = 1000, WARM_FRAMES = 512, FRAMES = 500, TURNS = 9 };

// One way to run all the agents, on worlds of its own.
typedef struct way {
    const char *name;
    void *worlds;
    // Updates the worlds, and ticks every agent once.
    void (*frame)(void *worlds);
    uint32_t checksum;
    double ns_per_tick[TURNS];
} way;

static int by_size(const void *a, const void *b) {
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

// `effects_of` gives the checksum of one agent's calls.
static void measure(way *ways, int count, uint32_t (*effects_of)(const void *worlds, int index)) {
    for (way *each = ways; each < ways + count; each++) {
        for (int frame = 0; frame < WARM_FRAMES; frame++) each->frame(each->worlds);
        for (int index = 0; index < AGENTS; index++)
            each->checksum = each->checksum * 0x01000193 ^ effects_of(each->worlds, index);
    }
    for (int turn = 0; turn < TURNS; turn++) {
        for (way *each = ways; each < ways + count; each++) {
            clock_t start = clock();
            for (int frame = 0; frame < FRAMES; frame++) each->frame(each->worlds);
            each->ns_per_tick[turn] = (double)(clock() - start) / CLOCKS_PER_SEC * 1e9 / FRAMES / AGENTS;
        }
    }
    for (way *each = ways; each < ways + count; each++) {
        qsort(each->ns_per_tick, TURNS, sizeof(double), by_size);
        printf("  %-22s %9.2f %12s  %08x\n", each->name, each->ns_per_tick[TURNS / 2], "", each->checksum);
    }
}

#endif
