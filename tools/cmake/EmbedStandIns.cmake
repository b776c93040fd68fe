# Writes the texts in FOLDER (src/source/host_headers) to the header OUTPUT, as string literals.
file(GLOB files ${FOLDER}/stand_ins/*.inc)
set(literals "")
foreach(file IN LISTS files)
  file(READ ${file} text)
  string(APPEND literals "    std::string_view{R\"embedded(${text})embedded\"},\n")
endforeach()
file(READ ${FOLDER}/implicit_macros.txt macros)
file(WRITE ${OUTPUT} "#pragma once\n#include <array>\n#include <string_view>\nnamespace cukload::detail::embedded {\n"
  "inline constexpr std::array stand_ins{\n${literals}};\n"
  "inline constexpr std::string_view implicit_macros = R\"embedded(${macros})embedded\";\n}\n")
