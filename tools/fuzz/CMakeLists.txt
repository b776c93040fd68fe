# Every build compiles libFuzzer's entry points, and clang's sanitized builds link them. Only in the one that
# `tools/dev fuzz` makes does the code report its coverage.
add_library(cukload_fuzz_entry OBJECT main.cpp)
cukload_target_defaults(cukload_fuzz_entry)
target_include_directories(cukload_fuzz_entry PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(cukload_fuzz_entry PUBLIC cukload_cli)
set_property(SOURCE main.cpp PROPERTY COMPILE_DEFINITIONS
  CUKLOAD_SOURCE_DIR="${PROJECT_SOURCE_DIR}" CUKLOAD_BINARY_DIR="${PROJECT_BINARY_DIR}")
if(NOT (CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND CUKLOAD_SANITIZE MATCHES "address"))
  return()
endif()

cukload_sources(checks ${PROJECT_SOURCE_DIR}/tests/fuzz)
list(FILTER checks EXCLUDE REGEX "_test\\.cpp$")
add_executable(cukload_fuzzer ${checks})
cukload_target_defaults(cukload_fuzzer)
cukload_compile_by_folder(cukload_fuzzer)
set_target_properties(cukload_fuzzer PROPERTIES OUTPUT_NAME fuzzer RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(cukload_fuzzer PRIVATE cukload_fuzz_entry)
target_link_options(cukload_fuzzer PRIVATE -fsanitize=fuzzer LINKER:--wrap=sysconf)
add_dependencies(cukload_fuzzer cukload_fuzz_seeds)
