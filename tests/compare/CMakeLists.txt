find_package(Python3 3.11 QUIET COMPONENTS Interpreter)
if(Python3_FOUND)
  add_test(NAME compare COMMAND Python3::Interpreter -B -m unittest compare_test
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/tools/compare)
endif()
