# The Python package. A plain build puts it together in build/python, and pip installs it into a wheel.
if(CUKLOAD_PYTHON)
  set(Python_EXECUTABLE ${CUKLOAD_PYTHON})
endif()
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

cukload_sources(sources .)
nanobind_add_module(cukload_python NB_STATIC NB_SUPPRESS_WARNINGS NOMINSIZE ${sources})
cukload_target_options(cukload_python)
cukload_compile_by_folder(cukload_python)
target_link_libraries(cukload_python PRIVATE cukload_job)
# Another copy of cukload in the same process must not answer for this one.
target_link_options(cukload_python PRIVATE LINKER:--exclude-libs,ALL LINKER:--as-needed)
add_dependencies(cukload_python cukload_command cukload_worker)
set(package ${PROJECT_BINARY_DIR}/python/cukload)
set_target_properties(cukload_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})

if(NOT SKBUILD)
  file(MAKE_DIRECTORY ${package})
  file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/cukload cukload/*.py*)
  foreach(file IN LISTS files)
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/cukload/${file} ${package}/${file} SYMBOLIC)
  endforeach()
  file(CREATE_LINK ../../bin ${package}/bin SYMBOLIC)
  return()
endif()

# The wheel carries every shared library that it needs, but for those of the C and C++ runtimes. An RPATH, unlike a
# RUNPATH, also serves the libraries that those need.
set_target_properties(cukload_python PROPERTIES INSTALL_RPATH $ORIGIN/lib)
foreach(program cukload_command cukload_worker)
  set_target_properties(${program} PROPERTIES INSTALL_RPATH $ORIGIN/../lib)
endforeach()
foreach(binary cukload_python cukload_command cukload_worker)
  target_link_options(${binary} PRIVATE LINKER:--disable-new-dtags)
endforeach()
install(TARGETS cukload_python cukload_command cukload_worker RUNTIME_DEPENDENCY_SET carried
  LIBRARY DESTINATION cukload RUNTIME DESTINATION cukload/bin)
install(TARGETS cukload_attach DESTINATION cukload/bin)
install(RUNTIME_DEPENDENCY_SET carried DESTINATION cukload/lib
  PRE_EXCLUDE_REGEXES "^(ld-linux.*|lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+)\\.so.*)$")
