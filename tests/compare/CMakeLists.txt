if(NOT Python3_FOUND)
  cukload_add_skipped_test(compare "there is no Python 3.11")
  return()
endif()
add_test(NAME compare/logic COMMAND Python3::Interpreter -B -m unittest compare_test generated_test oracle_test
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/tools/compare)

# This many programs have every feature between them.
add_test(NAME compare/generated COMMAND Python3::Interpreter -B ${PROJECT_SOURCE_DIR}/tools/compare/compare.py
         --cukload $<TARGET_FILE:cukload_command> --nvcc ${CUKLOAD_NVCC} --generate 43 --seed 1 --keep failing)
set_tests_properties(compare/generated PROPERTIES TIMEOUT 900 COST 100)

# It is skipped where cuobjdump is missing.
function(cukload_compare_with_cuobjdump name)
  add_test(NAME ${name} COMMAND Python3::Interpreter -B ${PROJECT_SOURCE_DIR}/tools/compare/cuobjdump.py
           --cukload $<TARGET_FILE:cukload_command> --toolkit ${CUKLOAD_CUDA_ROOT} ${ARGN})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 3 TIMEOUT 900)
endfunction()

file(GLOB curand ${CUKLOAD_CUDA_ROOT}/lib*/libcurand.so.10)
list(SUBLIST curand 0 1 curand)
if(NOT curand)
  cukload_add_skipped_test(compare/curand "there is no libcurand")
elseif(CUKLOAD_SANITIZE)
  # Nearly all of the comparison's time is cuobjdump's, so only cukload's part is repeated under the sanitizers.
  add_test(NAME compare/curand
    COMMAND sh -c "\"$0\" inspect --json \"$1\" >/dev/null" $<TARGET_FILE:cukload_command> ${curand})
else()
  cukload_compare_with_cuobjdump(compare/curand ${curand})
endif()

execute_process(COMMAND ${CUKLOAD_NVCC} --list-gpu-code OUTPUT_VARIABLE known)
string(REGEX MATCHALL "sm_(75|[89][0-9]|1[0-9][0-9])" targets "${known}")
list(JOIN targets "," targets)
set(source ${PROJECT_SOURCE_DIR}/tests/inspect/resources.cu)
add_custom_command(OUTPUT every_target.fatbin relocatable.cubin DEPENDS ${source} VERBATIM
  COMMAND ${CUKLOAD_NVCC} -fatbin -gencode=arch=compute_75,code=[${targets}] ${source} -o every_target.fatbin
  COMMAND ${CUKLOAD_NVCC} -cubin -rdc=true -arch=sm_90a ${source} -o relocatable.cubin)
add_custom_target(cukload_compared_images ALL DEPENDS every_target.fatbin relocatable.cubin)
cukload_compare_with_cuobjdump(compare/every_target every_target.fatbin relocatable.cubin)
