# Chooses the Rust target whose library can be linked with what the C compiler makes.

# Sets c_arch, c_os and c_env to what the C compiler builds for, in the words of Rust's `cfg`.
# Each is empty if it is not one that is known here.
function(_bt_describe_c_target)
    # The compiler is asked, since CMAKE_SYSTEM_PROCESSOR is blind to flags such as -m32.
    set(probe "${CMAKE_CURRENT_BINARY_DIR}/probe/arch.c")
    file(WRITE "${probe}" [[
#if defined(__x86_64__) || defined(_M_X64)
#error bt_arch=x86_64
#elif defined(__i386__) || defined(_M_IX86)
#error bt_arch=x86
#elif defined(__aarch64__) || defined(_M_ARM64)
#error bt_arch=aarch64
#else
#error bt_arch=
#endif
]])
    set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
    try_compile(BT_PROBED "${CMAKE_CURRENT_BINARY_DIR}/probe" "${probe}" OUTPUT_VARIABLE output)
    string(REGEX MATCH "bt_arch=([a-z0-9_]*)" found "${output}")
    set(c_arch "${CMAKE_MATCH_1}" PARENT_SCOPE)

    set(os "")
    set(env "")
    if(CMAKE_SYSTEM_NAME MATCHES "^(Android|Emscripten|iOS|Linux|Windows)$")
        string(TOLOWER "${CMAKE_SYSTEM_NAME}" os)
    elseif(CMAKE_SYSTEM_NAME STREQUAL "Darwin")
        set(os macos)
    endif()
    if(MINGW)
        set(env gnu)
    elseif(MSVC OR CMAKE_C_SIMULATE_ID STREQUAL "MSVC")
        set(env msvc)
    elseif(os STREQUAL "linux")
        include(CheckSymbolExists)
        set(CMAKE_REQUIRED_QUIET ON)
        check_symbol_exists(__GLIBC__ features.h BT_HAS_GLIBC)
        if(BT_HAS_GLIBC)
            set(env gnu)
        elseif("${CMAKE_C_COMPILER} ${CMAKE_C_COMPILER_TARGET}" MATCHES "musl")
            # It defines no macro to be known by.
            set(env musl)
        endif()
    endif()
    set(c_os "${os}" PARENT_SCOPE)
    set(c_env "${env}" PARENT_SCOPE)
endfunction()

# Sets `out` to how a Rust target differs from the C compiler's, or to nothing if they agree in all
# that is known. Further arguments go to rustc, and without any it describes its own machine.
function(_bt_compare_rust_target out)
    execute_process(COMMAND "${BT_RUSTC}" --print cfg ${ARGN}
        WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
        RESULT_VARIABLE failed OUTPUT_VARIABLE cfg ERROR_VARIABLE error)
    if(failed)
        message(FATAL_ERROR "bt: ${BT_RUSTC} cannot describe the target:\n${error}")
    endif()
    math(EXPR c_pointer_width "8 * ${CMAKE_SIZEOF_VOID_P}")
    set(${out} "" PARENT_SCOPE)
    foreach(key os arch env pointer_width)
        string(REGEX MATCH "target_${key}=\"([^\"]*)\"" found "${cfg}")
        if(c_${key} AND NOT "${CMAKE_MATCH_1}" STREQUAL "${c_${key}}")
            set(${out} "its ${key} is '${CMAKE_MATCH_1}', not '${c_${key}}'" PARENT_SCOPE)
            return()
        endif()
    endforeach()
endfunction()

# Sets `out` to the target that cargo must be given, or to nothing if its own machine's fits.
function(_bt_choose_rust_target out)
    list(LENGTH CMAKE_OSX_ARCHITECTURES arch_count)
    if(APPLE AND arch_count GREATER 1)
        message(FATAL_ERROR "bt: cargo builds for one architecture at a time. Configure once for "
            "each of CMAKE_OSX_ARCHITECTURES, and join the results with lipo.")
    endif()
    _bt_describe_c_target()

    set(target "${BT_RUST_TARGET}")
    if(NOT target)
        _bt_compare_rust_target(difference)
        # In a cross build, what is not known cannot be taken to be like this machine.
        if(NOT difference AND (NOT CMAKE_CROSSCOMPILING OR (c_arch AND (c_env OR c_os STREQUAL "macos"))))
            set(${out} "" PARENT_SCOPE)
            return()
        endif()

        string(REGEX REPLACE "^x86$" i686 arch "${c_arch}")
        if(c_os STREQUAL "windows" AND c_env STREQUAL "gnu" AND c_arch STREQUAL "aarch64")
            set(target aarch64-pc-windows-gnullvm)
        elseif(c_os STREQUAL "windows" AND c_env)
            set(target ${arch}-pc-windows-${c_env})
        elseif(c_os STREQUAL "linux" AND c_env)
            set(target ${arch}-unknown-linux-${c_env})
        elseif(c_os STREQUAL "android")
            set(target ${arch}-linux-android)
        elseif(c_os STREQUAL "macos")
            set(target ${arch}-apple-darwin)
        endif()
        if(NOT target OR NOT arch)
            message(FATAL_ERROR "bt: cannot tell which Rust target fits ${CMAKE_C_COMPILER} for "
                "${CMAKE_SYSTEM_NAME}. Set BT_RUST_TARGET to one from `rustc --print target-list`.")
        endif()
    endif()

    _bt_compare_rust_target(difference --target "${target}")
    if(difference)
        message(FATAL_ERROR "bt: the Rust target ${target} does not fit ${CMAKE_C_COMPILER}: "
            "${difference}. Set BT_RUST_TARGET to one from `rustc --print target-list`.")
    endif()
    message(STATUS "bt: building for the Rust target ${target}")
    set(${out} "${target}" PARENT_SCOPE)
endfunction()
