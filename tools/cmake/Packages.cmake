# `cpack` makes a tarball of the install and, on Debian and its like, a .deb.

set(CPACK_GENERATOR TGZ)
if(EXISTS /etc/debian_version)
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_PACKAGE_VENDOR cukload)
set(CPACK_PACKAGE_CONTACT cukload CACHE STRING "Who a package names as its maintainer")
set(CPACK_PACKAGE_DESCRIPTION "A C++20 library, and a command built on it, that take a CUDA kernel as source,
PTX, a cubin or a fatbin, and launch it with checked arguments.")
string(TOLOWER cukload-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR} CPACK_PACKAGE_FILE_NAME)
set(CPACK_STRIP_FILES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/OpenPackedFolders.cmake)
set(CPACK_VERBATIM_VARIABLES ON)
# A source package would take the build folders and .deps too, so there is none: `git archive` makes a better one.
set(CPACK_SOURCE_OUTPUT_CONFIG_FILE ${PROJECT_BINARY_DIR}/package/UnusedSourceConfig.cmake)

# The driver and the toolkit come from many places, and are opened only when needed: the package asks for neither.
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
if(BUILD_SHARED_LIBS)
  # This also makes the package run ldconfig.
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
else()
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "libfmt-dev, liblz4-dev, libssl-dev, libzstd-dev")
endif()

include(CPack)
