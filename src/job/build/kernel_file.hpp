#pragma once

#include <cukload/binary.hpp>
#include <cukload/input.hpp>

#include "job/spec/job_settings.hpp"

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

namespace cukload::job {

struct Capture;

/// A source or binary file that holds kernels, with the file's defaults for launching them. Copies are cheap.
class KernelFile {
public:
  /// Reads `path`, or standard input for "-". A capture's folder stands for the captured kernel's module.
  [[nodiscard]] static KernelFile open(const std::string& path);
  explicit KernelFile(const Source& source) : KernelFile(source.name(), Input(source)) {}

  [[nodiscard]] const std::string& path() const noexcept { return path_; }
  [[nodiscard]] bool is_standard_input() const noexcept { return path_ == "-"; }
  /// The file's name in messages.
  [[nodiscard]] std::string name() const { return is_standard_input() ? "stdin" : path_; }

  /// The file as the compiler's input. Throws `bad_image` for a program or a shared library.
  [[nodiscard]] Input input() const;
  /// Each returns null if the file is of another kind.
  [[nodiscard]] const Source* source() const noexcept;
  [[nodiscard]] const Image* image() const noexcept;
  /// Null unless the file is an object, archive, shared library, program or several fatbins. Such files are mapped, not
  /// read.
  [[nodiscard]] const Binary* binary() const noexcept { return std::get_if<Binary>(&content_); }
  [[nodiscard]] const std::shared_ptr<const Capture>& capture() const noexcept { return capture_; }
  [[nodiscard]] bool is_ptx() const noexcept;
  /// The text of source or PTX, which can hold `// cukload:` comments.
  [[nodiscard]] std::optional<std::string_view> text() const;
  /// "source", "ptx", "lto_ir" and so on.
  [[nodiscard]] std::string_view kind() const noexcept;

  /// Replaces a binary with one of its modules.
  void narrow(Input module) { content_ = std::move(module); }

  [[nodiscard]] const FileDefaults& defaults() const noexcept { return *defaults_; }
  void set_defaults(FileDefaults defaults) { defaults_ = std::make_shared<FileDefaults>(std::move(defaults)); }

private:
  KernelFile(std::string path, std::variant<Input, Binary> content)
      : path_(std::move(path)), content_(std::move(content)) {}

  std::string path_;
  std::variant<Input, Binary> content_;
  std::shared_ptr<const Capture> capture_;
  std::shared_ptr<const FileDefaults> defaults_ = std::make_shared<FileDefaults>();
};

}  // namespace cukload::job
