#pragma once

// The one way in which the command writes a file that the user named. Outputs are declared before any work, inputs are
// reported as they become known, and whichever of a clashing pair comes second throws `bad_option`.

#include <cstdint>
#include <filesystem>
#include <functional>
#include <set>
#include <string_view>

namespace cukload::cli {

enum class OutputKind : std::uint8_t {
  code,
  string_literal,  ///< Code that a C++ file includes, so it may be named `.inc`.
  member,          ///< Code under a generated name. A symlink with that name is replaced, not followed.
  depfile,
  array,
  page,
  trace,
  benchmark,
  startup,
  profile,
};

/// `option` names the output in messages. Throws `bad_option` for an input, another output, a name like source's or
/// a file of another kind, and `io` if the file can't be written.
void declare_output(std::string_view option, const std::filesystem::path& file, OutputKind kind);

/// Throws `bad_option` if `file` is an output, other than that of `updated_by`.
void protect_input(const std::filesystem::path& file, std::string_view updated_by = {});

/// Whether it is worth scanning a source for its headers: an output already exists, or inputs are being listed.
[[nodiscard]] bool wants_every_input();

/// The inputs that `open` reports, also those that don't exist.
[[nodiscard]] std::set<std::filesystem::path> list_inputs(const std::function<void()>& open);

/// Forgets every input and output, before a command begins again.
void forget_files();

/// Replaces a file in one step. A stream or a device is written to as it is. Throws as `declare_output` does.
void write_output(const std::filesystem::path& file, std::string_view bytes);

/// For a process that is about to end: waits for a replacement that is under way, and lets no other begin.
void stop_replacing_outputs() noexcept;

}  // namespace cukload::cli
