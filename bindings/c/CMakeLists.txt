# Gives the library as the targets bt::static and bt::shared, and defines bt_bind.

cmake_minimum_required(VERSION 3.20)
project(bt LANGUAGES C)

option(BT_COMPILER "Let the library compile .bt source at run time" ON)
option(BT_DEBUG "Let bt ui attach to the game, and record agents" OFF)

# On Windows, Rust's names for libraries are not CMake's.
if(MINGW)
    set(static "libbt_c.a")
    set(shared "bt_c.dll")
    set(import "libbt_c.dll.a")
elseif(WIN32)
    set(static "bt_c.lib")
    set(shared "bt_c.dll")
    set(import "bt_c.dll.lib")
else()
    set(static "libbt_c.a")
    set(shared "libbt_c${CMAKE_SHARED_LIBRARY_SUFFIX}")
    set(import "")
endif()

# A release archive has the library ready made, and no source.
if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/Cargo.toml")
    include(cargo.cmake)
else()
    cmake_path(SET folder NORMALIZE "${CMAKE_CURRENT_SOURCE_DIR}/../../lib")
    if(BT_DEBUG)
        string(APPEND folder /debug)
    endif()
    if(NOT EXISTS "${folder}/${static}" OR NOT EXISTS "${folder}/${shared}")
        message(FATAL_ERROR "This archive of bt is for another platform or compiler: ${folder} lacks ${static} or ${shared}.")
    endif()
endif()

foreach(sort static shared)
    string(TOUPPER ${sort} keyword)
    add_library(bt::${sort} ${keyword} IMPORTED GLOBAL)
    if(TARGET bt_cargo)
        add_dependencies(bt::${sort} bt_cargo)
    endif()
    set_target_properties(bt::${sort} PROPERTIES
        IMPORTED_LOCATION "${folder}/${${sort}}"
        INTERFACE_COMPILE_DEFINITIONS "$<$<BOOL:${BT_DEBUG}>:BT_DEBUG>"
        INTERFACE_INCLUDE_DIRECTORIES "${CMAKE_CURRENT_SOURCE_DIR}/include")
endforeach()
set_target_properties(bt::shared PROPERTIES IMPORTED_NO_SONAME ON)
if(import)
    set_target_properties(bt::shared PROPERTIES IMPORTED_IMPLIB "${folder}/${import}")
endif()

# What Rust's standard library needs.
if(WIN32)
    target_link_libraries(bt::static INTERFACE dbghelp ntdll userenv ws2_32)
else()
    find_package(Threads REQUIRED)
    target_link_libraries(bt::static INTERFACE Threads::Threads ${CMAKE_DL_LIBS} m)
endif()

# bt_bind(game ai/guard.bt [imports…]) lets the target include "guard.h", which is generated again
# whenever one of those files changes.
function(bt_bind target program)
    # An archive's own `bt` runs only on the platform that it is for.
    set(own "")
    if(NOT CMAKE_CROSSCOMPILING)
        set(own "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../../bin")
    endif()
    find_program(BT_COMMAND bt HINTS ${own} REQUIRED NO_CMAKE_FIND_ROOT_PATH)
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
