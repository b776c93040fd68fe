cukload_add_test(memory cukload_stand_in)
target_sources(test_memory PRIVATE ../runtime/fixture.cpp)
