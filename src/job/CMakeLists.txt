# The engine behind the command. It is no part of the library that users link.
find_package(nlohmann_json 3.11 REQUIRED)

cukload_sources(sources
  . bench build capture check plan plan/arguments plan/triton reference reference/python run spec startup tune values values/files)
add_library(cukload_job STATIC ${sources})
cukload_target_defaults(cukload_job)
cukload_compile_by_folder(cukload_job)
target_link_libraries(cukload_job PUBLIC cukload_internal PRIVATE nlohmann_json::nlohmann_json)
cukload_embed_texts(cukload_job reference_server reference/python reference_server.py)
# These loops run over whole buffers on the way to every result, and g++ vectorises them only at -O3.
set_property(SOURCE check/coverage.cpp values/summary.cpp PROPERTY COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
# Unoptimised, they would take minutes over the large buffers in the manual's commands.
if(CUKLOAD_SANITIZE)
  set_source_files_properties(check/coverage.cpp values/summary.cpp
    PROPERTIES COMPILE_OPTIONS -O1 SKIP_PRECOMPILE_HEADERS ON)
endif()

# Debian's CMake package for libzip can't be loaded without its command-line tools.
find_path(CUKLOAD_ZIP_INCLUDE_DIR zip.h)
find_library(CUKLOAD_ZIP_LIBRARY zip)
if(CUKLOAD_ZIP_INCLUDE_DIR AND CUKLOAD_ZIP_LIBRARY)
  set_property(SOURCE values/files/npz.cpp PROPERTY COMPILE_DEFINITIONS CUKLOAD_HAS_LIBZIP)
  target_compile_definitions(cukload_job INTERFACE CUKLOAD_HAS_LIBZIP)
  target_include_directories(cukload_job SYSTEM PRIVATE ${CUKLOAD_ZIP_INCLUDE_DIR})
  target_link_libraries(cukload_job PRIVATE ${CUKLOAD_ZIP_LIBRARY})
else()
  message(WARNING "There is no libzip, so the cukload command won't read .npz files")
endif()
