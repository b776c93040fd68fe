cukload_add_test(safety cukload_test_command cukload_cli)
target_sources(test_safety PRIVATE ../command/machines.cpp)
add_dependencies(test_safety cukload_stand_in cukload_fuzz_seeds)
