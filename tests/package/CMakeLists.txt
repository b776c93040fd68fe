# cukload as others get it: installed, packaged, or built inside their project.

# Never built: it gives the linter a command for the consumer's source.
add_library(cukload_test_consumer OBJECT EXCLUDE_FROM_ALL consumer/main.cpp)
cukload_target_options(cukload_test_consumer)
target_link_libraries(cukload_test_consumer PRIVATE cukload::cukload)

find_package(Python3 3.11 QUIET COMPONENTS Interpreter)
# A program can't link a sanitized library without being built so itself.
if(NOT Python3_FOUND OR CUKLOAD_SANITIZE OR NOT CUKLOAD_INSTALL OR NOT CUKLOAD_BUILD_COMMAND OR NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

foreach(name IN ITEMS installed archives subproject completion)
  add_test(NAME package_${name} COMMAND Python3::Interpreter -B -m unittest --verbose ${name}_test
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(package_${name} PROPERTIES TIMEOUT 1800 SKIP_REGULAR_EXPRESSION "\nOK \\(skipped="
    ENVIRONMENT "CUKLOAD_BINARY_DIR=${PROJECT_BINARY_DIR};CUKLOAD_CXX=${CMAKE_CXX_COMPILER}")
endforeach()
# Each of these has CMake write its list of installed files in the build folder.
set_tests_properties(package_installed package_archives package_completion PROPERTIES RESOURCE_LOCK install_manifest)
# It compiles the library again, and so should start first.
set_tests_properties(package_subproject PROPERTIES COST 300)
