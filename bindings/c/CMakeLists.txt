# Builds the library with cargo, as the targets bt::static and bt::shared, and defines bt_bind.

cmake_minimum_required(VERSION 3.20)
project(bt LANGUAGES C)

option(BT_COMPILER "Let the library compile .bt source at run time" ON)
option(BT_DEBUG "Let bt ui attach to the game, and record agents" OFF)
set(BT_PROFILE release CACHE STRING "The cargo profile that the library is built with")
set(BT_TARGET_DIR "${CMAKE_CURRENT_BINARY_DIR}/cargo" CACHE PATH "Where cargo builds")

find_program(BT_CARGO cargo REQUIRED)
find_package(Threads REQUIRED)

if(BT_PROFILE MATCHES "^(dev|test)$")
    set(folder "${BT_TARGET_DIR}/debug")
else()
    set(folder "${BT_TARGET_DIR}/${BT_PROFILE}")
endif()
set(static "${folder}/${CMAKE_STATIC_LIBRARY_PREFIX}bt_c${CMAKE_STATIC_LIBRARY_SUFFIX}")
set(shared "${folder}/${CMAKE_SHARED_LIBRARY_PREFIX}bt_c${CMAKE_SHARED_LIBRARY_SUFFIX}")

# Cargo knows what has changed, so it is asked on every build.
add_custom_target(bt_cargo
    COMMAND "${BT_CARGO}" build --locked --profile "${BT_PROFILE}" --target-dir "${BT_TARGET_DIR}"
            --package bt-c --no-default-features
            "--features=$<$<BOOL:${BT_COMPILER}>:compiler>,$<$<BOOL:${BT_DEBUG}>:debug>"
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    BYPRODUCTS "${static}" "${shared}"
    USES_TERMINAL VERBATIM)

foreach(sort static shared)
    string(TOUPPER ${sort} keyword)
    add_library(bt::${sort} ${keyword} IMPORTED GLOBAL)
    add_dependencies(bt::${sort} bt_cargo)
    set_target_properties(bt::${sort} PROPERTIES
        IMPORTED_LOCATION "${${sort}}"
        INTERFACE_COMPILE_DEFINITIONS "$<$<BOOL:${BT_DEBUG}>:BT_DEBUG>"
        INTERFACE_INCLUDE_DIRECTORIES "${CMAKE_CURRENT_SOURCE_DIR}/include")
endforeach()
set_target_properties(bt::shared PROPERTIES IMPORTED_NO_SONAME ON IMPORTED_IMPLIB "${shared}.lib")

# What Rust's standard library needs.
if(WIN32)
    target_link_libraries(bt::static INTERFACE ntdll userenv ws2_32)
else()
    target_link_libraries(bt::static INTERFACE Threads::Threads ${CMAKE_DL_LIBS} m)
endif()

# bt_bind(game ai/guard.bt [imports…]) lets the target include "guard.h", which is generated again
# whenever one of those files changes.
function(bt_bind target program)
    find_program(BT_COMMAND bt REQUIRED)
    cmake_path(ABSOLUTE_PATH program)
    cmake_path(GET program STEM LAST_ONLY name)
    set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}_glue")
    file(MAKE_DIRECTORY "${folder}")
    add_custom_command(OUTPUT "${folder}/${name}.h"
        COMMAND "${BT_COMMAND}" bind "${program}" --lang c --output "${folder}/${name}.h"
        DEPENDS "${program}" ${ARGN}
        VERBATIM)
    target_sources(${target} PRIVATE "${folder}/${name}.h")
    target_include_directories(${target} PRIVATE "${folder}")
endfunction()
