# Host objects, archives and a fatbin that hold relocatable code.
set(callee ${PROJECT_SOURCE_DIR}/tests/cases/callee.cu)
set(rdc -rdc=true -gencode=arch=compute_80,code=[sm_80,compute_80,lto_80])
# A name this long goes into the archive's table of names.
set(member callee_for_sm_80_only.o)
add_custom_command(OUTPUT libcallee.a libnarrow.a callee.o callee.fatbin host.o ${member} DEPENDS ${callee} VERBATIM
  COMMAND ${CUKLOAD_NVCC} -c ${rdc} ${callee} -o callee.o
  COMMAND ${CUKLOAD_NVCC} -fatbin ${rdc} ${callee} -o callee.fatbin
  COMMAND ${CUKLOAD_NVCC} -dc -gencode=arch=compute_80,code=sm_80 ${callee} -o ${member}
  COMMAND ${CMAKE_CXX_COMPILER} -c -x c++ /dev/null -o host.o
  COMMAND ${CMAKE_AR} rcs libcallee.a host.o callee.o
  COMMAND ${CMAKE_AR} rcs libnarrow.a ${member})
add_custom_target(cukload_link_inputs DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/libcallee.a)
