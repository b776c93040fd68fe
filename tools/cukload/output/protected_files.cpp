#include "output/protected_files.hpp"

#include "output/console.hpp"
#include "output/file_endings.hpp"
#include "output/output_kinds.hpp"
#include "support/fail.hpp"
#include "support/os/file.hpp"
#include "support/os/paths.hpp"
#include "support/text.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <map>
#include <mutex>
#include <optional>
#include <utility>

namespace cukload::cli {
namespace {

namespace fs = std::filesystem;
using detail::fail;

/// A regular file, under whichever name.
using FileId = std::pair<dev_t, ino_t>;

/// An output's path with its symlinks resolved.
struct ResolvedPath {
  fs::path file{};
  /// Set for `/dev/stdout` and its like. Opening such a path again would write from the start of the file.
  std::optional<int> descriptor{};
  bool is_stream = false;  ///< A descriptor, a pipe or a device.
};

struct DeclaredOutput {
  std::string label{};  ///< "--html page.html".
  std::string option{};
  ResolvedPath destination{};
  std::optional<FileId> id{};
};

struct ProtectedInput {
  std::string name{};
  std::string updated_by{};
};

struct OutputRegistry {
  std::mutex mutex;
  std::map<fs::path, DeclaredOutput> outputs;
  std::map<fs::path, std::string> labels_by_destination;
  std::multimap<FileId, ProtectedInput> inputs;
  std::optional<std::set<fs::path>> listed;
};

OutputRegistry& registry() {
  static OutputRegistry all;
  return all;
}

std::optional<FileId> id_of(const fs::path& file) {
  struct stat status{};
  if (::stat(file.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return FileId{status.st_dev, status.st_ino};
}

ResolvedPath follow(fs::path file) {
  constexpr int most_links = 40;
  std::error_code error;
  for (int links = 0; links < most_links; ++links) {
    const fs::path folder = detail::resolved(file.has_parent_path() ? file.parent_path() : ".");
    file = folder / file.filename();
    if (folder.filename() == "fd" && folder.native().starts_with(detail::resolved("/proc/self").native() + '/')) {
      return {.file = file,
              .descriptor = detail::whole_number<int>(file.filename().native()).value_or(-1),
              .is_stream = true};
    }
    const bool is_others_descriptor = folder.filename() == "fd" && folder.native().starts_with("/proc/");
    if (is_others_descriptor || !fs::is_symlink(file, error))
      return {.file = file, .is_stream = is_others_descriptor || fs::is_other(file, error)};
    file = folder / fs::read_symlink(file, error);
  }
  fail(ErrorCode::io, "can't write {}: {}", file.string(), detail::system_message(ELOOP));
}

void check_name(const DeclaredOutput& output, const fs::path& file, OutputKind kind) {
  const ResolvedPath& destination = output.destination;
  for (const fs::path& name : {file, destination.file}) {
    const bool is_included = kind == OutputKind::string_literal && ending_of(name) == "inc";
    if (is_named_like_source(name) && !is_included) {
      fail(ErrorCode::bad_option, "{}: {} is named like source, so it won't be overwritten or made; give another name",
           output.label, name.filename().string());
    }
  }
  if (output.id && !destination.is_stream && !is_earlier_output(destination.file, kind)) {
    fail(ErrorCode::bad_option, "{} would overwrite a file of another kind; give another name, or delete that file",
         output.label);
  }
}

void check_writable(const ResolvedPath& destination, const fs::path& name) {
  const auto refuse = [&](std::string_view why) { fail(ErrorCode::io, "can't write {}: {}", name.string(), why); };
  if (destination.descriptor) {
    const int flags = ::fcntl(*destination.descriptor, F_GETFL);  // NOLINT(*-vararg)
    if (flags < 0 || (flags & O_ACCMODE) == O_RDONLY) refuse("it isn't open for writing");
    return;
  }
  const fs::path& file = destination.file;
  std::error_code ignored;
  if (fs::is_directory(fs::symlink_status(file, ignored))) refuse("it is a folder");
  const bool is_kept = !fs::is_symlink(file, ignored) && ::access(file.c_str(), W_OK) != 0 && errno != ENOENT;
  if (is_kept || (!destination.is_stream && ::access(file.parent_path().c_str(), W_OK) != 0))
    refuse(detail::system_message(errno));
}

void check_against(const DeclaredOutput& output, const ProtectedInput& input) {
  if (input.updated_by == output.option) return;
  fail(ErrorCode::bad_option, "{} would overwrite an input, {}; write to another file", output.label, input.name);
}

void check_against_inputs(const DeclaredOutput& output) {
  if (!output.id) return;
  const auto [first, end] = registry().inputs.equal_range(*output.id);
  for (auto input = first; input != end; ++input) check_against(output, input->second);
}

void write_stream(const ResolvedPath& destination, const fs::path& name, std::string_view bytes) {
  std::fflush(nullptr);
  const detail::Descriptor opened(
      destination.descriptor ? -1 : ::open(destination.file.c_str(), O_WRONLY | O_APPEND | O_NOCTTY | O_CLOEXEC));
  if ((!destination.descriptor && !opened) || !detail::write_all(destination.descriptor.value_or(opened.get()), bytes))
    fail(ErrorCode::io, "can't write {}: {}", name.string(), detail::system_message(errno));
}

}  // namespace

void declare_output(std::string_view option, const fs::path& file, OutputKind kind) {
  if (file.empty() || file == "-") {
    fail(ErrorCode::bad_option, "{} needs a file's name, not '{}'; /dev/stdout is standard output", option,
         file.string());
  }
  DeclaredOutput output{.label = fmt::format("{} {}", option, file.string()), .option = std::string(option)};
  std::error_code ignored;
  const bool is_member = kind == OutputKind::member;
  output.destination =
      is_member ? ResolvedPath{.file = detail::resolved(file.parent_path()) / file.filename()} : follow(file);
  if (!is_member || !fs::is_symlink(file, ignored)) output.id = id_of(file);

  const std::scoped_lock lock(registry().mutex);
  check_against_inputs(output);
  check_name(output, file, kind);
  check_writable(output.destination, file);
  if (!output.destination.is_stream) {
    const auto [other, is_new] = registry().labels_by_destination.emplace(output.destination.file, output.label);
    if (!is_new)
      fail(ErrorCode::bad_option, "{} would overwrite what {} writes; give each its own file", output.label,
           other->second);
  }
  if (output.destination.descriptor == STDOUT_FILENO) print_results_to_stderr();
  registry().outputs.emplace(file, std::move(output));
}

void protect_input(const fs::path& file, std::string_view updated_by) {
  const std::optional<FileId> id = id_of(file == "-" ? "/dev/stdin" : file);
  const std::scoped_lock lock(registry().mutex);
  if (auto& listed = registry().listed) listed->insert(file);
  if (!id) return;
  const ProtectedInput& input =
      registry().inputs.emplace(*id, ProtectedInput{.name = file, .updated_by = std::string(updated_by)})->second;
  for (const auto& [name, output] : registry().outputs) {
    if (output.id == id) check_against(output, input);
  }
}

std::set<fs::path> list_inputs(const std::function<void()>& open) {
  const auto exchange = [](std::optional<std::set<fs::path>> next) {
    const std::scoped_lock lock(registry().mutex);
    return std::exchange(registry().listed, std::move(next));
  };
  exchange(std::set<fs::path>());
  open();
  return exchange(std::nullopt).value_or(std::set<fs::path>());
}

void forget_files() {
  const std::scoped_lock lock(registry().mutex);
  registry().outputs.clear();
  registry().labels_by_destination.clear();
  registry().inputs.clear();
}

bool wants_every_input() {
  const std::scoped_lock lock(registry().mutex);
  return registry().listed ||
         std::ranges::any_of(registry().outputs, [](const auto& named) { return named.second.id.has_value(); });
}

void write_output(const fs::path& file, std::string_view bytes) {
  std::unique_lock lock(registry().mutex);
  const DeclaredOutput& output = registry().outputs.at(file);
  check_against_inputs(output);
  if (output.destination.is_stream) {
    lock.unlock();  // A pipe may wait for its reader for ever.
    write_stream(output.destination, file, bytes);
  } else {
    detail::replace_file(output.destination.file, bytes);
  }
}

void stop_replacing_outputs() noexcept { registry().mutex.lock(); }

}  // namespace cukload::cli
