find_package(CLI11 2.1 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)

add_subdirectory(values)
add_subdirectory(plan)
add_subdirectory(output)
add_subdirectory(check)
add_subdirectory(inspect/page)

cukload_sources(sources ${CMAKE_CURRENT_SOURCE_DIR} against bench completion inspect options product profile run setup trace tune)
add_executable(cukload_command ${sources})
add_executable(cukload::command ALIAS cukload_command)
cukload_target_defaults(cukload_command)
set_target_properties(cukload_command PROPERTIES OUTPUT_NAME cukload)
target_link_libraries(cukload_command PRIVATE cukload_check cukload_page cukload_plan CLI11::CLI11 nlohmann_json::nlohmann_json)
add_dependencies(cukload_command cukload_worker)

# `cukload completion` prints the same scripts that are installed.
set(scripts script.sh script.zsh script.fish)
list(TRANSFORM scripts PREPEND completion/ OUTPUT_VARIABLE script_files)
set(embed_script ${PROJECT_SOURCE_DIR}/tools/cmake/EmbedTexts.cmake)
add_custom_command(OUTPUT generated/completion_scripts.h
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR}/completion "-DFILES=${scripts}"
    -DOUTPUT=generated/completion_scripts.h -P ${embed_script}
  DEPENDS ${script_files} ${embed_script} VERBATIM)
add_custom_target(cukload_completion_scripts DEPENDS generated/completion_scripts.h)
add_dependencies(cukload_generated cukload_completion_scripts)
add_dependencies(cukload_command cukload_completion_scripts)
set_property(SOURCE completion/scripts.cpp PROPERTY INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR}/generated)
