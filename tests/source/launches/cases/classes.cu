// Launches in the methods of classes and class templates.
// Instances: type<float>; type<double>; type<short>; type<char>; type<long>; type<bool>; num<4>; num<8>; num<2>; num<108>; num<30>; num<31>; num<41>; two<float, char>
#include "kernels.cuh"

#include <memory>
#include <string>
#include <vector>

template <class T>
class Buffer {
public:
  Buffer() { num<sizeof(T)><<<1, 1>>>(nullptr); }
  void clear();
  void rarely() { num<100 + sizeof(T)><<<1, 1>>>(nullptr); }
  template <class U>
  void fill(U value) {
    two<<<1, 1>>>(data_, value);
  }
  T* data() { return data_; }

private:
  std::string name_;
  T* data_;
};

template <class Element>
void Buffer<Element>::clear() {
  type<Element><<<1, 1>>>(data(), 0);
}
template class Buffer<double>;

template <int N, bool Fast>
struct Plan {
  static constexpr int width = N;
  static void run() { num<width><<<1, 1>>>(nullptr); }
};
template <int N>
struct Plan<N, true> {
  static void run() { num<N + 1><<<1, 1>>>(nullptr); }
};

struct Step {
  virtual void apply() = 0;
};
template <int N>
struct NumberedStep : Step {
  void apply() override { num<N + 1><<<1, 1>>>(nullptr); }
};

struct Storage {
  std::vector<int> sizes;
  long* longs;
};
class Layer : Storage {
  using Value = char;
  Value* values_;
  Buffer<short> scratch_;
  void forward();
  template <class T>
  static void reset(T* data) {
    type<<<1, 1>>>(data, 0);
  }
};

void Layer::forward() {
  type<<<1, 1>>>(values_, 0);
  type<<<1, 1>>>(scratch_.data(), 0);
  type<<<1, 1>>>(longs, 0);
  reset((bool*)nullptr);
  sizes.clear();
}

int main() {
  auto floats = std::make_unique<Buffer<float>>();
  floats->clear();
  floats->fill('x');
  Plan<30, false>::run();
  using Fast = Plan<30, true>;
  Fast::run();
  Layer layer;
  Step* step = new NumberedStep<40>;
}
