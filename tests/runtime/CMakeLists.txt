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
