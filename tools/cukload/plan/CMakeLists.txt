# Binds a command line's arguments to a kernel's parameters, and assumes what is missing.
cukload_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
add_library(cukload_plan STATIC ${sources})
cukload_target_defaults(cukload_plan)
target_include_directories(cukload_plan PUBLIC ..)
target_link_libraries(cukload_plan PUBLIC cukload_values cukload_internal)
