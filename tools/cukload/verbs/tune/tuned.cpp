#include "verbs/tune/tuned.hpp"

#include "job/tune/variant_spec.hpp"
#include "output/console.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"
#include "tuning/store.hpp"
#include "verbs/tune/protocol.hpp"
#include "verbs/tune/storage_key.hpp"

namespace cukload::cli {

using detail::fail;

void apply_tuned(job::JobSpec& spec, const job::JobRunner& runner) {
  if (spec.file.is_standard_input()) fail(ErrorCode::bad_option, "--tuned needs a file, not standard input");
  const std::optional<DeviceInfo> gpu = runner.gpu();
  if (!gpu) fail(ErrorCode::unavailable, "--tuned needs a GPU, since each has a winner of its own");

  const detail::TuningKey key = key_of(spec, *gpu, runner.compiler());
  const detail::TuningStore store({}, key);
  const std::optional<VariantResult> winner = store.winner();
  if (!winner) {
    fail(ErrorCode::not_found, "--tuned: {} has no winner: {}. Run 'cukload tune' with the same kernel and arguments",
         spec.file.path(), store.why_no_winner());
  }
  spec = job::with_variant(spec, winner->variant, job::template_parameters(spec, runner.compiler()));
  job::LaunchSpec& launch = spec.launches.front();
  const bool has_launch = apply_launch(store.folder(), key, store.concluded_sweep(), launch);
  if (!has_launch && !launch.grid && !launch.block) {
    print_diagnostic("warning",
                     "--tuned: the winner's launch shape isn't stored, as when the library tuned it; if the shape "
                     "depends on the variant, give --grid and --block");
  }
  if (has_launch && winner->reason != passed_checks) {
    print_diagnostic("warning",
                     "--tuned: the winner has passed only the looser checks of cukload 0.1.0; run the same 'cukload "
                     "tune' command to check it again");
  }
  spec.build.register_cap.reset();
  if (winner->max_registers != 0) spec.build.max_registers = winner->max_registers;
  print_diagnostic("note", fmt::format("using the tuned variant {}", detail::one_line(winner->variant.label())));
}

}  // namespace cukload::cli
