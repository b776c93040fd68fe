#pragma once

#include <cukload/binary.hpp>
#include <cukload/compile.hpp>

#include "options/file_defaults.hpp"
#include "options/options.hpp"

#include <filesystem>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace cukload::cli {

/// The file that a verb works on, with what its `// cukload:` comments and the command line say about it.
class InputFile {
public:
  /// Reads `file`, or standard input for "-". `options` must outlive it.
  InputFile(const std::string& file, const Options& options);

  [[nodiscard]] const std::string& name() const noexcept { return name_; }
  /// For the compiler. Throws `bad_image` for a program or a shared library.
  [[nodiscard]] Input input() const;
  /// Null unless the file is one.
  [[nodiscard]] const Source* source() const noexcept;
  [[nodiscard]] const Image* image() const noexcept;
  /// Null unless it is an object, archive, shared library or program, or several fatbins. Those are only mapped.
  [[nodiscard]] const Binary* binary() const noexcept { return std::get_if<Binary>(&content_); }
  [[nodiscard]] bool is_ptx() const noexcept;
  /// "source", "ptx", "lto_ir" and so on.
  [[nodiscard]] std::string_view kind() const noexcept;

  /// Makes it stand for one of its binary's modules from now on.
  void narrow(Input module) { content_ = std::move(module); }

  [[nodiscard]] const FileDefaults& defaults() const noexcept { return defaults_; }
  /// The other files to link, each once.
  [[nodiscard]] const std::vector<std::filesystem::path>& links() const noexcept { return links_; }

  /// For `gpu`, unless the command line names a target. `gpu` is empty where there is none.
  [[nodiscard]] CompileOptions compile_options(const std::string& gpu) const;

  /// "kernels/vadd.cu, compiled for sm_90, from the cache" or "vadd.ptx, ptx for compute_75".
  [[nodiscard]] std::string describe(const Image& built, bool has_gpu) const;

private:
  void protect_headers() const;

  const Options& options_;
  std::string name_;
  std::variant<Input, Binary> content_;
  FileDefaults defaults_;
  std::vector<std::filesystem::path> links_;
};

/// What to say after `targets` if nothing but the lack of a GPU chose them, or else nothing.
[[nodiscard]] std::string_view default_target_remark(std::string_view targets, const Options& options, bool has_gpu);

}  // namespace cukload::cli
