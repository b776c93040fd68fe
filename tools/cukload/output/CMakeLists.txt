# What the command writes: text for a terminal, JSON and files.
cukload_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
add_library(cukload_output STATIC ${sources})
cukload_target_defaults(cukload_output)
target_include_directories(cukload_output PUBLIC ..)
target_link_libraries(cukload_output PUBLIC cukload_internal nlohmann_json::nlohmann_json)
