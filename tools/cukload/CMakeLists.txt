find_package(CLI11 2.1 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)

add_subdirectory(values)
add_subdirectory(plan)
add_subdirectory(output)
add_subdirectory(inspect/page)

cukload_sources(sources ${CMAKE_CURRENT_SOURCE_DIR} inspect options product run)
add_executable(cukload_command ${sources})
cukload_target_defaults(cukload_command)
set_target_properties(cukload_command PROPERTIES OUTPUT_NAME cukload)
target_link_libraries(cukload_command PRIVATE cukload_page cukload_plan CLI11::CLI11 nlohmann_json::nlohmann_json)
add_dependencies(cukload_command cukload_worker)
