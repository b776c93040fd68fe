# How to run the built command and read its output. The GPU tests use this too.
find_package(nlohmann_json 3 REQUIRED)
cukload_sources(sources support)
add_library(cukload_test_command STATIC ${sources})
cukload_target_defaults(cukload_test_command)
target_link_libraries(cukload_test_command PUBLIC cukload_test_harness nlohmann_json::nlohmann_json)
add_dependencies(cukload_test_command cukload_command)

cukload_add_test(command cukload_test_command)
add_dependencies(test_command cukload_stand_in cukload_vadd_images)
