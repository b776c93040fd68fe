// Compiles clamp.cu, prints which worker is left running, and launches the kernel if there is a GPU.

#include <cukload/cukload.hpp>

#if __has_include(<embedded/clamp.hpp>)
#include <embedded/clamp.hpp>
#endif

#include <unistd.h>

#include <exception>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <optional>
#include <string>
#include <vector>

namespace {

namespace fs = std::filesystem;

cukload::Source kernel_source() {
#if __has_include(<embedded/clamp.hpp>)
  return embedded::clamp();
#else
  return cukload::Source::file("clamp.cu");
#endif
}

/// A worker that doesn't suit the library is ended at once, so one that lives on did the job.
void print_workers() {
  const std::string my_child = "PPid:\t" + std::to_string(::getpid());
  for (const fs::directory_entry& process : fs::directory_iterator("/proc")) {
    std::ifstream status(process.path() / "status");
    for (std::string line; std::getline(status, line);) {
      if (line == my_child) std::cout << "worker: " << fs::read_symlink(process.path() / "exe").string() << '\n';
    }
  }
}

std::optional<cukload::Device> find_gpu() {
  try {
    return cukload::Device();
  } catch (const cukload::Error& error) {
    if (error.code() != cukload::ErrorCode::unavailable) throw;
    std::cout << "not launched: " << error.what() << '\n';
    return std::nullopt;
  }
}

void run() {
  const std::optional<cukload::Device> gpu = find_gpu();
  const cukload::Compiler compiler({.cache = false});
  const cukload::Image image = compiler.compile_async(kernel_source(), {.gpu = gpu ? gpu->info().arch : ""}).get();
  std::cout << "compiled: " << image.kernels().front().name << '\n';
  print_workers();
  if (!gpu) return;

  const auto values = gpu->upload(std::vector{5, -3, 9, 1});
  gpu->load(image).kernel("clamp_below").launch(cukload::cover(4), values, 2, 4);
  std::cout << "launched:";
  for (const int value : values.download()) std::cout << ' ' << value;
  std::cout << '\n';
}

}  // namespace

int main() {
  try {
    run();
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
