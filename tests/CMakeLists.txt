find_package(doctest 2.4 REQUIRED)

# Tests spend their time being compiled, not running.
cukload_precompile(cukload_test_standard_headers -O0)

cukload_sources(sources harness)
add_library(cukload_test_harness STATIC ${sources})
cukload_target_defaults(cukload_test_harness)
target_include_directories(cukload_test_harness PUBLIC .)
target_link_libraries(cukload_test_harness PUBLIC cukload_internal doctest::doctest)
target_compile_definitions(cukload_test_harness PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
# doctest names its cases with __COUNTER__.
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 22)
  target_compile_options(cukload_test_harness PUBLIC -Wno-c2y-extensions)
endif()
set_property(SOURCE harness/paths.cpp PROPERTY COMPILE_DEFINITIONS
  CUKLOAD_SOURCE_DIR="${PROJECT_SOURCE_DIR}" CUKLOAD_BINARY_DIR="${PROJECT_BINARY_DIR}" CUKLOAD_NVCC="${CUKLOAD_NVCC}")

# Makes the sources in the current folder one test program, `test_<name>`, linked to the libraries given.
function(cukload_add_test name)
  cukload_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
  add_executable(test_${name} ${sources})
  cukload_target_defaults(test_${name})
  target_link_libraries(test_${name} PRIVATE cukload_test_harness ${ARGN})
  set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  add_dependencies(test_${name} cukload_worker)
  add_test(NAME ${name} COMMAND test_${name})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900)
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  get_filename_component(folder ${suite} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
