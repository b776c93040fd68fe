#pragma once

// What `tune` and the child that runs its variants say to each other. Both are the same program.

#include <cukload/error.hpp>
#include <cukload/variant.hpp>

#include "job/tune/variant_trials.hpp"

#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace cukload::cli {

/// Makes `cukload tune` the child, on the GPU that it names and with a socket for its standard input.
inline constexpr const char* child_variable = "CUKLOAD_TUNE_CHILD";
/// The folder in which a child leaves the results of Python references, for the child that replaces it.
inline constexpr const char* kept_results_variable = "CUKLOAD_TUNE_RESULTS";

enum class RequestKind : std::uint8_t {
  baseline,  ///< Use this variant's inputs for all, and its results unless the user gave a check.
  trial,     ///< Check a variant, and time it briefly.
  retime,    ///< Check several, and time them in turn.
};

/// Variants go by their place in `read_variants`.
struct TrialRequest {
  RequestKind kind = RequestKind::trial;
  std::vector<std::size_t> variants{};
  std::vector<std::size_t> upcoming{};  ///< To compile meanwhile.

  static auto fields(auto& self) { return std::tie(self.kind, self.variants, self.upcoming); }
};

struct TrialReply {
  enum class Kind : std::uint8_t {
    waiting,   ///< More replies follow. The child waits for the GPU for at most `seconds`; 0 ends the wait.
    done,      ///< With one `timed` for each variant that was timed.
    rejected,  ///< The variant's fault.
    failed,    ///< The command's or the machine's fault.
  };

  Kind kind = Kind::done;
  double seconds = 0;
  bool is_reference = false;  ///< The wait is for a kernel of `--against`.
  std::vector<job::TimedVariant> timed{};
  VariantStatus status = VariantStatus::ok;
  ErrorCode code = ErrorCode::check_failed;
  std::string text{};  ///< The reason; or with `done`, a warning.

  static auto fields(auto& self) {
    return std::tie(self.kind, self.seconds, self.is_reference, self.timed, self.status, self.code, self.text);
  }
};

inline constexpr double default_timeout_seconds = 10;

/// The stored reason of a variant that passed. Results from cukload 0.1.0, whose checks were looser, have no reason.
inline constexpr std::string_view passed_checks = "checks 2";

}  // namespace cukload::cli
