// Pointers that come out of host containers.
// Instances: type<float>; type<double>; type<short>; type<int>; type<char>; type<long>
#include "kernels.cuh"

#include <memory>
#include <thrust/device_vector.h>
#include <vector>

template <class T>
void clear(thrust::device_vector<T>& values) {
  type<<<1, 1>>>(thrust::raw_pointer_cast(&values[0]), values.size());
}

void run(std::vector<short*>& parts) {
  thrust::device_vector<float> floats(8);
  thrust::device_vector<double> doubles(8);
  thrust::device_vector<long> longs(8);
  type<<<1, 1>>>(thrust::raw_pointer_cast(floats.data()), 0);
  type<<<1, 1>>>(longs.data().get(), 0);
  clear(doubles);
  type<<<1, 1>>>(parts[0], 0);
  std::unique_ptr<int[]> owned;
  type<<<1, 1>>>(owned.get(), 0);
  auto shared = std::make_shared<char>();
  type<<<1, 1>>>(shared.get(), 0);
}
