find_package(CLI11 2.1 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)

# All of the command but `main`, so that tests can link it.
cukload_sources(sources options options/completion output output/trace
  verbs verbs/bench verbs/compile verbs/inspect verbs/inspect/page verbs/profile verbs/run verbs/sanitize verbs/shared verbs/tune
  verbs/attach verbs/startup verbs/vary verbs/watch)
add_library(cukload_cli STATIC ${sources})
cukload_target_defaults(cukload_cli)
cukload_compile_by_folder(cukload_cli)
target_include_directories(cukload_cli PUBLIC .)
target_link_libraries(cukload_cli PUBLIC cukload_job nlohmann_json::nlohmann_json PRIVATE CLI11::CLI11)
# CLI11 is slow to compile, and this is the one file that includes it.
set_property(SOURCE options/parser.cpp PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)

cukload_sources(sources .)
add_executable(cukload_command ${sources})
add_executable(cukload::command ALIAS cukload_command)
cukload_target_defaults(cukload_command)
set_target_properties(cukload_command PROPERTIES OUTPUT_NAME cukload)
target_link_libraries(cukload_command PRIVATE cukload_cli)
add_dependencies(cukload_command cukload_worker cukload_attach)

# `cukload completion` prints the same scripts that are installed.
cukload_embed_texts(cukload_cli completion_scripts options/completion script.sh script.zsh script.fish)
cukload_embed_texts(cukload_cli page_texts verbs/inspect/page page.html page.css overview.js panes.js main.js)
cukload_embed_texts(cukload_cli plot_style verbs/vary plot.css)
