# A recording stand-in for the driver: see stand_in.hpp.
# The benchmarks time launches through it, so it is optimised like the library.
set(cukload_precompiled cukload_standard_headers)
set(cukload_precompiled_options "")
cukload_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
add_library(cukload_stand_in SHARED ${sources})
cukload_target_defaults(cukload_stand_in)
cukload_compile_by_folder(cukload_stand_in)
target_include_directories(cukload_stand_in PUBLIC ..)
target_link_libraries(cukload_stand_in PRIVATE cukload_internal)
set_target_properties(cukload_stand_in PROPERTIES
  OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/stand_in)
target_link_options(cukload_stand_in
  # Its copy of the image reader must not replace the one under test.
  PRIVATE LINKER:--exclude-libs,ALL
  # RPATH, unlike RUNPATH, wins over a real driver on LD_LIBRARY_PATH.
  INTERFACE LINKER:--disable-new-dtags)
