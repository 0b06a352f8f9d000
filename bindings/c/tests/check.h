// What the tests in C share. Each is also valid C++.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bt.h"

#define CHECK(holds)                                                                           \
    do {                                                                                       \
        if (!(holds)) {                                                                        \
            fprintf(stderr, "%s:%d: %s\n%s\n", __FILE__, __LINE__, #holds, bt_last_error());   \
            exit(1);                                                                           \
        }                                                                                      \
    } while (0)

#define OK(call) CHECK((call) == BT_OK)
#define FAILS(call, code, words) CHECK((call) == (code) && strstr(bt_last_error(), words))

static inline bt_string string(const char *text) {
    bt_string view = {text, strlen(text)};
    return view;
}

static inline bool is(bt_string view, const char *text) {
    return view.length == strlen(text) && memcmp(view.data, text, view.length) == 0;
}
