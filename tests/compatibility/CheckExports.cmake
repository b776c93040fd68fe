# LIBRARY exports each name in exports.txt, and nothing that the public headers don't declare. Parameters are left out
# of the names, since their spelling varies with the compiler.
cmake_minimum_required(VERSION 3.25)

execute_process(COMMAND ${NM} --dynamic --defined-only --demangle ${LIBRARY}
  OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
string(REGEX REPLACE "\\[abi:[a-z0-9]+\\]|\\([^\n]*" "" symbols "${symbols}")
string(REGEX REPLACE "(^|\n)[0-9a-f]+ [A-Za-z] " ";" exported "${symbols}")
string(STRIP "${exported}" exported)
list(REMOVE_ITEM exported "")
list(REMOVE_DUPLICATES exported)

file(STRINGS ${CMAKE_CURRENT_LIST_DIR}/exports.txt pinned)
foreach(name IN LISTS pinned)
  if(NOT name IN_LIST exported)
    message(SEND_ERROR "no longer exported: ${name}")
  endif()
endforeach()

file(GLOB headers ${CMAKE_CURRENT_LIST_DIR}/../../src/cukload/*.hpp)
set(declarations "")
foreach(header IN LISTS headers)
  file(READ ${header} text)
  string(APPEND declarations "${text}")
endforeach()

list(REMOVE_ITEM exported ${pinned})
foreach(name IN LISTS exported)
  # The function, or the class that it belongs to.
  set(owner "")
  if(name MATCHES "^([a-z ]+ for )?cukload::([A-Za-z0-9_]+)")
    set(owner ${CMAKE_MATCH_2})
  endif()
  if(NOT owner OR owner STREQUAL "detail" OR NOT declarations MATCHES "CUKLOAD_API[^;({]* ${owner}[ (<]")
    message(SEND_ERROR "exported, but not public: ${name}")
  endif()
endforeach()
