# One program holds every benchmark. Only `tools/dev benchmarks` builds it.
find_package(nlohmann_json 3 REQUIRED)
cukload_sources(sources ${CMAKE_CURRENT_SOURCE_DIR} harness)
add_executable(cukload_benchmarks EXCLUDE_FROM_ALL ${sources})
cukload_target_defaults(cukload_benchmarks)
cukload_compile_by_folder(cukload_benchmarks)
target_include_directories(cukload_benchmarks PRIVATE ..)
# The library that users link comes first, so that it answers for the public API: it is what is measured.
# The tests' harness adds paths and child processes.
target_link_libraries(cukload_benchmarks PRIVATE cukload::cukload cukload_test_harness nlohmann_json::nlohmann_json)
set_target_properties(cukload_benchmarks PROPERTIES
  OUTPUT_NAME benchmarks RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/benchmarks)
set_property(SOURCE header_time.cpp PROPERTY COMPILE_DEFINITIONS CUKLOAD_CXX="${CMAKE_CXX_COMPILER}")
add_dependencies(cukload_benchmarks cukload_stand_in cukload_command cukload_worker)
