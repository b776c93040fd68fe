# It isn't compiled as one file, so that the benchmarks can link its paths without its `main`.
cukload_sources(sources .)
add_library(cukload_test_harness STATIC ${sources})
cukload_target_defaults(cukload_test_harness)
target_include_directories(cukload_test_harness PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(cukload_test_harness PUBLIC cukload_internal doctest::doctest)
target_compile_definitions(cukload_test_harness PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
# doctest names its cases with __COUNTER__.
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 22)
  target_compile_options(cukload_test_harness PUBLIC -Wno-c2y-extensions)
endif()
set_property(SOURCE paths.cpp PROPERTY COMPILE_DEFINITIONS
  CUKLOAD_SOURCE_DIR="${PROJECT_SOURCE_DIR}" CUKLOAD_BINARY_DIR="${PROJECT_BINARY_DIR}" CUKLOAD_NVCC="${CUKLOAD_NVCC}")

# How to run the built command, with or without the stand-in driver, and read its output.
cukload_sources(sources command)
add_library(cukload_test_command STATIC ${sources})
cukload_target_defaults(cukload_test_command)
cukload_compile_by_folder(cukload_test_command)
target_link_libraries(cukload_test_command PUBLIC cukload_test_harness nlohmann_json::nlohmann_json)
add_dependencies(cukload_test_command cukload_command cukload_stand_in)
