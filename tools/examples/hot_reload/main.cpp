// Reloads a kernel when its file or one of its headers changes, and keeps the old one if the new one won't do:
//
//   hot_reload FILE    runs FILE's `paint(int* out, int n)` five times a second, until interrupted
//   hot_reload         edits a file of its own, and checks which kernel runs after each edit

#include <cukload/cukload.hpp>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <exception>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <thread>
#include <utility>

namespace {

namespace fs = std::filesystem;

class Painter {
public:
  explicit Painter(fs::path file) : file_(std::move(file)) {}

  /// Takes up the file's latest kernel, if it is new and fit to launch.
  void refresh() {
    try {
      // The cache goes by the content of the file and its headers, so a good file is compiled only after an edit.
      const cukload::Image image = cukload::compile(file_, {.gpu = gpu_.info().arch});
      if (!image_ || !std::ranges::equal(image.data(), image_->data()) || !error_.empty()) {
        const cukload::Kernel kernel = gpu_.load(image).kernel("paint");
        launch(kernel);  // It throws if the parameters or the shape don't fit.
        kernel_ = kernel;
        image_ = image;
        std::cout << "loaded " << file_.string() << '\n' << std::flush;
      }
      error_.clear();
    } catch (const cukload::Error& error) {
      if (error.code() == cukload::ErrorCode::unavailable) throw;
      if (std::exchange(error_, error.what()) == error.what()) return;
      std::cout << error_ << (kernel_ ? "\nkept the old kernel\n" : "\nno kernel yet\n") << std::flush;
    }
  }

  /// The last value that the kernel writes, if there is a kernel.
  [[nodiscard]] std::optional<int> paint() const {
    if (!kernel_) return std::nullopt;
    launch(*kernel_);
    return out_.download().back();
  }

private:
  void launch(const cukload::Kernel& kernel) const { kernel.launch(cukload::cover(out_.size()), out_, out_.size()); }

  fs::path file_;
  cukload::Device gpu_;
  cukload::Buffer<int> out_ = gpu_.allocate<int>(1024);
  std::optional<cukload::Image> image_;
  std::optional<cukload::Kernel> kernel_;
  std::string error_;
};

[[noreturn]] void watch(const fs::path& file) {
  Painter painter(file);
  std::optional<int> shown;
  while (true) {
    painter.refresh();
    const std::optional<int> value = painter.paint();
    if (value && value != shown) std::cout << "it paints " << *value << '\n' << std::flush;
    shown = value;
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
  }
}

/// A new folder, removed with its owner.
class Folder {
public:
  Folder() {
    if (::mkdtemp(path_.data()) == nullptr) throw std::runtime_error("can't make the folder " + path_);
  }
  Folder(const Folder&) = delete;
  Folder(Folder&&) = delete;
  Folder& operator=(const Folder&) = delete;
  Folder& operator=(Folder&&) = delete;
  ~Folder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  [[nodiscard]] fs::path operator/(std::string_view name) const { return fs::path(path_) / name; }

private:
  std::string path_ = fs::temp_directory_path() / "hot_reload_XXXXXX";
};

int demonstrate() {
  const Folder folder;
  Painter painter(folder / "paint.cu");
  int mismatches = 0;
  const auto edit = [&](std::string_view name, std::string_view text, int expected) {
    std::ofstream(folder / name) << text;
    painter.refresh();
    if (painter.paint() != expected) ++mismatches;
  };
  const auto painting = [](const std::string& value) {
    return "#include \"colour.h\"\n"
           "__global__ void paint(int* out, int n) {\n"
           "  const int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
           "  if (i < n) out[i] = " +
           value + ";\n}\n";
  };

  std::ofstream(folder / "colour.h") << "constexpr int colour = 1;\n";
  edit("paint.cu", painting("colour"), 1);
  edit("colour.h", "constexpr int colour = 2;\n", 2);
  edit("paint.cu", painting("coluor"), 2);
  edit("paint.cu", "__global__ void paint(float* out) { *out = 0; }\n", 2);
  edit("paint.cu", painting("10 * colour"), 20);

  std::cout << 5 - mismatches << " of 5 edits painted what they should\n";
  return mismatches == 0 ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) {
  constexpr int skipped = 77;
  try {
    if (argc > 2) throw std::invalid_argument("usage: hot_reload [FILE]");
    if (argc == 2) watch(argv[1]);
    return demonstrate();
  } catch (const cukload::Error& error) {
    std::cerr << error.what() << '\n';
    return error.code() == cukload::ErrorCode::unavailable ? skipped : 1;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
