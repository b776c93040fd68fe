#pragma once

template <int Exponent>
__device__ int raised(int x) {
  int result = 1;
  for (int i = 0; i < Exponent; ++i) result *= x;
  return result;
}
