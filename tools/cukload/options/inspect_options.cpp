#include "options/groups.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <array>

namespace cukload::cli {
namespace {

using detail::fail;

constexpr std::array advice_kinds{AdviceKind::spills,          AdviceKind::local_array,  AdviceKind::double_precision,
                                  AdviceKind::occupancy_cliff, AdviceKind::partial_warp, AdviceKind::performance_loss};

std::vector<std::string> advice_names() {
  std::vector<std::string> names;
  names.reserve(advice_kinds.size());
  for (const AdviceKind kind : advice_kinds) names.emplace_back(to_string(kind));
  return names;
}

AdviceKind parse_advice_kind(std::string_view text) {
  std::string name = detail::lower_case(text);
  std::ranges::replace(name, '-', '_');
  for (const AdviceKind kind : advice_kinds) {
    if (name == to_string(kind)) return kind;
  }
  fail(ErrorCode::bad_option, "write one of {}, not '{}'", detail::join(advice_names(), ", "), text);
}

}  // namespace

void add_inspect_options(OptionParser& parser, Options& options) {
  InspectOptions& inspect = options.inspect;
  parser.describe("--kernel", "Only this kernel; or else those that contain NAME, or match it as a glob");
  parser.describe("--arch", "The target to compile for; of a built file, the one to show");
  parser.add_flag("--ptx", "List the PTX, with its source lines", inspect.ptx);
  parser.add_flag("--sass", "List the machine code, with control codes and the instruction mix", inspect.sass);
  parser.add_flag("--full", "Show everything about every kernel, however many there are", inspect.full);
  parser.add("--block", "X[,Y,Z]", "Threads in a block, for occupancy and advice",
             store(options.settings.launch.block));
  parser.add("--shared", "BYTES", "Dynamic shared memory for each block, likewise",
             store(options.settings.launch.shared));
  parser.add("--fail-on", "KIND",
             "Fail on spills, local_array, double_precision, occupancy_cliff, partial_warp or performance_loss",
             [&](const std::string& text) {
               for (const std::string_view kind : detail::split(text, ','))
                 inspect.fail_on.push_back(parse_advice_kind(kind));
             });
  parser.offer("--fail-on", advice_names());
  parser.add("--max-registers", "N", "Fail if a kernel uses more registers",
             [&](const std::string& text) { count_up_to(inspect.max_registers.emplace(), 255)(text); });
  parser.add("--diff", "OTHER", "Compare with another file, or with further options: '-DTILE=32'", store(inspect.diff));
  parser.add("--html", "FILE", "Write a page with source, PTX and SASS side by side", store(inspect.html));
  parser.add("--extract", "FOLDER", "Write each cubin and PTX that the file holds", store(inspect.extract));
}

}  // namespace cukload::cli
