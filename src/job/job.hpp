#pragma once

#include "job/check/expectation.hpp"
#include "job/check/tolerances.hpp"
#include "job/plan/launch.hpp"

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace cukload::job {

/// A buffer or global that is to be printed, saved or checked.
struct RequestedOutput {
  std::optional<std::size_t> buffer{};  ///< An index into the job's buffers.
  const GlobalInfo* global = nullptr;   ///< Set if `buffer` isn't.
  Scalar global_type = Scalar::u8;      ///< The type to read the global as.
  bool print = false;
  std::vector<std::filesystem::path> files{};
  std::vector<Expectation> expectations{};
};

/// Launches over one set of buffers, and what to check afterwards. It holds nothing on a GPU, so it can run any number
/// of times.
struct Job {
  BufferSet buffers{};
  std::vector<Launch> launches{};  ///< At least one. Those from one file share an image.
  std::vector<RequestedOutput> outputs{};
  Tolerances tolerances{};
  bool checks_file_expectations = false;     ///< The inputs are those that the file's expectations assume.
  std::shared_ptr<const Capture> capture{};  ///< If set, the buffers lie at its addresses, and can't have copies.

  /// These two are the first launch's.
  [[nodiscard]] const BuiltFile& build() const { return *launches.front().build; }
  [[nodiscard]] const Image& image() const { return launches.front().image; }
  /// For expressions over the job. Where launches differ, a name has its first meaning.
  [[nodiscard]] const NameTable& names() const { return launches.front().plan.names; }
  /// "scale", or "partial_sums, then add_offsets".
  [[nodiscard]] std::string name() const;
  /// "step 2 (add_offsets)" for the index 1.
  [[nodiscard]] std::string step_name(std::size_t index) const;

  /// The globals of every file.
  [[nodiscard]] std::vector<const GlobalInfo*> globals() const;
  /// The first launch from the file of `global`, which is one of `globals`.
  [[nodiscard]] const Launch& launch_with(const GlobalInfo& global) const;
  /// The global's name, with its file's in front if an earlier file has that name too.
  [[nodiscard]] std::string name_of(const GlobalInfo& global) const;
};

/// Plans each of the spec's launches, and its checks. `previous` is as for `make_plan`.
[[nodiscard]] Job make_job(const std::shared_ptr<const BuiltFile>& build, const JobSpec& spec,
                           BufferSet* previous = nullptr);

/// For a job that is to be timed. Throws `bad_launch` if none of its launches has any items.
void require_work(const Job& job);

}  // namespace cukload::job
