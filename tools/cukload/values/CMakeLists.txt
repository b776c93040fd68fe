# Numbers and arrays on the host: reading them from text and files, making them, and summing them up.
cukload_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
add_library(cukload_values STATIC ${sources})
cukload_target_defaults(cukload_values)
target_include_directories(cukload_values PUBLIC ..)
target_link_libraries(cukload_values PUBLIC cukload_internal)
# These loops run over whole buffers on the way to every result, and g++ vectorises them only at -O3.
set_property(SOURCE summary.cpp PROPERTY COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
target_link_libraries(cukload_values PRIVATE nlohmann_json::nlohmann_json)

# Debian's CMake package for libzip can't be loaded without its command-line tools.
find_path(CUKLOAD_ZIP_INCLUDE_DIR zip.h)
find_library(CUKLOAD_ZIP_LIBRARY zip)
if(CUKLOAD_ZIP_INCLUDE_DIR AND CUKLOAD_ZIP_LIBRARY)
  set_property(SOURCE npz.cpp PROPERTY COMPILE_DEFINITIONS CUKLOAD_HAS_LIBZIP)
  target_include_directories(cukload_values SYSTEM PRIVATE ${CUKLOAD_ZIP_INCLUDE_DIR})
  target_link_libraries(cukload_values PRIVATE ${CUKLOAD_ZIP_LIBRARY})
else()
  message(WARNING "There is no libzip, so the cukload command won't read .npz files")
endif()
