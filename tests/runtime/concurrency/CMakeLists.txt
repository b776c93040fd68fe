# The tests of threads again, under ThreadSanitizer. It can't be combined with another sanitizer.
if(CUKLOAD_SANITIZE)
  return()
endif()

include(CheckCXXSourceCompiles)
set(CMAKE_REQUIRED_FLAGS -fsanitize=thread)
set(CMAKE_REQUIRED_QUIET ON)
check_cxx_source_compiles("int main() {}" CUKLOAD_HAS_THREAD_SANITIZER)
if(NOT CUKLOAD_HAS_THREAD_SANITIZER)
  cukload_add_skipped_test(thread_sanitizer "${CMAKE_CXX_COMPILER} can't link a program with -fsanitize=thread")
  return()
endif()

# Only the runtime is compiled again; the linker takes the rest from the ordinary library. The stand-in hides
# itself from the sanitizer: see its `Lock`.
cukload_precompile(cukload_thread_standard_headers -fsanitize=thread -O0 -g1)
file(GLOB_RECURSE folders CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/runtime/*.cpp)
list(TRANSFORM folders REPLACE "/[^/]+$" "")
list(REMOVE_DUPLICATES folders)
cukload_sources(sources ${folders} scenarios)
list(FILTER sources EXCLUDE REGEX "/processes_test\\.cpp$")
cukload_test_executable(thread_sanitizer ${sources} threads_test.cpp)
target_link_options(test_thread_sanitizer PRIVATE -fsanitize=thread)
target_link_libraries(test_thread_sanitizer PRIVATE cukload_stand_in)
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
