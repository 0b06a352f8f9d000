// What the hosts in C share. The worlds must match those of src/workloads/mod.rs, or the checksums differ.

#ifndef HOST_H
#define HOST_H

#include <stdio.h>
#include <stdlib.h>

#include "bt.h"

static inline void check(bt_result result) {
    if (result != BT_OK) fprintf(stderr, "%s\n", bt_last_error()), exit(1);
}

// Scatters consecutive indices.
static inline uint32_t scatter(uint32_t index) {
    uint32_t bits = (index + 1) * 0x9e3779b9;
    return (bits ^ bits >> 15) * 0x85ebca6b >> 8;
}

// Folds `k` into the checksum of an agent's calls, and answers `status`.
static inline bt_status fold(uint32_t *effects, uint32_t k, bt_status status) {
    *effects = *effects * 31 + k + 1;
    return status;
}

// Goes round a track of 1,024 steps.
typedef struct track {
    int32_t x, speed, dist;
} track;

static inline track track_new(uint32_t index) { return (track){scatter(index) % 1024, index % 4 + 1, 0}; }

static inline void track_update(track *self) {
    self->x = (self->x + self->speed) & 1023;
    self->dist = abs(self->x - 512);
}

#endif
