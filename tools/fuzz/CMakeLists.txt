# A project of its own, so that only the parsers are compiled a second time. `tools/dev fuzz` builds it with clang.
cmake_minimum_required(VERSION 3.25)
project(cukload_fuzz LANGUAGES CXX)

get_filename_component(root ../.. ABSOLUTE)
include(${root}/tools/cmake/Dependencies.cmake)
include(${root}/tools/cmake/TargetDefaults.cmake)
set(CUKLOAD_WERROR OFF)
set(CUKLOAD_SANITIZE address,undefined)
# Sections let the linker drop the few functions beside the parsers that need the rest of the library.
add_compile_options(-O1 -fno-omit-frame-pointer -fsanitize=fuzzer-no-link -ffunction-sections)
cukload_precompile(standard_headers)

set(host ${root}/src/source/host)
file(GLOB stand_ins CONFIGURE_DEPENDS ${host}/stand_ins/*.inc)
add_custom_command(OUTPUT generated/stand_ins.h
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${host} -DOUTPUT=generated/stand_ins.h -P ${root}/tools/cmake/EmbedStandIns.cmake
  DEPENDS ${stand_ins} ${host}/implicit_macros.txt VERBATIM)

file(GLOB_RECURSE parsers CONFIGURE_DEPENDS
  ${root}/src/image/*.cpp ${root}/src/source/*.cpp ${root}/tools/cukload/values/*.cpp ${root}/tools/cukload/plan/*.cpp)
list(FILTER parsers EXCLUDE REGEX "/(values/(compare|summary)|plan/argument_list)\\.cpp$")
foreach(name IN ITEMS
    compile/cache/entry_format compile/link/read_object compile/link/read_symbols inspect/file_name inspect/ptx_listing
    runtime/launch_shape runtime/tensor_map_rules support/costs support/encoding support/error support/file
    support/integer_literal support/phase_timer support/sha256 support/text)
  list(APPEND parsers ${root}/src/${name}.cpp)
endforeach()
add_library(parsers STATIC ${parsers} generated/stand_ins.h)
cukload_target_defaults(parsers)
target_include_directories(parsers PUBLIC ${root}/src ${root}/tools/cukload ${CMAKE_CURRENT_BINARY_DIR}/generated)
target_link_libraries(parsers PUBLIC fmt::fmt cukload::zstd cukload::lz4 OpenSSL::Crypto cukload::cuda_headers)

set(checks ${root}/tests/fuzz)
add_executable(fuzzer main.cpp ${checks}/check_code.cpp ${checks}/check_data.cpp ${checks}/targets.cpp)
cukload_target_defaults(fuzzer)
target_include_directories(fuzzer PRIVATE ${root}/tests)
set_property(SOURCE main.cpp PROPERTY COMPILE_DEFINITIONS
  CUKLOAD_SOURCE_DIR="${root}" CUKLOAD_BINARY_DIR="${PROJECT_BINARY_DIR}/..")
target_link_libraries(fuzzer PRIVATE parsers)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer LINKER:--gc-sections LINKER:--wrap=sysconf)
