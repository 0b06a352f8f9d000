// Plays the conformance scenario, and prints its calls.

#include <inttypes.h>

#include "check.h"
#include "sentry.h"

static int tick_of(const bt_call *call) { return *(const int *)call->host; }

static uint32_t bits(float value) {
    uint32_t word;
    memcpy(&word, &value, sizeof word);
    return word;
}

static void begin(const bt_call *call) {
    printf("%" PRId64 " %s ", call->now, call->is_start ? "start" : "tick");
}

static bool look(const bt_call *call, float range, sentry_optional_handle *found) {
    found->value = 7;
    return found->has_value = range == 6 && tick_of(call) >= 4 && tick_of(call) < 10;
}

static float distance_to(const bt_call *call, bt_handle who) {
    return who == 7 && tick_of(call) >= 8 ? 1.5f : 9;
}

static sentry_Stance mood(const bt_call *call) { return (void)call, sentry_Stance_alert; }

static bt_string cry(const bt_call *call) { return (void)call, string("Halt! 止まれ"); }

static bt_status patrol(const bt_call *call, bt_vec3 to, bt_duration pause, int32_t *steps) {
    begin(call);
    printf("patrol %x %x %x %" PRId64 " %d\n", bits(to.x), bits(to.y), bits(to.z), pause, ++*steps);
    return BT_RUNNING;
}

static void halt_patrol(const bt_call *call, int32_t *steps) {
    printf("%" PRId64 " halt patrol %d\n", call->now, *steps);
}

static bt_status chase(const bt_call *call, bt_handle who, float speed) {
    begin(call);
    printf("chase %" PRIu64 " %x\n", who, bits(speed));
    return BT_RUNNING;
}

static void halt_chase(const bt_call *call) { printf("%" PRId64 " halt chase\n", call->now); }

static bt_status strike(const bt_call *call, sentry_Stance stance, bt_string text, bool is_critical,
                        int32_t damage) {
    begin(call);
    printf("strike %d %.*s %d %d\n", (int)stance, (int)text.length, text.data, is_critical, damage);
    return BT_SUCCESS;
}

static bt_status flinch(const bt_call *call, sentry_optional_handle by) {
    begin(call);
    if (by.has_value) printf("flinch %" PRIu64 "\n", by.value);
    else puts("flinch none");
    return BT_SUCCESS;
}

int main(void) {
    static const sentry_leaves leaves = {look,       distance_to, mood, cry,    patrol, halt_patrol, chase,
                                         halt_chase, strike,      NULL, flinch, NULL,   NULL};
    bt_program *program;
    bt_agent agent;
    uint64_t checksum;
    OK(sentry_program(&leaves, &program));
    OK(bt_agent_new(program, 7, 0, &agent));
    bt_program_free(program);

    for (int tick = 1; tick <= 12; tick++) {
        if (tick == 6 || tick == 10) OK(sentry_raise_hit(agent));
        if (tick == 12) OK(sentry_set_health(agent, 10));
        OK(bt_agent_tick(agent, &tick, 100 * BT_MILLISECOND, NULL));
    }
    OK(bt_agent_checksum(agent, &checksum));
    printf("checksum %" PRIx64 "\n", checksum);
    return bt_agent_free(agent);
}
