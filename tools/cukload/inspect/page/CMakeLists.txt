# The page that `inspect --html` writes. Its markup, style and script are compiled in as string literals.
set(parts page.html page.css overview.js panes.js main.js)
set(embed_script ${PROJECT_SOURCE_DIR}/tools/cmake/EmbedTexts.cmake)
add_custom_command(OUTPUT generated/page_texts.h
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR} "-DFILES=${parts}" -DOUTPUT=generated/page_texts.h
    -P ${embed_script}
  DEPENDS ${parts} ${embed_script} VERBATIM)
add_custom_target(cukload_page_texts DEPENDS generated/page_texts.h)

cukload_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
add_library(cukload_page STATIC ${sources})
add_dependencies(cukload_page cukload_page_texts)
cukload_target_defaults(cukload_page)
target_include_directories(cukload_page PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
target_link_libraries(cukload_page PUBLIC cukload_output)
