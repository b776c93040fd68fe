#include "compile/link/units.hpp"

#include "image/binary/containers.hpp"
#include "image/formats/readers.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <tuple>

namespace cukload::detail {
namespace {

bool links_into(const Target& code, const Target& target) noexcept {
  if (!runs_on(code, target.number)) return false;
  switch (code.variant) {
    case Target::Variant::specific: return target.variant == Target::Variant::specific;
    case Target::Variant::family: return !code.is_ptx || target.variant != Target::Variant::plain;
    case Target::Variant::plain: break;
  }
  return true;
}

/// The target in a member's header. LTO-IR counts as PTX, since both are still to be compiled for the GPU.
Target target_of(const FatbinMember& member) noexcept {
  return {.number = static_cast<int>(member.architecture),
          .variant = member.variant,
          .is_ptx = member.kind != FatbinMember::Kind::cubin};
}

LinkUnit cubin_unit(std::string name, std::string bytes) {
  SymbolTable table = cubin_symbol_table(ByteView(name, bytes));
  return {.name = std::move(name), .format = ObjectFormat::cubin, .bytes = std::move(bytes), .table = std::move(table)};
}

class LinkUnitChooser {
public:
  LinkUnitChooser(const Target& target, bool alone) : target_(target), alone_(alone) {}

  /// Returns the unit, or throws if it can't be linked for the target.
  [[nodiscard]] LinkUnit require(LinkUnit unit) const {
    const std::optional<Target>& code = unit.table.target;
    if (code && !links_into(*code, target_)) fail_no_code(unit.name, {to_string(*code)});
    if (is_finished(unit)) fail_finished(unit.name);
    return unit;
  }

  [[nodiscard]] LinkUnit choose(const EmbeddedFatbin& fatbin, bool lto) const {
    const bool has_lto = std::ranges::any_of(fatbin.members, [&](const FatbinMember& member) {
      return member.kind == FatbinMember::Kind::lto_ir && links_into(target_of(member), target_);
    });
    if (lto && has_lto) return lto_unit(fatbin);

    // Prefer machine code, which needs no compiling, and then the newest architecture, which uses more of the GPU.
    std::vector<FatbinMember> members = fatbin.members;
    std::ranges::sort(members, std::ranges::greater(), [](const FatbinMember& member) {
      return std::tuple(member.kind == FatbinMember::Kind::cubin, member.architecture);
    });
    std::vector<std::string> held;
    std::optional<LinkUnit> best;
    const FatbinMember* chosen = nullptr;
    bool finished = false;
    for (const FatbinMember& member : members) {
      if (chosen != nullptr && (member.kind != chosen->kind || member.architecture != chosen->architecture)) break;
      std::optional<LinkUnit> unit = open(fatbin.name, member);
      const std::optional<Target> code = unit ? unit->table.target : std::nullopt;
      held.push_back(code ? to_string(*code) : label(member));
      if (!unit || !code || !links_into(*code, target_)) continue;
      if (is_finished(*unit)) {
        finished = true;
      } else if (!best || code->variant == target_.variant) {
        best = std::move(unit);
        chosen = &member;
      }
    }
    if (best) return std::move(*best);
    if (has_lto) return lto_unit(fatbin);
    if (finished) fail_finished(fatbin.name);
    fail_no_code(fatbin.name, held);
  }

private:
  static LinkUnit lto_unit(const EmbeddedFatbin& fatbin) {
    return {.name = fatbin.name, .format = ObjectFormat::fatbin, .bytes = std::string(fatbin.bytes.bytes())};
  }

  static std::string label(const FatbinMember& member) {
    const std::string target = to_string(target_of(member));
    return member.kind == FatbinMember::Kind::lto_ir ? "lto" + target.substr(target.find('_')) : target;
  }

  /// Decompresses a member, unless its header shows that it is of no use.
  [[nodiscard]] std::optional<LinkUnit> open(const std::string& name, const FatbinMember& member) const {
    if (std::cmp_greater(member.architecture, target_.number)) return std::nullopt;
    if (member.kind == FatbinMember::Kind::ptx) {
      const std::string text = extract(member);
      return ptx_unit(name, decode_ptx(std::string_view(text).substr(0, text.find('\0'))));
    }
    if (member.kind != FatbinMember::Kind::cubin || std::cmp_not_equal(member.architecture / 10, target_.number / 10)) {
      return std::nullopt;
    }
    return cubin_unit(name, extract(member));
  }

  [[nodiscard]] bool is_finished(const LinkUnit& unit) const {
    return !alone_ && unit.format == ObjectFormat::cubin && !is_relocatable_cubin(unit.bytes);
  }

  [[noreturn]] static void fail_finished(std::string_view name) {
    fail(ErrorCode::link_failed,
         "can't link {} with other code: it is a finished module, not relocatable code; build it with -rdc=true", name);
  }

  [[noreturn]] void fail_no_code(std::string_view name, std::vector<std::string> held) const {
    constexpr std::size_t most_targets_listed = 32;
    held.resize(std::min(held.size(), most_targets_listed));
    fail(ErrorCode::wrong_target,
         "{0} has no code for {1}: it holds {2}. Build it for {1}, or choose a target that it holds", name,
         to_string(target_), join(held, ", "));
  }

  Target target_;
  bool alone_;
};

}  // namespace

LinkUnit ptx_unit(std::string name, std::string text) {
  // NVRTC counts the closing NUL as part of its PTX.
  text.resize(std::min(text.size(), text.find('\0')));
  SymbolTable table = ptx_symbol_table(text);
  return {.name = std::move(name), .bytes = std::move(text), .table = std::move(table)};
}

bool needs_specific_target(std::string_view name, ObjectFormat format, std::string_view bytes, int number) {
  const Target specific{.number = number, .variant = Target::Variant::specific};
  const auto needs_it = [&](const Target& code) {
    return links_into(code, specific) && !links_into(code, {.number = number});
  };
  if (format == ObjectFormat::lto_ir) return false;
  if (format == ObjectFormat::ptx || format == ObjectFormat::cubin) {
    const auto code =
        (format == ObjectFormat::ptx ? ptx_symbol_table(bytes) : cubin_symbol_table(ByteView(name, bytes))).target;
    return code && needs_it(*code);
  }
  return std::ranges::any_of(find_fatbins(ByteView(name, bytes)), [&](const EmbeddedFatbin& fatbin) {
    return std::ranges::any_of(fatbin.members, needs_it, target_of);
  });
}

std::vector<LinkUnit> choose_units(const LinkJob& job, const Target& target) {
  const bool lto =
      job.lto || target.is_ptx || std::ranges::count(job.parts, ObjectFormat::lto_ir, &LinkPart::format) != 0;
  std::vector<LinkUnit> units;
  for (const LinkPart& part : job.parts) {
    const LinkUnitChooser chooser(target, job.parts.size() == 1);
    if (part.format == ObjectFormat::lto_ir) {
      units.push_back({.name = part.name, .format = part.format, .bytes = part.bytes});
    } else if (part.format == ObjectFormat::ptx) {
      units.push_back(chooser.require(ptx_unit(part.name, part.bytes)));
    } else if (part.format == ObjectFormat::cubin) {
      units.push_back(chooser.require(cubin_unit(part.name, part.bytes)));
    } else {
      const std::vector<EmbeddedFatbin> fatbins = find_fatbins(ByteView(part.name, part.bytes));
      const LinkUnitChooser among(target, job.parts.size() == 1 && fatbins.size() == 1);
      for (const EmbeddedFatbin& fatbin : fatbins) units.push_back(among.choose(fatbin, lto));
    }
  }
  return units;
}

}  // namespace cukload::detail
