# What threads and processes do with the library, on any driver. The GPU tests use it too.
cukload_sources(scenarios scenarios)
add_library(cukload_test_scenarios OBJECT ${scenarios})
cukload_target_defaults(cukload_test_scenarios)
target_link_libraries(cukload_test_scenarios PUBLIC cukload_test_harness)

cukload_add_test(concurrency cukload_test_scenarios cukload_stand_in)
add_dependencies(test_concurrency cukload_vadd_images)

# It can't be combined with another sanitizer.
if(CUKLOAD_SANITIZE)
  return()
endif()

include(CheckCXXSourceCompiles)
set(CMAKE_REQUIRED_FLAGS -fsanitize=thread)
set(CMAKE_REQUIRED_QUIET ON)
check_cxx_source_compiles("int main() {}" CUKLOAD_HAS_THREAD_SANITIZER)
if(NOT CUKLOAD_HAS_THREAD_SANITIZER)
  add_test(NAME thread_sanitizer
    COMMAND ${CMAKE_COMMAND} -E echo "skipped: ${CMAKE_CXX_COMPILER} can't link a program with -fsanitize=thread")
  set_tests_properties(thread_sanitizer PROPERTIES SKIP_REGULAR_EXPRESSION "skipped: ")
  return()
endif()

# Only the runtime is compiled again; the linker takes the rest from the ordinary library. The stand-in hides
# itself from the sanitizer: see its `Lock`.
cukload_precompile(cukload_thread_standard_headers -fsanitize=thread -O0 -g1)
file(GLOB_RECURSE runtime CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/runtime/*.cpp)
add_executable(test_thread_sanitizer ${runtime} scenarios/handles.cpp scenarios/threads.cpp threads_test.cpp)
cukload_target_defaults(test_thread_sanitizer)
target_link_options(test_thread_sanitizer PRIVATE -fsanitize=thread)
target_link_libraries(test_thread_sanitizer PRIVATE cukload_test_harness cukload_stand_in)
set_target_properties(test_thread_sanitizer PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
add_dependencies(test_thread_sanitizer cukload_vadd_images)

# The sanitizer of g++ 13 and before can't start under the wider address randomisation of recent kernels.
# A container may forbid turning that off.
execute_process(COMMAND setarch -R true RESULT_VARIABLE setarch_status OUTPUT_QUIET ERROR_QUIET)
if(setarch_status EQUAL 0)
  set(fixed_addresses setarch -R)
endif()
add_test(NAME thread_sanitizer COMMAND ${fixed_addresses} $<TARGET_FILE:test_thread_sanitizer>)
set_tests_properties(thread_sanitizer PROPERTIES TIMEOUT 900 ENVIRONMENT TSAN_OPTIONS=halt_on_error=1
  SKIP_REGULAR_EXPRESSION "ThreadSanitizer: unexpected memory mapping")
