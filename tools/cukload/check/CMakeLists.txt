# Whether a launch's results are right and complete, and the words for that.
cukload_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
add_library(cukload_check STATIC ${sources})
cukload_target_defaults(cukload_check)
target_include_directories(cukload_check PUBLIC ..)
target_link_libraries(cukload_check PUBLIC cukload_output cukload_plan)
# Its loops run over whole buffers on the way to every result, and g++ vectorises them only at -O3.
set_property(SOURCE coverage.cpp PROPERTY COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
