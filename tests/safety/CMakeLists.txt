cukload_add_test(safety cukload_test_command cukload_output)
target_sources(test_safety PRIVATE ../command/machines.cpp
  ${PROJECT_SOURCE_DIR}/tools/cukload/product/depfile.cpp ${PROJECT_SOURCE_DIR}/tools/cukload/run/printf_capture.cpp)
add_dependencies(test_safety cukload_stand_in cukload_fuzz_seeds)
