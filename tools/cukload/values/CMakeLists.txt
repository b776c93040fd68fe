# Numbers and arrays on the host: reading them from text and files, making them, and summing them up.
cukload_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
add_library(cukload_values STATIC ${sources})
cukload_target_defaults(cukload_values)
target_include_directories(cukload_values PUBLIC ..)
target_link_libraries(cukload_values PUBLIC cukload_internal)
# These loops run over whole buffers on the way to every result, and g++ vectorises them only at -O3.
set_property(SOURCE summary.cpp PROPERTY COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
