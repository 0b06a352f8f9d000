// Glue and variables go on working after a reload that appends an enum value.

#include "appended.h"
#include "check.h"

static appended_leaves leaves;
static int struck = -1;

static bt_status strike(const bt_call *call, appended_Stance how) {
    (void)call;
    struck = (int)how;
    return BT_RUNNING;
}

static bt_result edited(const char *body, bt_program **program) {
    char source[256];
    bt_bytecode *bytecode;
    bt_result result;
    sprintf(source,
            "enum Stance { calm, alert, angry } var secret = Stance.angry var stance: Stance\n"
            "action taunt() action strike(how: Stance) tree main { %s }",
            body);
    OK(bt_compile_source(source, strlen(source), &bytecode));
    result = appended_link(bytecode, &leaves, NULL, program);
    bt_bytecode_free(bytecode);
    return result;
}

int main(void) {
    bt_program *before, *after;
    bt_reload *reload;
    bt_agent agent;
    bt_var old_var, new_var;
    bt_value value;
    appended_Stance stance;

    leaves.strike = strike;
    FAILS(edited("taunt()", &after), BT_ERROR_UNBOUND, "`taunt` is missing");
    FAILS(edited("strike(secret)", &after), BT_ERROR_UNBOUND, "`strike` can be given `Stance.angry`");
    FAILS(edited("stance = secret", &after), BT_ERROR_WRONG_TYPE, "`stance` can hold `Stance.angry`");

    OK(appended_program(&leaves, &before));
    OK(edited("strike(stance)", &after));
    OK(bt_program_var(before, "stance", NULL, &old_var));
    OK(bt_agent_new(before, 0, 0, &agent));
    OK(bt_reload_new(before, after, &reload));
    OK(bt_agent_reload(agent, reload, NULL, NULL));

    OK(appended_set_stance(agent, appended_Stance_alert));
    OK(appended_get_stance(agent, &stance));
    OK(bt_agent_get(agent, old_var, &value));
    OK(bt_agent_tick(agent, NULL, 0, NULL));
    CHECK(stance == appended_Stance_alert && value.as.integer == 1 && struck == 1);

    // Only a variable that was looked up with the new value may read it.
    OK(bt_program_var(after, "stance", NULL, &new_var));
    value.as.integer = 2;
    OK(bt_agent_set(agent, new_var, value));
    OK(bt_agent_get(agent, new_var, &value));
    FAILS(bt_agent_get(agent, old_var, &value), BT_ERROR_WRONG_TYPE, "`stance` holds `Stance.angry`");
    FAILS(appended_get_stance(agent, &stance), BT_ERROR_WRONG_TYPE, "`Stance.angry`");
    OK(bt_agent_tick(agent, NULL, 0, NULL));
    CHECK(struck == 1);

    OK(bt_agent_free(agent));
    bt_reload_free(reload);
    bt_program_free(before);
    bt_program_free(after);
    return 0;
}
