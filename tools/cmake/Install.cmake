# What is installed. Each part refers to the others by a relative path, so that the whole can be moved.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME cukload)
set(worker_folder ${CMAKE_INSTALL_LIBEXECDIR}/cukload)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/cukload)
set(staging ${PROJECT_BINARY_DIR}/package)
get_target_property(library_type cukload TYPE)

# Sets `variable` to the way from one folder of the install to another. Either may have been given as absolute.
function(cukload_installed_route variable from to)
  cmake_path(ABSOLUTE_PATH from BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX})
  cmake_path(ABSOLUTE_PATH to BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX})
  cmake_path(RELATIVE_PATH to BASE_DIRECTORY ${from} OUTPUT_VARIABLE ${variable})
  return(PROPAGATE ${variable})
endfunction()

# The usual layouts are searched anyway: see worker_program.cpp.
function(cukload_lead_to_worker target folder)
  cukload_installed_route(route ${folder} ${worker_folder})
  if(NOT route MATCHES "^\\.\\./(\\.\\./)?libexec/cukload$")
    set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH $ORIGIN/${route})
  endif()
endfunction()

cukload_lead_to_worker(cukload ${CMAKE_INSTALL_LIBDIR})
set_target_properties(cukload_worker PROPERTIES EXPORT_NAME worker)
install(TARGETS cukload EXPORT cukload_targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS cukload_worker EXPORT cukload_targets DESTINATION ${worker_folder})
install(DIRECTORY src/cukload TYPE INCLUDE FILES_MATCHING PATTERN *.hpp)
install(FILES README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)

if(CUKLOAD_BUILD_COMMAND)
  cukload_lead_to_worker(cukload_command ${CMAKE_INSTALL_BINDIR})
  set_target_properties(cukload_command PROPERTIES EXPORT_NAME command)
  install(TARGETS cukload_command EXPORT cukload_targets)
  install(TARGETS cukload_attach DESTINATION ${worker_folder})
  set(scripts tools/cukload/options/completion)
  install(FILES ${scripts}/script.sh DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME cukload)
  install(FILES ${scripts}/script.zsh DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions RENAME _cukload)
  install(FILES ${scripts}/script.fish DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d RENAME cukload.fish)
endif()

# For find_package.
install(EXPORT cukload_targets NAMESPACE cukload:: FILE cukloadTargets.cmake DESTINATION ${package_folder})
configure_file(tools/cmake/cukloadConfig.cmake.in ${staging}/cukloadConfig.cmake @ONLY)
# Source that builds against one release builds against each later one.
write_basic_package_version_file(${staging}/cukloadConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
file(GLOB embedding CONFIGURE_DEPENDS tools/cmake/CukloadEmbed*.cmake)
install(FILES ${staging}/cukloadConfig.cmake ${staging}/cukloadConfigVersion.cmake ${embedding}
  DESTINATION ${package_folder})

# For pkg-config. An install holds one kind of library, so what a static one needs doesn't wait for --static.
cukload_installed_route(pc_prefix ${CMAKE_INSTALL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
cukload_installed_route(pc_headers ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_INCLUDEDIR})
cukload_installed_route(pc_libraries ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_LIBDIR})
cukload_installed_route(pc_worker ${CMAKE_INSTALL_PREFIX} ${worker_folder})
set(pc_requires "")
set(pc_link_flags "")
if(library_type STREQUAL "STATIC_LIBRARY")
  set(pc_requires " fmt libzstd liblz4 libcrypto")
  set(pc_link_flags " -pthread -ldl -Wl,-rpath,\${workerdir}")
endif()
configure_file(tools/cmake/cukload.pc.in ${staging}/cukload.pc @ONLY)
install(FILES ${staging}/cukload.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
