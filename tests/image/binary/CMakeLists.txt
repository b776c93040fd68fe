# Objects, archives, a shared library and a program that hold device code.
set(first ${CMAKE_CURRENT_SOURCE_DIR}/first.cu)
set(second ${CMAKE_CURRENT_SOURCE_DIR}/second.cu)
set(nvcc ${CUKLOAD_NVCC} -Xcompiler=-fPIC)
# They are never run, so they can do without the CUDA runtime.
set(link ${CMAKE_CXX_COMPILER} -Wl,--unresolved-symbols=ignore-all first.o second.o)
# A name this long goes into the archive's table of names.
set(relocatable second_to_be_linked.o)
add_custom_command(DEPENDS ${first} ${second} VERBATIM
  OUTPUT libboth.a libmixed.a libthin.a libboth.so program first.o second.o ${relocatable}
  COMMAND ${nvcc} -c -Xfatbin=-compress-all -gencode=arch=compute_80,code=[sm_80,compute_80]
    -gencode=arch=compute_90a,code=sm_90a ${first} -o first.o
  COMMAND ${nvcc} -c -gencode=arch=compute_75,code=compute_75 ${second} -o second.o
  COMMAND ${nvcc} -dc -gencode=arch=compute_80,code=[sm_80,compute_80] ${second} -o ${relocatable}
  COMMAND ${link} -shared -o libboth.so
  COMMAND ${link} -s -o program
  COMMAND ${CMAKE_AR} rcs libboth.a first.o second.o
  COMMAND ${CMAKE_AR} rcsT libthin.a first.o second.o
  COMMAND ${CMAKE_AR} rcs libmixed.a first.o ${relocatable})
add_custom_target(cukload_host_binaries DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/libboth.a)
