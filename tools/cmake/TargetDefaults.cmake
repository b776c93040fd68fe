# The language level, visibility and warnings of every target in this project. None reaches a consumer.
function(cukload_target_options target)
  set_target_properties(${target} PROPERTIES
    CXX_STANDARD 20
    CXX_STANDARD_REQUIRED ON
    CXX_EXTENSIONS OFF
    CXX_SCAN_FOR_MODULES OFF
    CXX_VISIBILITY_PRESET hidden
    VISIBILITY_INLINES_HIDDEN ON
    POSITION_INDEPENDENT_CODE ON
    COMPILE_WARNING_AS_ERROR ${CUKLOAD_WERROR})
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wsign-conversion -Wold-style-cast -Wnon-virtual-dtor
    $<$<CONFIG:Release>:-O2>)
  if(CUKLOAD_SANITIZE)
    target_compile_options(${target} PRIVATE
      -fsanitize=${CUKLOAD_SANITIZE} -fno-sanitize-recover=all -g1 -D_GLIBCXX_ASSERTIONS)
    target_link_options(${target} PRIVATE -fsanitize=${CUKLOAD_SANITIZE})
  endif()
  # g++ 12 sees overlapping copies in ordinary string concatenation (GCC bug 105329).
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    target_compile_options(${target} PRIVATE -Wno-restrict)
  endif()
endfunction()

# Precompiles the common standard headers for the targets that follow, in this folder and below, which saves two
# fifths of the build. Those targets get the compiler options given here. CMAKE_DISABLE_PRECOMPILE_HEADERS turns it off.
function(cukload_precompile name)
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "")
  add_library(${name} OBJECT EXCLUDE_FROM_ALL ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  cukload_target_options(${name})
  target_compile_options(${name} PRIVATE ${ARGN} $<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang\ -fno-pch-timestamp>)
  target_precompile_headers(${name} PRIVATE <algorithm> <array> <atomic> <charconv> <chrono> <cmath> <filesystem>
    <functional> <map> <memory> <mutex> <optional> <set> <span> <string> <thread> <unordered_map> <vector>)
  set(cukload_precompiled ${name} PARENT_SCOPE)
  set(cukload_precompiled_options ${ARGN} PARENT_SCOPE)
endfunction()

# The options above, and the precompiled headers in force.
function(cukload_target_defaults target)
  cukload_target_options(${target})
  if(cukload_precompiled)
    # A program would get -fPIE, which headers that were compiled with -fPIC don't fit.
    target_compile_options(${target} PRIVATE -fPIC ${cukload_precompiled_options})
    target_precompile_headers(${target} REUSE_FROM ${cukload_precompiled})
  endif()
endfunction()

# Sets `variable` to the C++ sources directly inside the folders given. Each folder is a group for
# `cukload_compile_by_folder`.
function(cukload_sources variable)
  set(sources "")
  foreach(folder IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH folder NORMALIZE)
    string(REGEX REPLACE "/$" "" folder ${folder})
    file(GLOB in_folder CONFIGURE_DEPENDS ${folder}/*.cpp)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE group)
    string(MAKE_C_IDENTIFIER ${group} group)
    set_property(SOURCE ${in_folder} PROPERTY UNITY_GROUP ${group})
    list(APPEND sources ${in_folder})
  endforeach()
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()

# Compiles the target's sources from each folder as one file, so the names in their unnamed namespaces must differ.
# CUKLOAD_UNITY_BUILD turns that off.
function(cukload_compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${CUKLOAD_UNITY_BUILD} UNITY_BUILD_MODE GROUP)
endfunction()

# Links the targets that follow, in this folder and below, with the fastest linker that is installed.
function(cukload_link_quickly)
  include(CheckLinkerFlag)
  set(CMAKE_REQUIRED_QUIET ON)
  foreach(linker IN ITEMS lld gold)
    check_linker_flag(CXX -fuse-ld=${linker} CUKLOAD_HAS_LINKER_${linker})
    if(CUKLOAD_HAS_LINKER_${linker})
      add_link_options(-fuse-ld=${linker})
      return()
    endif()
  endforeach()
endfunction()

# Compiles the files in `folder` that follow into `target`, as string literals in the header `name`.h.
function(cukload_embed_texts target name folder)
  set(script ${PROJECT_SOURCE_DIR}/tools/cmake/EmbedTexts.cmake)
  list(TRANSFORM ARGN PREPEND ${folder}/ OUTPUT_VARIABLE files)
  add_custom_command(OUTPUT generated/${name}.h
    COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR}/${folder} "-DFILES=${ARGN}"
      -DOUTPUT=generated/${name}.h -P ${script}
    DEPENDS ${files} ${script} VERBATIM)
  add_custom_target(cukload_${name} DEPENDS generated/${name}.h)
  add_dependencies(cukload_generated cukload_${name})
  add_dependencies(${target} cukload_${name})
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
endfunction()
