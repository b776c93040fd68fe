cukload_add_test(runtime cukload_stand_in)
add_dependencies(test_runtime cukload_vadd_images)

# Each public header compiles by itself, with nothing but its own folder to include from.
file(GLOB headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/src/cukload/*.hpp)
set(includers "")
foreach(header IN LISTS headers)
  file(CONFIGURE OUTPUT alone/${header}.cpp CONTENT "#include <${header}>\n")
  list(APPEND includers alone/${header}.cpp)
endforeach()
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/src/cukload ${CMAKE_CURRENT_BINARY_DIR}/cukload SYMBOLIC)
add_test(NAME public_headers
  COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -Wall -Wextra -Wpedantic -Werror -I. ${includers})

# kernels/vadd.cu as nvcc builds it, in build/tests/images. The GPU tests use these too.
set(image_folder ${PROJECT_BINARY_DIR}/tests/images)
file(MAKE_DIRECTORY ${image_folder})
set(images "")
function(cukload_vadd_image name)
  set(source ${PROJECT_SOURCE_DIR}/kernels/vadd.cu)
  add_custom_command(OUTPUT ${image_folder}/${name} DEPENDS ${source} VERBATIM
    COMMAND ${CUKLOAD_NVCC} ${ARGN} ${source} -o ${image_folder}/${name})
  set(images ${images} ${image_folder}/${name} PARENT_SCOPE)
endfunction()

# Before CUDA 12.8, nvcc has no choice of compression, and uses LZ4.
execute_process(COMMAND ${CUKLOAD_NVCC} --help OUTPUT_VARIABLE nvcc_help)
if(nvcc_help MATCHES "--compress-mode")
  set(lz4 --compress-mode=speed)
  set(zstd --compress-mode=size)
endif()
set(fatbin -fatbin -gencode=arch=compute_80,code=sm_80 -gencode=arch=compute_90,code=sm_90
  -gencode=arch=compute_80,code=compute_80)
cukload_vadd_image(vadd.cubin -cubin -arch=sm_90)
cukload_vadd_image(vadd.ptx -ptx -arch=compute_80)
cukload_vadd_image(vadd_plain.fatbin ${fatbin} --no-compress)
cukload_vadd_image(vadd_lz4.fatbin ${fatbin} -Xfatbin=-compress-all ${lz4})
cukload_vadd_image(vadd_zstd.fatbin ${fatbin} -Xfatbin=-compress-all ${zstd})
add_custom_target(cukload_vadd_images DEPENDS ${images})
