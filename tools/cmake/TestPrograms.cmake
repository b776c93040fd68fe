# Builds test programs, and registers each file named *_test.cpp with CTest as a test of its own.

# Registers the cases in `file`, which is relative to tests/, as the test `name`.
function(cukload_add_test name program file)
  add_test(NAME ${name} COMMAND ${program} --source-file=*/tests/${file})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900)
  set_property(GLOBAL APPEND PROPERTY CUKLOAD_REGISTERED_TEST_FILES ${file})
endfunction()

# Registers a test that this build can't run, so that CTest shows it as skipped.
function(cukload_add_skipped_test name reason)
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "skipped: ${reason}")
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "skipped: ")
endfunction()

# Makes `test_<name>` a program in build/tests/bin, from the sources that follow.
function(cukload_test_executable name)
  add_executable(test_${name} ${ARGN})
  cukload_target_defaults(test_${name})
  cukload_compile_by_folder(test_${name})
  target_link_libraries(test_${name} PRIVATE cukload_test_harness)
  set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  add_dependencies(test_${name} cukload_worker)
endfunction()

# Builds `test_<name>` from the sources in and below FOLDERS, which are relative to tests/. It links LIBRARIES, and its
# tests read what the targets in NEEDS build. The file image/formats/ptx_test.cpp becomes the test image/formats/ptx.
function(cukload_test_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "FOLDERS;LIBRARIES;NEEDS")
  set(tests ${PROJECT_SOURCE_DIR}/tests)
  list(TRANSFORM arg_FOLDERS REPLACE ".+" "${tests}/\\0/*.cpp" OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${tests} ${patterns})
  # That folder is a program of its own, on the public library.
  list(FILTER files EXCLUDE REGEX "^compatibility/api/")

  list(TRANSFORM files REPLACE "^(.+)/[^/]+$" "${tests}/\\1" OUTPUT_VARIABLE folders)
  list(REMOVE_DUPLICATES folders)
  cukload_sources(sources ${folders})
  cukload_test_executable(${name} ${sources})
  target_link_libraries(test_${name} PRIVATE ${arg_LIBRARIES})
  if(arg_NEEDS)
    add_dependencies(test_${name} ${arg_NEEDS})
  endif()

  foreach(file IN LISTS files)
    if(file MATCHES "^(.+)_test\\.cpp$")
      cukload_add_test(${CMAKE_MATCH_1} test_${name} ${file})
    endif()
  endforeach()
endfunction()

# Stops the configuration if a file of tests is in no program.
function(cukload_require_all_tests_registered)
  set(tests ${PROJECT_SOURCE_DIR}/tests)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${tests} ${tests}/*_test.cpp)
  get_property(registered GLOBAL PROPERTY CUKLOAD_REGISTERED_TEST_FILES)
  list(REMOVE_ITEM files ${registered})
  if(files)
    list(JOIN files ", " files)
    message(FATAL_ERROR "No test program has ${files}. Add the folder to one in tests/CMakeLists.txt.")
  endif()
endfunction()
