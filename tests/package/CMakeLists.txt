# cukload as others get it: installed, packaged, or built inside their project.

# Never built: it gives the linter a command for the consumer's source.
add_library(cukload_test_consumer OBJECT EXCLUDE_FROM_ALL consumer/main.cpp)
cukload_target_options(cukload_test_consumer)
target_link_libraries(cukload_test_consumer PRIVATE cukload::cukload)

# A program can't link a sanitized library without being built so itself, so these are left to the plain build.
if(CUKLOAD_SANITIZE)
  return()
elseif(NOT Python3_FOUND)
  cukload_add_skipped_test(package "there is no Python 3.11")
  return()
elseif(NOT (CUKLOAD_INSTALL AND CUKLOAD_BUILD_COMMAND AND PROJECT_IS_TOP_LEVEL))
  cukload_add_skipped_test(package "this needs a top-level build with CUKLOAD_INSTALL and CUKLOAD_BUILD_COMMAND")
  return()
endif()

foreach(name IN ITEMS installed archives subproject completion)
  add_test(NAME package/${name} COMMAND Python3::Interpreter -B -m unittest --verbose ${name}_test
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(package/${name} PROPERTIES TIMEOUT 1800 SKIP_REGULAR_EXPRESSION "\nOK \\(skipped="
    ENVIRONMENT "CUKLOAD_BINARY_DIR=${PROJECT_BINARY_DIR};CUKLOAD_CXX=${CMAKE_CXX_COMPILER}")
endforeach()
# Each of these has CMake write its list of installed files in the build folder.
set_tests_properties(package/installed package/archives package/completion PROPERTIES RESOURCE_LOCK install_manifest)
# It compiles the library again, and so should start first.
set_tests_properties(package/subproject PROPERTIES COST 300)
