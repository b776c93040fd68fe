// Fuses the operations named on the command line into one element-wise kernel:
//
//   fused_elementwise square negate sigmoid
//
// The kernel and each operation are compiled apart, to LTO-IR, and cached. A new chain costs one line of source
// and a link, which inlines every call: the data is read once and written once.

#include <cukload/cukload.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <iostream>
#include <optional>
#include <set>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace {

struct Operation {
  std::string_view name;
  std::string_view on_gpu;
  float (*on_cpu)(float);
};

constexpr auto operations = std::to_array<Operation>({
    {"square", "x * x", [](float x) { return x * x; }},
    {"negate", "-x", [](float x) { return -x; }},
    {"halve", "x / 2", [](float x) { return x / 2; }},
    {"relu", "fmaxf(x, 0)", [](float x) { return std::max(x, 0.0F); }},
    {"sigmoid", "1 / (1 + expf(-x))", [](float x) { return 1 / (1 + std::exp(-x)); }},
});

using Chain = std::vector<const Operation*>;

constexpr std::string_view kernel_code = R"(
__device__ float chain(float x);

__global__ void elementwise(const float* in, float* out, size_t count) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) out[i] = chain(in[i]);
})";

const Operation* find_operation(std::string_view name) {
  std::string names;
  for (const Operation& operation : operations) {
    if (operation.name == name) return &operation;
    names.append(" ").append(operation.name);
  }
  throw std::invalid_argument("no operation '" + std::string(name) + "'; choose from" + names);
}

/// The kernel, each operation that is used, and the function that calls them in order.
std::vector<cukload::Source> sources_of(const Chain& chain) {
  std::vector sources{cukload::Source::text("elementwise.cu", kernel_code)};
  std::string declarations;
  for (const Operation* operation : std::set(chain.begin(), chain.end())) {
    const std::string name(operation->name);
    const std::string head = "__device__ float " + name + "(float x)";
    declarations += head + ";\n";
    sources.push_back(
        cukload::Source::text(name + ".cu", head + " { return " + std::string(operation->on_gpu) + "; }"));
  }
  std::string body;
  for (const Operation* operation : chain) body.append("x = ").append(operation->name).append("(x); ");
  sources.push_back(
      cukload::Source::text("chain.cu", declarations + "__device__ float chain(float x) { " + body + "return x; }"));
  return sources;
}

cukload::Image fuse(const std::vector<cukload::Source>& sources, const std::string& target) {
  const cukload::Compiler compiler;
  cukload::CompileOptions options{.targets = {target}, .lto = true};
  std::vector<cukload::Input> objects;
  objects.reserve(sources.size());
  for (const cukload::Source& source : sources) objects.emplace_back(compiler.compile_object(source, options));
  options.link.assign(objects.begin() + 1, objects.end());
  return compiler.compile(objects.front(), options);
}

std::size_t count_calls(std::span<const std::byte> ptx) {
  const std::string_view text(reinterpret_cast<const char*>(ptx.data()), ptx.size());
  std::size_t calls = 0;
  for (auto at = text.find("\tcall"); at != std::string_view::npos; at = text.find("\tcall", at + 1)) ++calls;
  return calls;
}

/// Counts the calls in the PTX of the separate parts, and of the fused kernel.
void show_inlining(const std::vector<cukload::Source>& sources) {
  const std::string target = "compute_75";
  std::size_t before = 0;
  for (const cukload::Source& source : sources) {
    before += count_calls(cukload::Compiler().compile_object(source, {.targets = {target}}).data());
  }
  std::cout << "before linking: " << before << " calls\n";
  std::cout << "with LTO: " << count_calls(fuse(sources, target).data()) << " calls\n";
}

void run_and_check(const cukload::Device& gpu, const cukload::Image& image, const Chain& chain) {
  constexpr std::size_t count = 100'000;
  std::vector<float> inputs(count);
  for (std::size_t i = 0; i < count; ++i) inputs[i] = 2 * static_cast<float>(i) / count - 1;

  const auto out = gpu.allocate<float>(count);
  gpu.load(image).kernel("elementwise").launch(cukload::cover(count), gpu.upload(inputs), out, count);
  const std::vector<float> results = out.download();

  for (std::size_t i = 0; i < count; ++i) {
    float expected = inputs[i];
    for (const Operation* operation : chain) expected = operation->on_cpu(expected);
    if (std::abs(results[i] - expected) <= 1e-5F) continue;
    throw std::runtime_error("element " + std::to_string(i) + " is " + std::to_string(results[i]) + ", not " +
                             std::to_string(expected));
  }
  std::cout << "all " << count << " results match the CPU\n";
}

void run(const Chain& chain) {
  std::optional<cukload::Device> gpu;
  std::string why_not;
  try {
    gpu.emplace();
  } catch (const cukload::Error& error) {
    if (error.code() != cukload::ErrorCode::unavailable) throw;
    why_not = error.what();
  }

  const std::vector<cukload::Source> sources = sources_of(chain);
  show_inlining(sources);
  const cukload::Image image = fuse(sources, gpu ? gpu->info().arch : std::string(cukload::default_gpu));
  const cukload::KernelInfo& kernel = image.kernel("elementwise");
  std::cout << "one kernel for " << kernel.arch << ", with " << kernel.registers.value_or(0) << " registers\n";
  if (gpu) {
    run_and_check(*gpu, image, chain);
  } else {
    std::cout << "not run: " << why_not << '\n';
  }
}

}  // namespace

int main(int argc, char** argv) {
  try {
    if (argc < 2) throw std::invalid_argument("name the operations, as in: fused_elementwise square negate sigmoid");
    Chain chain;
    for (const char* name : std::span(argv + 1, argv + argc)) chain.push_back(find_operation(name));
    run(chain);
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "fused_elementwise: " << error.what() << '\n';
    return 1;
  }
}
