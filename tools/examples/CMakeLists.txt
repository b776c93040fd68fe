# Each example uses only what an application can: the public headers and cukload::cukload.

# Builds FOLDER/main.cpp as examples/FOLDER, and runs it as a test with the arguments given. It is skipped without a GPU.
add_custom_target(cukload_examples)
function(cukload_add_example folder)
  add_executable(example_${folder} ${folder}/main.cpp)
  cukload_target_defaults(example_${folder})
  target_link_libraries(example_${folder} PRIVATE cukload::cukload)
  set_target_properties(example_${folder} PROPERTIES
    OUTPUT_NAME ${folder} RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
  add_dependencies(cukload_examples example_${folder})
  add_test(NAME example_${folder} COMMAND example_${folder} ${ARGN})
  set_tests_properties(example_${folder} PROPERTIES
    ENVIRONMENT CUKLOAD_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache SKIP_RETURN_CODE 77 TIMEOUT 300)
endfunction()

cukload_add_example(expression_engine)
cukload_add_example(graph)
cukload_add_example(hot_reload)

cukload_add_example(vadd)
set_tests_properties(example_vadd PROPERTIES WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})

cukload_add_example(fused_elementwise square negate sigmoid square)
set(inlined "before linking: 5 calls\nwith LTO: 0 calls")
set_tests_properties(example_fused_elementwise PROPERTIES
  PASS_REGULAR_EXPRESSION "${inlined}.*match the CPU" SKIP_REGULAR_EXPRESSION "${inlined}.*not run: ")

cukload_add_example(embedded)
cukload_embed(example_embedded embedded/power.cu NAME power_source DEFINES EXPONENT=2)
# One target, since not every toolkit has the nvFatbin that several need.
cukload_embed(example_embedded embedded/power.cu NAME power_image DEFINES EXPONENT=2 TARGETS compute_75)

# NVIDIA's wheels have only the name with a version.
find_library(CUKLOAD_CUDART NAMES cudart libcudart.so.13 libcudart.so.12 HINTS ${CUKLOAD_CUDA_ROOT}
  PATH_SUFFIXES lib64 lib targets/x86_64-linux/lib lib/x86_64-linux-gnu NO_DEFAULT_PATH
  DOC "The CUDA runtime library, for the example that shares its streams and memory")
if(CUKLOAD_CUDART AND EXISTS ${CUKLOAD_CUDA_INCLUDE_DIR}/cuda_runtime_api.h
    AND EXISTS ${CUKLOAD_CUDA_INCLUDE_DIR}/crt/host_defines.h)
  cukload_add_example(cuda_runtime)
  target_link_libraries(example_cuda_runtime PRIVATE cukload::cuda_headers ${CUKLOAD_CUDART})
else()
  cukload_add_skipped_test(cuda_runtime_example "${CUKLOAD_CUDA_ROOT} lacks libcudart or its headers")
endif()
