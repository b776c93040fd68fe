#include "tune/tuned.hpp"

#include "output/console.hpp"
#include "support/fail.hpp"
#include "support/one_line.hpp"
#include "tune/identity.hpp"
#include "tune/protocol.hpp"
#include "tune/variants.hpp"
#include "tuning/store.hpp"

namespace cukload::cli {

using detail::fail;

Options with_tuned(const Options& options, const Compiler& compiler, const GpuStartup& startup) {
  if (!options.tuned) return options;
  if (options.files.front() == "-") fail(ErrorCode::bad_option, "--tuned needs a file, not standard input");
  const std::optional<DeviceInfo> gpu = startup.info();
  if (!gpu) fail(ErrorCode::unavailable, "--tuned needs a GPU, since each has a winner of its own");

  const detail::TuningKey key = key_of(options, *gpu, compiler);
  const detail::TuningStore store({}, key);
  const std::optional<VariantResult> winner = store.winner();
  if (!winner) {
    fail(ErrorCode::not_found, "--tuned: {} has no winner: {}. Run 'cukload tune' with the same kernel and arguments",
         options.files.front(), store.why_no_winner());
  }
  Options tuned = with_variant(options, winner->variant, template_parameters(options, compiler));
  const bool has_launch = apply_launch(store.folder(), key, store.concluded_sweep(), tuned);
  if (!has_launch && !options.request.grid && !options.request.block) {
    print_diagnostic("warning",
                     "--tuned: the winner's launch shape isn't stored, as when the library tuned it; if the shape "
                     "depends on the variant, give --grid and --block");
  }
  if (has_launch && winner->reason != passed_checks) {
    print_diagnostic("warning",
                     "--tuned: the winner has passed only the looser checks of cukload 0.1.0; run the same 'cukload "
                     "tune' command to check it again");
  }
  tuned.tuned = false;
  tuned.tune.register_cap.reset();
  if (winner->max_registers != 0) tuned.compile.max_registers = winner->max_registers;
  print_diagnostic("note", fmt::format("using the tuned variant {}", detail::one_line(winner->variant.label())));
  return tuned;
}

}  // namespace cukload::cli
