# Writes each of FILES in FOLDER to the header OUTPUT as a string literal: page.css becomes `embedded::page_css`.
set(literals "")
foreach(file IN LISTS FILES)
  file(READ ${FOLDER}/${file} text)
  string(MAKE_C_IDENTIFIER ${file} name)
  string(APPEND literals "inline constexpr std::string_view ${name} = R\"embedded(${text})embedded\";\n")
endforeach()
file(WRITE ${OUTPUT} "#pragma once\n#include <string_view>\nnamespace cukload::embedded {\n${literals}}\n")
