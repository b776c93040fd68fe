# These read only source text, so the sanitized build leaves them to the plain one.
if(CUKLOAD_SANITIZE)
  return()
endif()

add_test(NAME layers COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P ${CMAKE_CURRENT_SOURCE_DIR}/CheckIncludes.cmake)

# Each public header compiles by itself, with nothing but its own folder to include from.
file(GLOB headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/src/cukload/*.hpp)
set(includers "")
foreach(header IN LISTS headers)
  file(CONFIGURE OUTPUT alone/${header}.cpp CONTENT "#include <${header}>\n")
  list(APPEND includers alone/${header}.cpp)
endforeach()
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/src/cukload ${CMAKE_CURRENT_BINARY_DIR}/cukload SYMBOLIC)
add_test(NAME public_headers
  COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -Wall -Wextra -Wpedantic -Werror -I. ${includers})
