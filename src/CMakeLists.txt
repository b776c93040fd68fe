# The sources are compiled once, and linked into two libraries:
#   cukload           what users link: only the public API is exported
#   cukload_internal  what the command and the tests link: static, with the internal headers
set(private_dependencies fmt::fmt cukload::zstd cukload::lz4 OpenSSL::Crypto Threads::Threads ${CMAKE_DL_LIBS})

cukload_sources(sources
  support support/os support/toolkit
  image image/arguments image/binary image/formats image/names
  source source/host_headers source/host_code source/launches source/parity source/preprocess
  compile compile/cache compile/flags compile/inputs compile/link compile/nvcc compile/nvrtc compile/pch
  compile/requests compile/signatures compile/workers
  runtime runtime/graph runtime/kernel_cache runtime/launch runtime/memory runtime/reclaim
  inspect measure tuning)
add_library(cukload_objects OBJECT ${sources})
cukload_target_defaults(cukload_objects)
cukload_compile_by_folder(cukload_objects)
target_include_directories(cukload_objects PRIVATE .)
target_link_libraries(cukload_objects PRIVATE ${private_dependencies} cukload::cuda_headers)
set(CUKLOAD_NVFATBIN_DIR "" CACHE PATH "A folder with libnvfatbin, for a toolkit that lacks it")
set(CUKLOAD_CUDA_PROGRAMS_DIR ${PROJECT_SOURCE_DIR}/.deps/cuda-programs CACHE PATH
  "A folder with nvdisasm, for a toolkit that lacks it")
include(${PROJECT_SOURCE_DIR}/tools/cmake/BuildInfo.cmake)
cukload_define_build_info(support/toolkit/build_info.cpp)

file(GLOB_RECURSE every_source CONFIGURE_DEPENDS *)
list(FILTER every_source EXCLUDE REGEX "/src/(attach|job|python)/")
set(build_id_script ${PROJECT_SOURCE_DIR}/tools/cmake/WriteBuildId.cmake)
add_custom_command(OUTPUT generated/build_id.hpp
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR} -DOUTPUT=generated/build_id.hpp -P ${build_id_script}
  DEPENDS ${every_source} ${build_id_script} VERBATIM)
file(GLOB stand_ins CONFIGURE_DEPENDS source/host_headers/stand_ins/*.inc)
set(embed_script ${PROJECT_SOURCE_DIR}/tools/cmake/EmbedStandIns.cmake)
add_custom_command(OUTPUT generated/stand_ins.h
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR}/source/host_headers -DOUTPUT=generated/stand_ins.h
    -P ${embed_script}
  DEPENDS ${stand_ins} source/host_headers/implicit_macros.txt ${embed_script} VERBATIM)
add_custom_target(cukload_generated DEPENDS generated/build_id.hpp generated/stand_ins.h)
add_dependencies(cukload_objects cukload_generated)
set_property(SOURCE support/toolkit/build_info.cpp source/host_headers/catalogue.cpp
  PROPERTY INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR}/generated)
# The sanitized build isn't optimised, which compiles sooner. These would then take minutes to reach the limit on tokens.
if(CUKLOAD_SANITIZE)
  set_source_files_properties(source/lexer.cpp source/macros.cpp PROPERTIES COMPILE_OPTIONS -O1 SKIP_PRECOMPILE_HEADERS ON)
endif()

add_library(cukload $<TARGET_OBJECTS:cukload_objects>)
add_library(cukload::cukload ALIAS cukload)
cukload_target_defaults(cukload)
# This folder as an include path would show a consumer the internal headers too.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/cukload ${PROJECT_BINARY_DIR}/include/cukload SYMBOLIC)
target_include_directories(cukload PUBLIC $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>)
target_compile_features(cukload PUBLIC cxx_std_20)
add_dependencies(cukload cukload_worker)
if(BUILD_SHARED_LIBS)
  target_link_libraries(cukload PRIVATE "$<BUILD_INTERFACE:${private_dependencies}>")
else()
  target_link_libraries(cukload PRIVATE ${private_dependencies})
  # CMake puts a link folder in a program's run path, until that is installed. The library seeks its worker there.
  target_link_directories(cukload INTERFACE
    $<BUILD_INTERFACE:$<TARGET_FILE_DIR:cukload_worker>> $<INSTALL_INTERFACE:$<TARGET_FILE_DIR:cukload::worker>>)
endif()
set_target_properties(cukload PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
if(BUILD_SHARED_LIBS)
  target_link_options(cukload PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  set_property(TARGET cukload APPEND PROPERTY LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
endif()

add_library(cukload_internal STATIC EXCLUDE_FROM_ALL $<TARGET_OBJECTS:cukload_objects>)
cukload_target_defaults(cukload_internal)
target_include_directories(cukload_internal PUBLIC .)
target_link_libraries(cukload_internal PUBLIC ${private_dependencies} cukload::cuda_headers)
