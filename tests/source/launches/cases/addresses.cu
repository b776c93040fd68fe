// Kernels that are named without being launched by chevrons.
// Instances: num<1>; num<2>; num<3>; num<4>; num<5>; num<6>; num<7>; num<8>; type<float>; type<short>; type<char>
#include "kernels.cuh"

typedef void (*Kernel)(int*);
static Kernel table[] = {num<1>, &num<2>};

template <int N>
void launch() {
  num<N><<<1, 1>>>(nullptr);
}
void (*const launchers[])() = {launch<7>, &launch<8>};

void run(void** arguments, cudaLaunchConfig_t* config) {
  cudaFuncSetAttribute(num<3>, cudaFuncAttributeMaxDynamicSharedMemorySize, 0);
  cudaLaunchCooperativeKernel((void*)num<4>, 1, 1, arguments);
  auto chosen = num<5>;
  chosen<<<1, 1>>>(nullptr);
  cudaLaunchKernelEx(config, num<6>, (int*)nullptr);
  void (*by_target)(float*, int) = type;
  by_target<<<1, 1>>>(nullptr, 0);
  cudaFuncSetCacheConfig((void (*)(short*, int))type, cudaFuncCachePreferL1);
  cudaFuncSetCacheConfig(static_cast<void (*)(char*, int)>(&type), cudaFuncCachePreferL1);
}
