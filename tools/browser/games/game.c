// A game for the page to attach to, at the address that is its argument. It prints its port, and
// then answers each line of its input, such as `despawn 1`, with a number. Game.cs is its twin.

#define _POSIX_C_SOURCE 200809L

#include <poll.h>

#include "check.h"
#include "guard.h"

static bt_debugger *debugger;
static bt_crowd *guards, *villagers;
static bt_agent by_key[10], captain;
static bool is_ticking = true;
static int flights;

static bt_status flee(const bt_call *call) {
    flights += call->is_start;
    return BT_RUNNING;
}

static void save_recording(int key) {
    bt_buffer recording;
    OK(bt_debugger_recording(debugger, "guard", key, &recording));
    FILE *file = fopen("bug.btr", "wb");
    CHECK(file && fwrite(recording.data, recording.length, 1, file) == 1 && fclose(file) == 0);
    bt_buffer_free(recording);
}

static int obey(const bt_program *program, bt_string verb, int number) {
    int32_t answer = 0;
    bt_agent villager;
    if (is(verb, "spawn")) OK(bt_crowd_spawn_with_key(guards, 0, number, &by_key[number]));
    else if (is(verb, "despawn")) OK(bt_agent_despawn(by_key[number], NULL));
    else if (is(verb, "pause")) OK(bt_agent_pause(by_key[number]));
    else if (is(verb, "resume")) OK(bt_agent_resume(by_key[number]));
    else if (is(verb, "hp")) OK(guard_get_hp(by_key[number], &answer));
    else if (is(verb, "flights")) answer = flights;
    else if (is(verb, "record")) OK(bt_debugger_record(debugger, "guard", number, 1000));
    else if (is(verb, "save")) save_recording(number);
    else if (is(verb, "tick")) is_ticking = number;
    else if (is(verb, "promote")) {
        OK(bt_agent_free(captain));
        OK(bt_agent_new(program, 0, number, &captain));
    } else {
        CHECK(is(verb, "settle"));
        while (number--) OK(bt_crowd_spawn(villagers, 0, &villager));
    }
    return answer;
}

int main(int count, char **arguments) {
    static guard_leaves leaves;
    leaves.flee = flee;
    bt_program *program;
    uint16_t port;
    CHECK(count == 2);
    OK(guard_program(&leaves, &program));
    OK(bt_crowd_new(program, &guards));
    OK(bt_crowd_new(program, &villagers));
    OK(bt_agent_new(program, 0, 0, &captain));
    OK(bt_debugger_new(arguments[1], &debugger));
    OK(bt_debugger_port(debugger, &port));
    // What a buffer held, `poll` would not see.
    setbuf(stdin, NULL);
    setbuf(stdout, NULL);
    printf("%d\n", port);

    for (struct pollfd input = {0, POLLIN, 0};;) {
        char line[64], verb[16];
        int number = 0;
        if (poll(&input, 1, 20) > 0) {
            if (!fgets(line, sizeof line, stdin)) return 0;
            CHECK(sscanf(line, "%15s %d", verb, &number) >= 1);
            printf("%d\n", obey(program, string(verb), number));
        }
        if (!is_ticking) continue;
        OK(bt_debugger_tick_crowd(debugger, "guard", guards, NULL, 20 * BT_MILLISECOND));
        OK(bt_debugger_tick_crowd(debugger, "Villager", villagers, NULL, 20 * BT_MILLISECOND));
        OK(bt_debugger_tick(debugger, "Işık captain", captain, NULL, 20 * BT_MILLISECOND, NULL));
    }
}
