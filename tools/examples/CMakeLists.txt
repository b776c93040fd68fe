# Each example uses only what an application can: the public headers and cukload::cukload.
add_executable(fused_elementwise fused_elementwise/main.cpp)
cukload_target_defaults(fused_elementwise)
target_link_libraries(fused_elementwise PRIVATE cukload::cukload)
set_target_properties(fused_elementwise PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)

add_test(NAME fused_elementwise COMMAND fused_elementwise square negate sigmoid square)
set_tests_properties(fused_elementwise PROPERTIES
  ENVIRONMENT CUKLOAD_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache
  PASS_REGULAR_EXPRESSION "before linking: 5 calls\nwith LTO: 0 calls.*(match the CPU|not run: )")

add_executable(graph_example graph/main.cpp)
cukload_target_defaults(graph_example)
target_link_libraries(graph_example PRIVATE cukload::cukload)
set_target_properties(graph_example PROPERTIES OUTPUT_NAME graph RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)

add_test(NAME graph_example COMMAND graph_example)
set_tests_properties(graph_example PROPERTIES
  ENVIRONMENT CUKLOAD_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache SKIP_RETURN_CODE 77)
