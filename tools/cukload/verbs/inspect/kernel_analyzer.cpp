#include "verbs/inspect/kernel_analyzer.hpp"

#include "image/names/name_index.hpp"
#include "job/plan/draft.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"
#include "verbs/inspect/fail_on_checks.hpp"
#include "verbs/shared/open_job.hpp"

#include <algorithm>

namespace cukload::cli {
namespace {

// nvdisasm is slow to start, and reads the whole of each cubin.
constexpr std::size_t most_disassembled_members = 4;
constexpr std::size_t most_disassembled_bytes = std::size_t{4} << 20U;

void take_launch(const job::LaunchSpec& launch, KernelFinding& finding) {
  if (!launch.block && !launch.shared) return;
  const job::LaunchSettings settings = job::read_spec(finding.kernel, launch, nullptr);
  if (const std::uint64_t threads = job::volume(settings.block); settings.block.given()) {
    if (threads > 1024) {
      detail::fail(ErrorCode::bad_launch, "--block {} has more threads than the limit of 1,024",
                   launch.block.value_or("").text);
    }
    finding.launch.threads = static_cast<int>(threads);
  }
  finding.launch.shared_bytes = settings.shared.value_or(finding.launch.shared_bytes);
}

/// Of blocks that do equally well, the one nearest to the usual size.
Occupancy best_of(const std::vector<Occupancy>& blocks) {
  return std::ranges::max(blocks, {},
                          [](const Occupancy& one) { return std::pair(one.warps, -std::abs(one.threads - 256)); });
}

}  // namespace

KernelAnalyzer::KernelAnalyzer(InspectedFile& inspected)
    : inspected_(inspected), inspect_options_(inspected.options().inspect) {
  plan_depth();
}

void KernelAnalyzer::plan_depth() {
  std::size_t kernels = 0;
  std::size_t cubins = 0;
  std::size_t cubin_bytes = 0;
  for (const std::size_t& member : inspected_.chosen()) {
    inspected_.read({&member, 1}, [this](std::size_t /*member*/, MemberContents contents) {
      read_ahead_.push_back(std::move(contents));
    });
    const std::size_t count = read_ahead_.back().kernels.size();
    kernels += count;
    if (kernels > most_analysed) break;
    if (count == 0 || !inspected_.has_machine_code(member)) continue;
    ++cubins;
    cubin_bytes += inspected_.binary().members()[member].bytes;
  }
  is_small_ = kernels <= most_analysed;
  const job::LaunchSpec& launch = inspected_.options().settings.launch;
  const bool wants_sass = inspect_options_.sass || inspect_options_.html || inspect_options_.full;
  analyses_ = is_small_ || wants_sass || launch.block || launch.shared || inspect_options_.diff ||
              !inspect_options_.fail_on.empty();
  disassembles_ =
      wants_sass || (is_small_ && cubins <= most_disassembled_members && cubin_bytes <= most_disassembled_bytes);
  if (disassembles_) return;
  inspected_.leave_out(fmt::format("{}, as there is so much code; narrow it with -k and --arch, or give --full",
                                   analyses_ ? "what only the machine code shows" : "occupancy and advice"));
}

void KernelAnalyzer::run(const std::function<void(const KernelFinding&)>& take) {
  const auto take_member = [&](std::size_t member, MemberContents contents) {
    for (const KernelFinding& finding : findings_in(member, std::move(contents))) take(finding);
  };
  const std::span members(inspected_.chosen());
  for (std::size_t index = 0; index < read_ahead_.size(); ++index)
    take_member(members[index], std::move(read_ahead_[index]));
  inspected_.read(members.subspan(read_ahead_.size()), take_member);
}

std::vector<KernelFinding> KernelAnalyzer::findings_in(std::size_t member, MemberContents contents) {
  for (GlobalInfo& global : contents.globals) {
    // Only JSON repeats a global for each target.
    if (inspected_.options().json || known_globals_.emplace(global.symbol, global.size).second)
      globals_.push_back(std::move(global));
  }

  std::vector<KernelFinding> findings(contents.kernels.size());
  for (std::size_t index = 0; index < findings.size(); ++index) {
    findings[index].kernel = std::move(contents.kernels[index]);
    findings[index].member = member;
    if (inspected_.binary().module_count() > 1) findings[index].module = inspected_.binary().members()[member].module;
    findings[index].relocatable = contents.relocatable;
  }
  if (findings.empty()) return findings;
  for (KernelFinding& finding : findings) add_fields(finding);
  if (inspect_options_.ptx || inspect_options_.html) add_ptx(findings);
  if (!analyses_ || !inspected_.has_machine_code(member)) return findings;

  add_launches(findings);
  add_sass(findings);
  for (KernelFinding& finding : findings) analyse(finding);
  // Line information ties a cache entry to its folder, so source gets it only once there is a line to show.
  const auto has_lines = [](const KernelFinding& one) { return !one.advice.empty() && !one.sass.instructions.empty(); };
  if (std::ranges::any_of(findings, has_lines) && inspected_.add_line_information()) {
    add_sass(findings);
    for (KernelFinding& finding : findings) analyse(finding);
  }
  return findings;
}

void KernelAnalyzer::add_launches(std::vector<KernelFinding>& findings) const {
  const job::FileDefaults& defaults = inspected_.input().defaults();
  job::LaunchSpec launch;
  const CompileOptions compile = compile_options_for(inspected_.input(), inspected_.options(), "");
  for (const std::string& macro : compile.defines) job::define(launch.names, macro);
  for (KernelFinding& finding : findings) {
    const job::JobSettings* comment = &defaults.common;
    for (const job::JobSettings& section : defaults.sections) {
      const detail::NameIndex index(std::span(&finding.kernel, 1));
      if (!index.find(section.launch.kernel.value_or("")).empty()) comment = &section;
    }
    const job::LaunchSpec& typed = inspected_.options().settings.launch;
    launch.block = typed.block ? typed.block : comment->launch.block;
    launch.shared = typed.shared ? typed.shared : comment->launch.shared;
    take_launch(launch, finding);
  }
}

void KernelAnalyzer::add_fields(KernelFinding& finding) {
  for (std::size_t param = 0; param < finding.kernel.params.size(); ++param) {
    if (const detail::Layout* const layout = inspected_.struct_of(finding.kernel, param))
      finding.fields[param] = job::list_fields(*layout);
  }
}

void KernelAnalyzer::add_ptx(std::vector<KernelFinding>& findings) {
  const std::optional<Image> ptx = inspected_.ptx(findings.front().member, inspect_options_.html.has_value());
  if (!ptx) return;
  for (KernelFinding& finding : findings) {
    // Linking brings in kernels of other files.
    if (std::ranges::count(ptx->kernels(), finding.kernel.symbol, &KernelInfo::symbol) == 0) continue;
    finding.ptx = ptx_listing(*ptx, finding.kernel.symbol);
  }
}

bool KernelAnalyzer::must_disassemble(const KernelFinding& finding) const {
  return inspect_options_.sass || std::ranges::any_of(inspect_options_.fail_on, [&](AdviceKind kind) {
           return needs_sass(kind, finding.kernel);
         });
}

void KernelAnalyzer::add_sass(std::vector<KernelFinding>& findings) {
  DisassembleOptions which;
  for (const KernelFinding& finding : findings) {
    if (disassembles_ || must_disassemble(finding)) which.kernels.push_back(finding.kernel.symbol);
  }
  if (which.kernels.empty()) return;
  try {
    const KernelFinding& first = findings.front();
    for (SassListing& listing : disassemble(inspected_.machine_code(first.member, first.relocatable), which)) {
      const auto owner =
          std::ranges::find(findings, listing.symbol, [](const KernelFinding& one) { return one.kernel.symbol; });
      if (owner == findings.end()) continue;
      owner->mix = instruction_mix(listing);
      owner->sass = std::move(listing);
    }
  } catch (const Error& error) {
    if (std::ranges::any_of(findings, [&](const KernelFinding& one) { return must_disassemble(one); })) throw;
    if (error.code() == ErrorCode::unavailable) disassembles_ = false;
    inspected_.leave_out(fmt::format("what only the machine code shows: {}", detail::first_line(error.what())));
  }
}

void KernelAnalyzer::analyse(KernelFinding& finding) {
  const OccupancyOptions options{.shared_bytes = finding.launch.shared_bytes};
  try {
    finding.by_block = occupancy_by_block(finding.kernel, options);
    if (finding.launch.threads > 0) {
      finding.occupancy = occupancy(finding.kernel, finding.launch.threads, options);
    } else if (!finding.by_block.empty()) {
      finding.occupancy = best_of(finding.by_block);
    }
  } catch (const Error& error) {
    if (error.code() != ErrorCode::wrong_target) throw;
    inspected_.leave_out(fmt::format("occupancy for {}, whose limits aren't known", finding.kernel.arch));
  }
  finding.was_assembled_here = inspected_.input().source() != nullptr || inspected_.is_assembled();
  finding.launch.warnings = inspected_.warnings();
  finding.advice = advise(finding.kernel, finding.sass, finding.launch);
  finding.is_advised = true;
}

}  // namespace cukload::cli
