# Compiles the version, and the folders with parts of CUDA that the build was given, into `source`.

# A folder inside the checkout becomes relative to the build folder, and only what runs from there uses it.
function(cukload_folder_to_compile_in variable folder)
  file(REAL_PATH ${PROJECT_SOURCE_DIR} real_checkout)
  file(REAL_PATH ${CMAKE_BINARY_DIR} real_build)
  cmake_path(IS_PREFIX PROJECT_SOURCE_DIR "${folder}" NORMALIZE in_checkout)
  cmake_path(IS_PREFIX real_checkout "${folder}" NORMALIZE in_real_checkout)
  if(in_checkout OR in_real_checkout)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${real_build})
  endif()
  set(${variable} "${folder}" PARENT_SCOPE)
endfunction()

function(cukload_define_build_info source)
  cukload_folder_to_compile_in(toolkit "${CUKLOAD_CUDA_ROOT}")
  cukload_folder_to_compile_in(nvfatbin "${CUKLOAD_NVFATBIN_DIR}")
  cukload_folder_to_compile_in(programs "${CUKLOAD_CUDA_PROGRAMS_DIR}")
  file(REAL_PATH ${CMAKE_BINARY_DIR} real_build)
  string(SHA256 digest "${real_build}")
  set_property(SOURCE ${source} PROPERTY COMPILE_DEFINITIONS
    CUKLOAD_PROJECT_VERSION="${PROJECT_VERSION}" CUKLOAD_BUILD_FOLDER_DIGEST="${digest}"
    CUKLOAD_BUILD_TOOLKIT="${toolkit}" CUKLOAD_NVFATBIN_DIR="${nvfatbin}" CUKLOAD_CUDA_PROGRAMS_DIR="${programs}")
endfunction()
