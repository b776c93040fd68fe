# Real cubins and fatbins for the readers.
add_custom_target(cukload_test_images)

# Builds `output` in this folder from `source`, with the nvcc options that follow.
function(cukload_test_image output source)
  add_custom_command(OUTPUT ${output} DEPENDS ${source} VERBATIM
    COMMAND ${CUKLOAD_NVCC} -w ${ARGN} ${source} -o ${output})
  target_sources(cukload_test_images PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${output})
endfunction()

# Starting from PTX spares nvcc its slow C++ front end.
set(facts ${CMAKE_CURRENT_BINARY_DIR}/facts.ptx)
set(small ${CMAKE_CURRENT_SOURCE_DIR}/small.ptx)
cukload_test_image(facts.ptx ${CMAKE_CURRENT_SOURCE_DIR}/facts.cu -ptx -arch=compute_90 -lineinfo)
cukload_test_image(facts.cubin ${facts} -cubin -arch=sm_90a)
cukload_test_image(names.cubin ${CMAKE_CURRENT_SOURCE_DIR}/lookup.cu -cubin -arch=sm_75)
cukload_test_image(small.cubin ${small} -cubin -arch=sm_90)
cukload_test_image(relocatable.cubin ${small} -cubin -arch=sm_90 -rdc=true)
cukload_test_image(relocatable.fatbin ${small} -fatbin -gencode=arch=compute_90,code=sm_90 -rdc=true)
cukload_test_image(plain.fatbin ${small} -fatbin -no-compress
  -gencode=arch=compute_75,code=[sm_75,compute_75] -gencode=arch=compute_80,code=[sm_80,sm_86]
  -gencode=arch=compute_90,code=sm_90 -gencode=arch=compute_90a,code=sm_90a)

execute_process(COMMAND ${CUKLOAD_NVCC} --version OUTPUT_VARIABLE nvcc_version)
if(nvcc_version MATCHES "release ([0-9.]+)" AND CMAKE_MATCH_1 VERSION_GREATER_EQUAL 12.9)
  set(both -fatbin -Xfatbin=-compress-all -gencode=arch=compute_75,code=[sm_75,compute_75])
  cukload_test_image(lz4.fatbin ${small} ${both} --compress-mode=speed)
  cukload_test_image(zstd.fatbin ${small} ${both} --compress-mode=size)
  cukload_test_image(blackwell.fatbin ${small} -fatbin -gencode=arch=compute_100f,code=sm_100f
    -gencode=arch=compute_120a,code=sm_120a -gencode=arch=compute_121,code=sm_121)
endif()
