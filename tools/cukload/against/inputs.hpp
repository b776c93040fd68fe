#pragma once

// Giving a reference kernel the inputs of the kernel that it checks.

#include "plan/value.hpp"
#include "run/job.hpp"

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace cukload::cli {

/// Two buffers that stand for the same thing: an index into the checked job's plan, and one into the reference's.
struct BufferPair {
  std::size_t checked = 0;
  std::size_t reference = 0;
};

/// The planner is asked for buffers of the right size, and their numbers are then copied in. Generating them again
/// would give others, for a parameter with another name or type.
class SharedInputs {
public:
  /// Both must outlive it.
  SharedInputs(const Job& checked, const KernelInfo& reference);

  /// Adds arguments, buffers and globals for all that the reference's own `options` leave open.
  void complete(Options& options, const Image& image);

  /// Fills the buffers of the job that was made from those options. Throws `bad_argument` if a number is missing.
  [[nodiscard]] std::vector<BufferPair> fill(Job& reference) const;

private:
  void match_parameters(const std::vector<bool>& is_own, std::span<const std::string> own_words);
  [[nodiscard]] std::optional<std::size_t> extra_buffer(std::string_view name) const;
  [[nodiscard]] std::string argument_for(std::size_t param, std::size_t source, Request& request);
  [[nodiscard]] std::string with_names_followed(std::string_view text, Request& request, bool is_own);
  [[nodiscard]] std::string name_in_reference(const std::string& name, Request& request);
  void add_globals(Options& options, const Image& image);

  const Job& checked_;
  const KernelInfo& kernel_;
  std::vector<Target> targets_;
  std::vector<std::optional<std::size_t>> sources_;  ///< For each parameter, the checked kernel's that it follows.
  std::map<std::size_t, std::size_t> extras_;        ///< For a parameter, the buffer of `--buffer` that has its name.
  std::map<std::string, std::size_t> copies_;        ///< For a buffer's name in the reference, the one to copy.
  std::vector<const GlobalSetting*> globals_;
  std::vector<std::string> notes_;
};

}  // namespace cukload::cli
