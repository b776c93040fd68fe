// A program that times its own start, for `startup` to agree with. It prints each cost in milliseconds.

#include <cuda.h>
#include <nvrtc.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <thread>

using namespace std::chrono_literals;

template <class Call>
void timed(const char* name, Call call) {
  const auto start = std::chrono::steady_clock::now();
  const int status = call();
  const std::chrono::duration<double, std::milli> spent = std::chrono::steady_clock::now() - start;
  if (status != 0) std::exit(std::fprintf(stderr, "%s failed with %d\n", name, status));
  std::printf("%s %f\n", name, spent.count());
}

int rest(std::chrono::milliseconds time) {
  std::this_thread::sleep_for(time);
  return 0;
}

__global__ void missed(int* out) { *out = 1; }

constexpr const char* source = R"(extern "C" __global__ void deep(float* out, int n) {
  float stack[4000];
  for (int i = 0; i < 4000; ++i) stack[i] = sinf(i * n);
#pragma unroll
  for (int i = 0; i < 100; ++i) out[0] += powf(stack[(n + i * i) % 4000], out[1]);
})";

int main() {
  timed("before_cuda", [] { return rest(300ms); });
  timed("driver_init", [] { return cuInit(0); });
  CUcontext context;
  timed("context", [&] { return cuDevicePrimaryCtxRetain(&context, 0); });
  cuCtxSetCurrent(context);

  nvrtcProgram program;
  nvrtcCreateProgram(&program, source, "deep.cu", 0, nullptr, nullptr);
  timed("compile", [&] { return nvrtcCompileProgram(program, 0, nullptr); });
  size_t size;
  nvrtcGetPTXSize(program, &size);
  std::string ptx(size, '\0');
  nvrtcGetPTX(program, ptx.data());
  CUmodule module;
  CUfunction deep;
  timed("ptx_compile", [&] { return cuModuleLoadData(&module, ptx.c_str()); });
  cuModuleGetFunction(&deep, module, "deep");

  CUdeviceptr out;
  cuMemAlloc(&out, 8);
  int n = 3;
  void* arguments[] = {&out, &n};
  timed("other", [] { return rest(200ms); });
  timed("first_launch", [&] { return cuLaunchKernel(deep, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr); });
  cuCtxSynchronize();

  std::puts("ready 0");
  rest(100ms);
  for (int i = 0; i < 5; ++i) missed<<<1, 1>>>(reinterpret_cast<int*>(out));
  return cudaDeviceSynchronize();
}
