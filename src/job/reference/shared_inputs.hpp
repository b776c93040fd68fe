#pragma once

// Giving a reference kernel the inputs of the kernel that it checks.

#include "job/job.hpp"
#include "job/plan/arguments/value.hpp"

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace cukload::job {

/// Two buffers that stand for the same thing: an index into the checked job's buffers, and one into the reference's.
struct BufferPair {
  std::size_t checked = 0;
  std::size_t reference = 0;
};

/// Gives a reference the arguments of the checked job. Buffers are copied, since generating them again
/// would give other numbers for a parameter with another name or type.
class SharedInputs {
public:
  /// `checked` must outlive this object.
  SharedInputs(const Job& checked, bool pairs_by_position);

  /// Adds arguments, buffers and globals for all that the spec leaves open. Call it for each launch of the reference in
  /// turn.
  void complete(LaunchSpec& spec, const KernelInfo& kernel, const Image& image);
  /// `reference` must have been made from the completed spec. Throws `bad_argument` if a named scalar had to be
  /// assumed.
  [[nodiscard]] std::vector<BufferPair> pair_buffers(Job& reference) const;

private:
  struct CheckedParameter {
    ValueTarget target;
    const Binding* binding = nullptr;
    std::optional<detail::Number> number;
  };

  /// The index in `params_` of the first with that name.
  [[nodiscard]] std::optional<std::size_t> checked_parameter(std::string_view name) const;
  void match_parameters(const KernelInfo& kernel, std::span<const ArgumentSpec> own);
  [[nodiscard]] std::optional<std::size_t> extra_buffer(std::string_view name) const;
  [[nodiscard]] HostArray copy_of(std::size_t buffer, const std::string& new_name);
  [[nodiscard]] ArgumentValue argument_for(std::size_t param, std::size_t source, LaunchSpec& spec);
  [[nodiscard]] std::string with_buffers_renamed(std::string_view text, LaunchSpec& spec, bool is_own);
  [[nodiscard]] std::string name_in_reference(const std::string& name, LaunchSpec& spec);
  void add_globals(LaunchSpec& spec, const Image& image);

  const Job& checked_;
  const BufferSet& buffers_;
  bool pairs_by_position_;
  std::vector<CheckedParameter> params_;  ///< Those of every launch, in order.
  std::set<std::string, std::less<>>
      earlier_names_;                           ///< The parameters and buffers of the reference's launches so far.
  std::set<std::optional<std::string>> files_;  ///< The files of those launches.
  std::vector<ValueTarget> targets_;            ///< The parameters of the launch that is being completed.
  /// For each of `targets_`, the index in `params_` of the parameter that supplies its value.
  std::vector<std::optional<std::size_t>> sources_;
  std::map<std::size_t, std::size_t> extras_;  ///< Maps a parameter to the `--buffer` of the same name.
  /// Maps a buffer's name in the reference to the checked buffer that it copies.
  std::map<std::string, std::size_t> copies_;
  std::vector<const GlobalSetting*> globals_;
  std::vector<std::string> notes_;
};

}  // namespace cukload::job
