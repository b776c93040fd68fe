# cukload_embed(<target> <file> [NAME <name>] [NAMESPACE <namespace>] [TARGETS <gpu target>...] [CHECK <gpu target>|OFF]
#               [INCLUDE_DIRECTORIES <folder>...] [DEFINES <macro>...] [INSTANTIATE <kernel>...] [LINK <file>...]
#               [SYSTEM_INCLUDE_DIRECTORIES <folder>...] [TOOLKIT_HEADERS] [OPTIONS <option>...])
#
# Builds a file of kernels into <target>, which gets the header <namespace/name.hpp> and in it the function
# `namespace::name()`, whose result goes to `Device::load`. See docs/embedding.md.

cmake_policy(VERSION 3.25)

# Removes the literal if a file that its depfile names has changed or gone.
function(_cukload_embed_remove_stale stem)
  if(NOT EXISTS "${stem}.d")
    file(REMOVE "${stem}.inc")
    return()
  endif()
  # The first rule has each input on an indented line.
  file(READ "${stem}.d" rules)
  string(REPLACE " \\\n" "\n" rules "${rules}")
  string(REGEX REPLACE "\\\\([ \t#:])" "\\1" rules "${rules}")
  string(REPLACE "$$" "$" rules "${rules}")
  string(REGEX MATCHALL "\n  [^\n]+" lines "${rules}")
  foreach(line IN LISTS lines)
    string(SUBSTRING "${line}" 3 -1 input)
    if("${input}" IS_NEWER_THAN "${stem}.inc")
      file(REMOVE "${stem}.inc")
    endif()
  endforeach()
endfunction()

if(CMAKE_SCRIPT_MODE_FILE STREQUAL CMAKE_CURRENT_LIST_FILE)
  _cukload_embed_remove_stale("${stem}")
  return()
endif()

function(_cukload_embed_check_name keyword word)
  set(reserved and asm auto bitand bitor bool break case catch char class compl concept const constexpr continue
    decltype default delete do double else enum explicit export extern false float for friend goto if inline int long
    mutable namespace new noexcept not nullptr operator or private protected public register requires return short
    signed sizeof static struct switch template this throw true try typedef typeid typename union unsigned using
    virtual void volatile while xor)
  if(NOT word MATCHES "^[A-Za-z_][A-Za-z0-9_]*$" OR word IN_LIST reserved)
    message(FATAL_ERROR "cukload_embed: '${word}' can't be a name in C++; give another ${keyword}")
  endif()
endfunction()

# Appends `option` to `words` with each of the values, of which a generator expression may give none or several.
function(_cukload_embed_add option)
  foreach(value IN LISTS ARGN)
    if(value MATCHES "\\$<")
      set(values "$<FILTER:${value},EXCLUDE,^$>")
      list(APPEND words "$<$<NOT:$<STREQUAL:${values},>>:${option}$<JOIN:${values},$<SEMICOLON>${option}>>")
    else()
      list(APPEND words "${option}${value}")
    endif()
  endforeach()
  set(words "${words}" PARENT_SCOPE)
endfunction()

# The same for paths, which are relative to the caller's source folder.
function(_cukload_embed_add_paths option)
  foreach(path IN LISTS ARGN)
    if(NOT path MATCHES "^\\$<")
      cmake_path(ABSOLUTE_PATH path)
    endif()
    _cukload_embed_add(${option} "${path}")
  endforeach()
  set(words "${words}" PARENT_SCOPE)
endfunction()

function(_cukload_embed_find_command variable)
  if(CUKLOAD_EMBED_COMMAND)
    if(NOT IS_ABSOLUTE "${CUKLOAD_EMBED_COMMAND}" OR NOT EXISTS "${CUKLOAD_EMBED_COMMAND}")
      message(FATAL_ERROR "cukload_embed: CUKLOAD_EMBED_COMMAND must be the full path of the cukload command, "
        "and '${CUKLOAD_EMBED_COMMAND}' isn't")
    endif()
    set(${variable} "${CUKLOAD_EMBED_COMMAND}" PARENT_SCOPE)
  elseif(TARGET cukload::command)
    set(${variable} $<TARGET_FILE:cukload::command> PARENT_SCOPE)
  else()
    message(FATAL_ERROR "cukload_embed runs the cukload command, which this cukload was built without. "
      "Set CUKLOAD_BUILD_COMMAND to ON before adding or building cukload, "
      "or set CUKLOAD_EMBED_COMMAND to the path of a cukload command of the same version.")
  endif()
endfunction()

# Declares the function in a header below `headers`, and defines it in `source`, beside the command's literal.
function(_cukload_embed_write headers source path namespace name kind)
  if(kind STREQUAL "image")
    set(type Image)
  else()
    set(type Source)
  endif()
  file(CONFIGURE OUTPUT "${headers}/${path}.hpp" @ONLY CONTENT [=[
// Written by cukload_embed.
#pragma once

#include <cukload/@kind@.hpp>

namespace @namespace@ {

/// The embedded kernels, for `Device::load`. Each call unpacks them anew.
[[nodiscard]] ::cukload::@type@ @name@();

}  // namespace @namespace@
]=])
  string(CONFIGURE [=[
// Written by cukload_embed.
#include <@path@.hpp>

#include <cukload/detail/embedded.hpp>

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Woverlength-strings"
auto @namespace@::@name@() -> ::cukload::@type@ {
  static constexpr char bytes[] =
#include "@name@.inc"
      ;
  return ::cukload::detail::embedded_@kind@({bytes, sizeof bytes - 1});
}
#pragma GCC diagnostic pop
]=] definition @ONLY)
  file(GENERATE OUTPUT "${source}" CONTENT "${definition}")
endfunction()

function(cukload_embed target file)
  cmake_parse_arguments(PARSE_ARGV 2 arg "TOOLKIT_HEADERS" "NAME;NAMESPACE;CHECK"
    "TARGETS;INCLUDE_DIRECTORIES;SYSTEM_INCLUDE_DIRECTORIES;DEFINES;INSTANTIATE;LINK;OPTIONS")
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    list(GET arg_UNPARSED_ARGUMENTS 0 word)
    message(FATAL_ERROR "cukload_embed takes one target and one file, and '${word}' is none of its keywords: "
      "NAME, NAMESPACE, TARGETS, CHECK, INCLUDE_DIRECTORIES, SYSTEM_INCLUDE_DIRECTORIES, TOOLKIT_HEADERS, DEFINES, "
      "INSTANTIATE, LINK and OPTIONS")
  endif()
  # The other lists may well come from an empty variable. Without its targets, a program would come to need NVRTC.
  foreach(keyword NAME NAMESPACE CHECK TARGETS)
    if(keyword IN_LIST ARGN AND "${arg_${keyword}}" STREQUAL "")
      message(FATAL_ERROR "cukload_embed: ${keyword} needs a value")
    endif()
  endforeach()

  if(NOT TARGET "${target}")
    message(FATAL_ERROR "cukload_embed: '${target}' is no target; call add_executable or add_library first")
  endif()
  get_target_property(type ${target} TYPE)
  get_target_property(is_imported ${target} IMPORTED)
  get_target_property(aliased ${target} ALIASED_TARGET)
  if(is_imported OR aliased OR NOT type MATCHES "^(EXECUTABLE|(STATIC|SHARED|MODULE|OBJECT)_LIBRARY)$")
    message(FATAL_ERROR "cukload_embed: '${target}' compiles nothing; name a program or library that is built here")
  endif()

  cmake_path(ABSOLUTE_PATH file)
  get_source_file_property(is_generated "${file}" GENERATED)
  if(IS_DIRECTORY "${file}" OR NOT (is_generated OR EXISTS "${file}"))
    message(FATAL_ERROR "cukload_embed: there is no file '${file}'")
  endif()
  if(NOT DEFINED arg_NAME)
    cmake_path(GET file STEM LAST_ONLY stem)
    string(MAKE_C_IDENTIFIER "${stem}" arg_NAME)
  endif()
  _cukload_embed_check_name(NAME "${arg_NAME}")
  if(NOT DEFINED arg_NAMESPACE)
    set(arg_NAMESPACE embedded)
  endif()
  string(REPLACE "::" ";" scopes "${arg_NAMESPACE}")
  foreach(scope IN LISTS scopes)
    _cukload_embed_check_name(NAMESPACE "${scope}")
  endforeach()
  string(JOIN . step ${target} embed ${scopes} ${arg_NAME})
  if(TARGET ${step})
    message(FATAL_ERROR "cukload_embed: ${target} already has ${arg_NAMESPACE}::${arg_NAME}; give another NAME")
  endif()

  if(DEFINED arg_LINK AND NOT DEFINED arg_TARGETS)
    message(FATAL_ERROR "cukload_embed: LINK needs TARGETS. To link at run time, embed each file by itself "
      "and put the others in CompileOptions::link.")
  endif()
  if(DEFINED arg_TARGETS OR file MATCHES "\\.(ptx|cubin|fatbin)$")
    set(kind image)
    if(DEFINED arg_CHECK)
      message(FATAL_ERROR "cukload_embed: CHECK is for a file that is embedded as source, with no TARGETS")
    endif()
    if(arg_TOOLKIT_HEADERS)
      message(FATAL_ERROR "cukload_embed: TOOLKIT_HEADERS is for a file that is embedded as source, with no TARGETS")
    endif()
  else()
    set(kind source)
    if(NOT DEFINED arg_CHECK)
      set(arg_TARGETS sm_90a)
    elseif(arg_CHECK)
      set(arg_TARGETS ${arg_CHECK})
    endif()
  endif()
  foreach(gpu IN LISTS arg_TARGETS)
    if(NOT gpu MATCHES "^(sm|compute)_[0-9]+[af]?$")
      message(FATAL_ERROR "cukload_embed: '${gpu}' is no GPU target; write sm_90 for machine code or compute_90 for PTX")
    endif()
  endforeach()
  _cukload_embed_find_command(command)

  set(words "")
  _cukload_embed_add(--arch= ${arg_TARGETS})
  _cukload_embed_add_paths(-I ${arg_INCLUDE_DIRECTORIES})
  _cukload_embed_add_paths(--system-include-dir= ${arg_SYSTEM_INCLUDE_DIRECTORIES})
  if(arg_TOOLKIT_HEADERS)
    list(APPEND words --embed-toolkit-headers)
  endif()
  _cukload_embed_add(-D ${arg_DEFINES})
  _cukload_embed_add(--kernel= ${arg_INSTANTIATE})
  _cukload_embed_add_paths(--link= ${arg_LINK})

  set(folder "${CMAKE_CURRENT_BINARY_DIR}/cukload_embed/${target}")
  string(JOIN / path ${scopes} ${arg_NAME})
  set(stem "${folder}/build/${path}")
  get_property(has_configurations GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  if(has_configurations)
    set(stem "${folder}/build/$<CONFIG>/${path}")
  endif()
  _cukload_embed_write("${folder}/include" "${stem}.cpp" ${path} ${arg_NAMESPACE} ${arg_NAME} ${kind})

  # For Make, CMake 3.25 writes a broken rule for a DEPFILE in a folder with a space, so a step of ours reads it.
  set(depfile_use "")
  if(NOT CMAKE_GENERATOR MATCHES "Makefiles")
    set(depfile_use DEPFILE "${stem}.d")
    # These versions drop the escape of a `$` in copying the depfile, and Ninja then never finds that header.
    if(CMAKE_VERSION VERSION_LESS 4.4)
      list(PREPEND depfile_use COMMAND sed -i "s/[$]/&&/g" "${stem}.d")
    endif()
  endif()

  # The build system has its own record of what is up to date, so the user's cache is left alone.
  add_custom_command(OUTPUT "${stem}.inc"
    COMMAND "${command}" compile "${file}" --format embedded-${kind} -o "${stem}.inc" --depfile "${stem}.d" --no-cache
      ${words} ${arg_OPTIONS}
    ${depfile_use}
    DEPENDS "${file}" "${command}"
    COMMENT "Embedding ${arg_NAMESPACE}::${arg_NAME}"
    COMMAND_EXPAND_LISTS VERBATIM)
  # A rule serves only the targets of its own folder, and `target` may be another folder's.
  add_custom_target(${step} DEPENDS "${stem}.inc")
  if(NOT depfile_use)
    add_custom_target(${step}.check
      COMMAND "${CMAKE_COMMAND}" "-Dstem=${stem}" -P "${CMAKE_CURRENT_FUNCTION_LIST_FILE}" VERBATIM)
    add_dependencies(${step} ${step}.check)
  endif()
  add_dependencies(${target} ${step})
  target_sources(${target} PRIVATE "${stem}.cpp")
  target_include_directories(${target} PRIVATE "${folder}/include")
endfunction()
