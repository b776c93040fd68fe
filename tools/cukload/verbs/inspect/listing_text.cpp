#include "verbs/inspect/listing_text.hpp"

#include "output/console.hpp"
#include "support/text.hpp"
#include "verbs/inspect/wording.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace cukload::cli {
namespace {

/// Prints a source line wherever the code's place changes.
class SourceLinePrinter {
public:
  explicit SourceLinePrinter(const SourceFiles& sources) : sources_(sources) {}

  void reach(const SourceLine& source, const SourceLine& call_site) {
    if (source.line == 0) return;
    const SourceLine& outer = call_site.line > 0 ? call_site : source;
    if (outer != outer_) show("", outer);
    if (source != outer && (source != inner_ || outer != outer_)) show("  inlined from ", source);
    outer_ = outer;
    inner_ = source;
  }

private:
  void show(std::string_view before, const SourceLine& place) const {
    const std::string name = std::filesystem::path(place.file).filename();
    print_heading(detail::trim(fmt::format("// {}{}:{}  {}", before, name, place.line, sources_.line(place))));
  }

  const SourceFiles& sources_;
  SourceLine outer_;
  SourceLine inner_;
};

std::string barrier_text(std::optional<int> barrier) { return barrier ? std::to_string(*barrier) : "."; }

std::string mask_text(unsigned mask) {
  std::string text = "......";
  for (unsigned barrier = 0; barrier < text.size(); ++barrier) {
    if (((mask >> barrier) & 1U) != 0) text[barrier] = static_cast<char>('0' + barrier);
  }
  return text;
}

std::string remarks(const SassInstruction& instruction, const std::vector<SassInstruction>& all) {
  constexpr std::size_t most_listed = 3;
  std::vector<std::string> waits;
  for (const BarrierWait& wait : instruction.waits) {
    if (wait.setters.empty()) continue;
    std::vector<std::string> setters;
    for (const std::uint32_t address : std::span(wait.setters).last(std::min(wait.setters.size(), most_listed))) {
      const auto setter = std::ranges::lower_bound(all, address, {}, &SassInstruction::address);
      const std::string opcode = setter == all.end() ? "" : setter->opcode.substr(0, setter->opcode.find('.'));
      setters.push_back(fmt::format("{} {:04x}", opcode, address));
    }
    if (wait.setters.size() > most_listed) setters.push_back(fmt::format("{} more", wait.setters.size() - most_listed));
    waits.push_back(fmt::format("{}: {}", wait.barrier, detail::join(setters, ", ")));
  }
  return (instruction.is_spill ? "spill  " : "") + (waits.empty() ? "" : "<- " + detail::join(waits, "; "));
}

}  // namespace

void print_ptx(const KernelReport& report, const SourceFiles& sources) {
  print_section(fmt::format("PTX of {} for {}", shortened(report.kernel.name), report.kernel.arch));
  SourceLinePrinter source_lines(sources);
  for (const PtxLine& line : report.ptx) {
    source_lines.reach(line.source, line.call_site);
    print(line.text + '\n');
  }
}

void print_sass(const KernelReport& report, const SourceFiles& sources) {
  print_section(fmt::format("SASS of {} for {}", shortened(report.kernel.name), report.kernel.arch));
  print(
      "  st: stall cycles  y: yields  w, r: barrier set until written, read  wait: barriers awaited  <- their "
      "setters\n");
  print("  addr st y w r wait\n");
  SourceLinePrinter source_lines(sources);
  std::span unpadded(report.sass.instructions);
  while (!unpadded.empty() && unpadded.back().opcode == "NOP") unpadded = unpadded.first(unpadded.size() - 1);
  for (const SassInstruction& instruction : unpadded) {
    if (!instruction.label.empty()) print(instruction.label + ":\n");
    source_lines.reach(instruction.source, instruction.call_site);
    const ControlCode& code = instruction.control;
    const std::string line =
        fmt::format("{:04x} {:2} {} {} {} {} {:>5} {:<44}  {}", instruction.address, code.stall, code.yield ? 'y' : '.',
                    barrier_text(code.write_barrier), barrier_text(code.read_barrier), mask_text(code.wait_mask),
                    instruction.predicate, instruction.opcode + ' ' + instruction.operands,
                    remarks(instruction, report.sass.instructions));
    print(fmt::format("  {}\n", detail::trim(line)));
  }
}

void print_mix(const KernelReport& report) {
  TableRows rows;
  std::size_t total = 0;
  for (auto entry = report.mix.begin(); entry != report.mix.end();) {
    const std::string& group = entry->group;
    std::size_t count = 0;
    std::vector<std::string> kinds;
    for (; entry != report.mix.end() && entry->group == group; ++entry) {
      count += entry->count;
      if (!entry->kind.empty()) kinds.push_back(fmt::format("{} {}", entry->count, entry->kind));
    }
    rows.push_back({as_words(group), fmt::format("{:>5}", count), detail::join(kinds, ", ")});
    total += count;
  }
  print_section(fmt::format("Mix of its {} for {}, as written and not as executed",
                            detail::counted(total, "instruction"), report.kernel.arch));
  print(table(rows));
}

}  // namespace cukload::cli
