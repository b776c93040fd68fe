# Small images to start from. `tools/dev fuzz` uses them too.
add_custom_target(cukload_fuzz_seeds)
set(seeds ${CMAKE_CURRENT_BINARY_DIR}/seeds)
file(MAKE_DIRECTORY ${seeds})
file(CONFIGURE OUTPUT holder.s CONTENT
  ".section .note.GNU-stack,\"\"\n.section .nv_fatbin,\"a\"\n.balign 8\n.incbin \"packed.fatbin\"\n.incbin \"plain.fatbin\"\n")
set(source ${CMAKE_CURRENT_SOURCE_DIR}/seed.cu)
set(small ${PROJECT_SOURCE_DIR}/tests/image/small.ptx)
set(both -fatbin -gencode=arch=compute_75,code=[sm_75,compute_75])
execute_process(COMMAND ${CUKLOAD_NVCC} --help OUTPUT_VARIABLE nvcc_help)
if(nvcc_help MATCHES "--compress-mode")
  set(lz4 --compress-mode=speed)
endif()
add_custom_command(OUTPUT ${seeds}/thin.a DEPENDS ${source} ${small} WORKING_DIRECTORY ${seeds} VERBATIM
  COMMAND ${CUKLOAD_NVCC} -ptx -arch=compute_90 -lineinfo ${source} -o seed.ptx
  COMMAND ${CUKLOAD_NVCC} -cubin -arch=sm_90 seed.ptx -o seed.cubin
  COMMAND ${CUKLOAD_NVCC} -cubin -arch=sm_90 -rdc=true seed.ptx -o relocatable.cubin
  COMMAND ${CUKLOAD_NVCC} -cubin -arch=sm_75 ${small} -o small.cubin
  COMMAND ${CUKLOAD_NVCC} ${both} --no-compress ${small} -o plain.fatbin
  COMMAND ${CUKLOAD_NVCC} ${both} -Xfatbin=-compress-all ${small} -o packed.fatbin
  COMMAND ${CUKLOAD_NVCC} ${both} -Xfatbin=-compress-all ${lz4} ${small} -o lz4.fatbin
  COMMAND ${CMAKE_CXX_COMPILER} -c ../holder.s -o a_name_for_the_table.o
  COMMAND ${CMAKE_CXX_COMPILER} -shared -nostdlib -s a_name_for_the_table.o -o shared.so
  COMMAND ${CMAKE_AR} rcs archive.a a_name_for_the_table.o
  COMMAND ${CMAKE_AR} rcsT thin.a a_name_for_the_table.o)
target_sources(cukload_fuzz_seeds PRIVATE ${seeds}/thin.a)
