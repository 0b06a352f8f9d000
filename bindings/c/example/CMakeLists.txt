cmake_minimum_required(VERSION 3.20)
project(slayer LANGUAGES C)

add_subdirectory(.. bt)

foreach(sort static shared)
    add_executable(slayer_${sort} slayer.c)
    target_link_libraries(slayer_${sort} PRIVATE bt::${sort} $<$<BOOL:${UNIX}>:m>)
    bt_bind(slayer_${sort} ../../../examples/slayer/slayer.bt)
endforeach()
