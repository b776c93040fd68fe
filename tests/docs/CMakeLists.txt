cukload_add_test(docs cukload_test_command)
add_dependencies(test_docs cukload_stand_in)
set_property(SOURCE snippets_test.cpp PROPERTY COMPILE_DEFINITIONS CUKLOAD_CXX="${CMAKE_CXX_COMPILER}")
