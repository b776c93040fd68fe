find_package(Python3 3.11 QUIET COMPONENTS Interpreter)
if(NOT Python3_FOUND)
  return()
endif()
add_test(NAME compare COMMAND Python3::Interpreter -B -m unittest compare_test generated_test oracle_test
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/tools/compare)

# It is skipped where cuobjdump or a file is missing.
function(cukload_compare_with_cuobjdump name)
  add_test(NAME ${name} COMMAND Python3::Interpreter -B ${PROJECT_SOURCE_DIR}/tools/compare/cuobjdump.py
           --cukload $<TARGET_FILE:cukload_command> --toolkit ${CUKLOAD_CUDA_ROOT} ${ARGN})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 3 TIMEOUT 900)
endfunction()

file(GLOB curand ${CUKLOAD_CUDA_ROOT}/lib*/libcurand.so.10)
list(APPEND curand libcurand.so.10)
list(GET curand 0 curand)
cukload_compare_with_cuobjdump(cuobjdump_curand ${curand})

if(CUKLOAD_NVCC)
  # This many programs have every feature between them.
  add_test(NAME compare_generated COMMAND Python3::Interpreter -B ${PROJECT_SOURCE_DIR}/tools/compare/compare.py
           --cukload $<TARGET_FILE:cukload_command> --nvcc ${CUKLOAD_NVCC} --generate 43 --seed 1 --keep failing)
  set_tests_properties(compare_generated PROPERTIES TIMEOUT 900)

  execute_process(COMMAND ${CUKLOAD_NVCC} --list-gpu-code OUTPUT_VARIABLE known)
  string(REGEX MATCHALL "sm_(75|[89][0-9]|1[0-9][0-9])" targets "${known}")
  list(JOIN targets "," targets)
  set(source ${PROJECT_SOURCE_DIR}/tests/occupancy/resources.cu)
  add_custom_command(OUTPUT every_target.fatbin relocatable.cubin DEPENDS ${source} VERBATIM
    COMMAND ${CUKLOAD_NVCC} -fatbin -gencode=arch=compute_75,code=[${targets}] ${source} -o every_target.fatbin
    COMMAND ${CUKLOAD_NVCC} -cubin -rdc=true -arch=sm_90a ${source} -o relocatable.cubin)
  add_custom_target(cukload_compared_images ALL DEPENDS every_target.fatbin relocatable.cubin)
  cukload_compare_with_cuobjdump(cuobjdump_targets every_target.fatbin relocatable.cubin)
endif()
