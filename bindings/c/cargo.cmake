# Builds the library from source, as the target bt_cargo, and sets `folder` to where it is.

set(BT_PROFILE release CACHE STRING "The cargo profile that the library is built with")
set(BT_TARGET_DIR "${CMAKE_CURRENT_BINARY_DIR}/cargo" CACHE PATH "Where cargo builds")
set(BT_RUST_TARGET "" CACHE STRING "The Rust target, if it cannot be told from the C compiler")

# These run on the machine that builds, so a cross build must not look in its target's folders.
find_program(BT_CARGO cargo REQUIRED NO_CMAKE_FIND_ROOT_PATH)
cmake_path(GET BT_CARGO PARENT_PATH cargo_folder)
find_program(BT_RUSTC rustc HINTS "${cargo_folder}" REQUIRED NO_CMAKE_FIND_ROOT_PATH)

include(rust_target.cmake)
_bt_choose_rust_target(rust_target)

set(folder "${BT_TARGET_DIR}")
set(subcommand build)
set(for_target "")
if(rust_target)
    string(APPEND folder "/${rust_target}")
    set(for_target --target "${rust_target}")
    # Left alone, rustc would link with the `cc` of the machine that builds. It finds MSVC's linker.
    if(NOT MSVC AND NOT CMAKE_C_SIMULATE_ID STREQUAL "MSVC")
        set(subcommand rustc --lib)
        list(APPEND for_target -- "-Clinker=${CMAKE_C_COMPILER}")
        if(CMAKE_C_COMPILER_TARGET AND CMAKE_C_COMPILE_OPTIONS_TARGET)
            list(APPEND for_target "-Clink-arg=${CMAKE_C_COMPILE_OPTIONS_TARGET}${CMAKE_C_COMPILER_TARGET}")
        endif()
        if(CMAKE_SYSROOT)
            list(APPEND for_target "-Clink-arg=--sysroot=${CMAKE_SYSROOT}")
        endif()
    endif()
endif()
if(BT_PROFILE MATCHES "^(dev|test)$")
    string(APPEND folder /debug)
else()
    string(APPEND folder "/${BT_PROFILE}")
endif()

set(files ${static} ${shared} ${import})
list(TRANSFORM files PREPEND "${folder}/")
# Cargo knows what has changed, so it is asked on every build.
add_custom_target(bt_cargo
    COMMAND "${BT_CARGO}" ${subcommand} --locked --profile "${BT_PROFILE}"
            --target-dir "${BT_TARGET_DIR}" --package bt-c --no-default-features
            "--features=$<$<BOOL:${BT_COMPILER}>:compiler>,$<$<BOOL:${BT_DEBUG}>:debug>"
            ${for_target}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    BYPRODUCTS ${files}
    USES_TERMINAL VERBATIM)
