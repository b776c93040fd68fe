find_package(doctest 2.4 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(Python3 3.11 QUIET COMPONENTS Interpreter)
include(${PROJECT_SOURCE_DIR}/tools/cmake/TestPrograms.cmake)

# Tests spend their time being compiled and linked, not running.
cukload_precompile(cukload_test_standard_headers -O0)
cukload_link_quickly()

# These folders build the harness, the stand-in driver and the tests' inputs, or register tests that aren't doctest's.
file(GLOB_RECURSE lists CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CMakeLists.txt)
list(FILTER lists EXCLUDE REGEX "^(CMakeLists.txt$|cases/|package/consumer/)")
foreach(list_file IN LISTS lists)
  get_filename_component(folder ${list_file} DIRECTORY)
  add_subdirectory(${folder})
endforeach()

# A program that links the stand-in finds no other driver. The GPU's tests and the manual's must not link it.
cukload_test_program(image FOLDERS support image inspect
  NEEDS cukload_test_images cukload_host_binaries cukload_slow_library)
cukload_test_program(source FOLDERS source)
cukload_test_program(compile FOLDERS compile LIBRARIES cukload_test_command NEEDS cukload_link_inputs)
cukload_test_program(runtime FOLDERS runtime measure tuning LIBRARIES cukload_test_command cukload_stand_in
  NEEDS cukload_vadd_images cukload_host_binaries)
cukload_test_program(job FOLDERS job LIBRARIES cukload_cli cukload_stand_in)
cukload_test_program(command FOLDERS command cmake compatibility docs LIBRARIES cukload_test_command cukload_cli
  NEEDS cukload cukload_examples cukload_vadd_images cukload_fuzz_seeds)
cukload_test_program(fuzz FOLDERS fuzz LIBRARIES cukload_cli NEEDS cukload_fuzz_seeds)
cukload_test_program(gpu FOLDERS gpu LIBRARIES cukload_test_command cukload_job
  NEEDS cukload_examples cukload_vadd_images cukload_host_binaries cukload_link_inputs)
cukload_require_all_tests_registered()

if(CUKLOAD_SANITIZE MATCHES "address")
  target_compile_definitions(test_runtime PRIVATE CUKLOAD_HAS_ADDRESS_SANITIZER)
endif()
target_compile_definitions(test_command PRIVATE CUKLOAD_CMAKE="${CMAKE_COMMAND}" CUKLOAD_CXX="${CMAKE_CXX_COMPILER}")
target_link_options(test_fuzz PRIVATE LINKER:--wrap=sysconf)

# Some scenarios run on the GPU as well as on the stand-in.
cukload_sources(scenarios runtime/concurrency/scenarios)
target_sources(test_gpu PRIVATE ${scenarios} job/several_jobs.cpp)
cukload_add_test(gpu/processes test_gpu runtime/concurrency/scenarios/processes_test.cpp)

# The GPU's tests time kernels and measure free memory, so they take turns.
get_directory_property(gpu_tests TESTS)
list(FILTER gpu_tests INCLUDE REGEX "^gpu/")
set_tests_properties(${gpu_tests} PROPERTIES RESOURCE_LOCK gpu)

# The longest tests start first, so that no core is left waiting at the end.
set_tests_properties(docs/commands runtime/faults/each_call cmake/embed PROPERTIES COST 100)
