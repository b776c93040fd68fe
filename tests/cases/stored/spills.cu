__global__ void __launch_bounds__(1024, 2) spills(volatile float* data) {
  float held[32];
  for (int i = 0; i < 32; ++i) held[i] = data[i];
  for (int i = 0; i < 32; ++i) data[i] = held[31 - i];
}
