#include "verbs/inspect/inspected_file.hpp"

#include "compile/inputs/input_state.hpp"
#include "image/binary/read_members.hpp"
#include "image/image_state.hpp"
#include "image/names/cxx_text.hpp"
#include "image/names/lookup.hpp"
#include "image/names/name_index.hpp"
#include "image/target.hpp"
#include "job/build/compile_options.hpp"
#include "job/capture/capture.hpp"
#include "output/explain.hpp"
#include "support/access.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"
#include "verbs/inspect/wording.hpp"
#include "verbs/shared/engine_options.hpp"
#include "verbs/shared/open_job.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <tuple>

namespace cukload::cli {
namespace {

using detail::Target;

/// "sm_90" stands for "sm_90a" too.
bool is_named(std::string_view held, std::string_view typed) {
  const Target requested = detail::parse_target(typed);
  std::optional<Target> target = detail::try_parse_target(held);
  if (target && requested.variant == Target::Variant::plain) target->variant = requested.variant;
  return target == requested;
}

bool fits_pattern(const KernelInfo& kernel, const std::string& typed) {
  if (detail::contains(kernel.name, typed) || detail::contains(kernel.symbol, typed)) return true;
  if (typed.find_first_of("*?[") == std::string::npos) return false;
  return std::ranges::any_of(std::array{kernel.name, kernel.symbol, std::string(detail::base_name(kernel.name))},
                             [&](const std::string& name) { return ::fnmatch(typed.c_str(), name.c_str(), 0) == 0; });
}

/// Nothing for source and for bare LTO-IR.
std::optional<Binary> as_binary(const job::KernelFile& file) {
  if (const Binary* binary = file.binary()) return *binary;
  if (const Image* image = file.image()) return Binary::bytes(file.name(), image->data());
  const Input input = file.input();
  const auto* object = std::get_if<Object>(&detail::Access::state(input)->value);
  if (object == nullptr || object->format() == ObjectFormat::lto_ir) return std::nullopt;
  return Binary::bytes(file.name(), object->data());
}

bool holds_only_lto_ir(const Binary& binary) {
  const auto has = [&](MemberKind kind) { return std::ranges::count(binary.members(), kind, &MemberInfo::kind) > 0; };
  return has(MemberKind::lto_ir) && !has(MemberKind::cubin) && !has(MemberKind::ptx);
}

}  // namespace

InspectedFile::InspectedFile(const std::string& file, const Options& options)
    : options_(options),
      input_(open_file(file, options.settings.build)),
      links_(job::links_of(input_, options.settings.build)),
      binary_(build()),
      chosen_(binary_.members().size()) {
  std::iota(chosen_.begin(), chosen_.end(), std::size_t{0});
  if (is_bare_ptx()) {
    assemble();
  } else if (!built_ && !options.settings.build.compile.targets.empty()) {
    choose_targets();
  }
  if (options.settings.launch.kernel) choose_kernels(choose_module(*options.settings.launch.kernel));
  if (!options.settings.launch.kernel && input_.capture()) choose_kernels(input_.capture()->symbol);
}

Binary InspectedFile::build() {
  if (const auto own = as_binary(input_); own && links_.empty()) {
    // LTO-IR shows nothing until it is linked.
    if (options_.inspect.extract || !holds_only_lto_ir(*own)) return *own;
  }
  const Compiler& compiler = compiler_.emplace(make_compiler(options_));
  compile_ = compile_options_for(input_, options_, gpu_arch(compiler, options_));
  // A pattern is no template instance.
  std::erase_if(compile_.instantiate, [](const std::string& name) { return !name.ends_with('>'); });
  const InspectOptions& inspect_options = options_.inspect;
  compile_.line_info = compile_.line_info || inspect_options.ptx || inspect_options.sass || inspect_options.html;
  return Binary::bytes(input_.name(), built_.emplace(compiler.compile(input_.input(), compile_)).data());
}

void InspectedFile::assemble() {
  const InspectOptions& inspect_options = options_.inspect;
  try {
    const Compiler& compiler = compiler_.emplace(make_compiler(options_));
    compile_ = compile_options_for(input_, options_, gpu_arch(compiler, options_));
    compile_.instantiate.clear();
    compile_.line_info = true;
    Image image = compiler.compile(input_.input(), compile_);
    if (image.format() != ImageFormat::ptx) built_ = std::move(image);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::compiler_crashed || error.code() == ErrorCode::timed_out) throw;
    if (inspect_options.sass || inspect_options.max_registers || !inspect_options.fail_on.empty() ||
        !options_.settings.build.compile.targets.empty())
      throw;
    leave_out(fmt::format("registers, occupancy and advice, as the PTX can't be assembled: {}",
                          detail::first_line(error.what())));
  }
  if (built_ && built_->format() == ImageFormat::fatbin) {
    binary_ = Binary::bytes(input_.name(), built_->data());
    chosen_.resize(binary_.members().size());
    std::iota(chosen_.begin(), chosen_.end(), std::size_t{0});
  }
}

void InspectedFile::choose_targets() {
  const std::vector<std::string> held = targets();
  const std::vector<std::string>& requested = options_.settings.build.compile.targets;
  for (const std::string& typed : requested) {
    if (std::ranges::any_of(held, [&](const std::string& target) { return is_named(target, typed); })) continue;
    detail::fail(ErrorCode::not_found, "{} has no code for {}, only for {}", input_.name(), typed,
                 detail::join(held, ", "));
  }
  std::erase_if(chosen_, [&](std::size_t member) {
    const std::string& target = binary_.members()[member].target;
    return std::ranges::none_of(requested, [&](const std::string& typed) { return is_named(target, typed); });
  });
}

std::string InspectedFile::choose_module(const std::string& typed) {
  const std::size_t at = typed.rfind('@');
  if (at == std::string::npos) return typed;
  const std::string module = typed.substr(at + 1);
  std::erase_if(chosen_,
                [&](std::size_t member) { return std::to_string(binary_.members()[member].module) != module; });
  if (chosen_.empty()) detail::fail(ErrorCode::not_found, "{} has no module '{}' to show", input_.name(), module);
  return typed.substr(0, at);
}

void InspectedFile::choose_kernels(const std::string& typed) {
  const std::string base(detail::base_name(detail::split_function(typed).name));
  // Only kernels that could be meant are kept, so that a large library isn't held whole.
  std::map<std::string, std::vector<std::size_t>> members_with;
  std::vector<KernelInfo> namesakes;
  std::set<std::string> symbols;
  std::set<std::string> names;
  read(chosen_, [&](std::size_t member, MemberContents held) {
    for (KernelInfo& kernel : held.kernels) {
      const auto [entry, is_new] = members_with.try_emplace(kernel.symbol);
      entry->second.push_back(member);
      if (!is_new) continue;
      if (fits_pattern(kernel, typed)) symbols.insert(kernel.symbol);
      const std::string& name = *names.emplace(detail::base_name(kernel.name)).first;
      if (name == base || kernel.symbol == typed) namesakes.push_back(std::move(kernel));
    }
  });
  const detail::NameIndex index(namesakes);
  const detail::NameIndex::Matches exact = index.find(typed);
  if (!exact.empty()) symbols.clear();
  for (const detail::NameIndex::Entry* entry : exact) symbols.emplace(entry->symbol);
  if (symbols.empty() && built_) symbols.insert(built_->kernel(typed).symbol);
  if (symbols.empty()) {
    const auto meant = detail::closest(base, std::vector(names.begin(), names.end()));
    detail::fail(ErrorCode::not_found, "no kernel in {} is named, contains or matches '{}'; {}", input_.name(), typed,
                 meant && *meant != base ? fmt::format("did you mean '{}'?", *meant) : "leave out -k to list them");
  }

  std::set<std::size_t> members;
  for (const std::string& symbol : symbols) members.insert(members_with[symbol].begin(), members_with[symbol].end());
  chosen_.assign(members.begin(), members.end());
  symbols_ = std::move(symbols);
}

std::vector<std::string> InspectedFile::targets() const {
  std::set<std::string> distinct;
  for (const std::size_t member : chosen_) distinct.insert(binary_.members()[member].target);
  std::vector<std::string> sorted(distinct.begin(), distinct.end());
  std::ranges::sort(sorted, {}, [](const std::string& name) {
    const Target target = detail::try_parse_target(name).value_or(Target{});
    return std::tuple(target.is_ptx, target.number, name);
  });
  return built_ && !is_bare_ptx() ? built_->targets() : sorted;
}

std::string InspectedFile::description() const {
  if (built_) return describe_build(input_, options_.settings.build, *built_, !compile_.gpu.empty());
  return fmt::format("{}, {} for {}", input_.name(), as_words(to_string(binary_.format())),
                     detail::join(targets(), ", "));
}

Origin InspectedFile::origin() const { return built_ ? built_->origin() : Origin(); }
std::vector<std::string> InspectedFile::warnings() const {
  return built_ ? built_->warnings() : std::vector<std::string>();
}

std::vector<std::string> InspectedFile::templates() const {
  return built_ ? detail::Access::state(*built_)->templates : std::vector<std::string>();
}

void InspectedFile::read(std::span<const std::size_t> members, const MemberCallback& take) const {
  const auto take_chosen = [&](std::size_t member, MemberContents contents) {
    std::erase_if(contents.kernels, [&](const KernelInfo& one) { return symbols_ && !symbols_->contains(one.symbol); });
    take(member, std::move(contents));
  };
  if (!built_) {
    if (members.size() == 1) take_chosen(members.front(), binary_.contents(members.front()));
    if (members.size() > 1) detail::read_members(binary_, members, take_chosen);
    return;
  }
  // A compiled image knows more than its bytes do, such as parameters' names.
  for (const std::size_t member : members) {
    MemberContents contents{built_->kernels(), built_->globals()};
    const auto is_another = [&](const auto& info) {
      return built_->format() == ImageFormat::fatbin && info.arch != built_->targets().at(member);
    };
    std::erase_if(contents.kernels, is_another);
    std::erase_if(contents.globals, is_another);
    take_chosen(member, std::move(contents));
  }
}

bool InspectedFile::has_machine_code(std::size_t member) const {
  return binary_.members()[member].kind == MemberKind::cubin || (built_ && built_->format() == ImageFormat::cubin);
}

Image InspectedFile::machine_code(std::size_t member, bool relocatable) const {
  if (const std::optional<Image>& image = with_lines_ ? with_lines_ : built_) {
    return image->format() == ImageFormat::fatbin ? detail::Access::state(*image)->members.at(member) : *image;
  }
  if (!relocatable) return binary_.image(member);
  return make_compiler(options_).compile(Object::bytes(input_.name(), binary_.extract(member)),
                                         {.targets = {binary_.members()[member].target}, .line_info = true});
}

std::optional<Image> InspectedFile::ptx(std::size_t member, bool even_chosen) const {
  const MemberInfo& own = binary_.members()[member];
  if (is_bare_ptx()) return *input_.image();
  if (own.kind == MemberKind::ptx) return binary_.image(member);
  Target target = detail::parse_target(own.target);
  if (compiler_ && input_.source() != nullptr) {
    CompileOptions alone = compile_;
    target.is_ptx = true;
    alone.targets = {to_string(target)};
    alone.link.clear();
    alone.lto = false;
    return compiler_->compile(input_.input(), alone);
  }
  std::optional<std::pair<int, std::size_t>> newest;
  for (std::size_t index = 0; index < binary_.members().size(); ++index) {
    const MemberInfo& other = binary_.members()[index];
    if (other.module != own.module || other.kind != MemberKind::ptx) continue;
    const std::pair candidate(detail::parse_target(other.target).number, index);
    if (candidate.first <= target.number && newest < candidate) newest = candidate;
  }
  if (!newest || (!even_chosen && std::ranges::binary_search(chosen_, newest->second))) return std::nullopt;
  return binary_.image(newest->second);
}

const detail::Layout* InspectedFile::struct_of(const KernelInfo& kernel, std::size_t param) {
  if (!compiler_ || input_.source() == nullptr) return nullptr;
  if (!layouts_) layouts_.emplace(*compiler_, input_.input(), compile_);
  if (!detail::may_have_fields(layouts_->type_of(kernel, param))) return nullptr;
  const detail::Layout* layout = layouts_->of(kernel, param);
  if (layout != nullptr && layout->kind == detail::Layout::Kind::pointer) layout = &layout->parts.front();
  return layout != nullptr && layout->has_fields() ? layout : nullptr;
}

bool InspectedFile::add_line_information() {
  if (!compiler_ || input_.source() == nullptr || compile_.line_info || compile_.debug) return false;
  compile_.line_info = true;
  with_lines_ = compiler_->compile(input_.input(), compile_);
  return true;
}

void InspectedFile::leave_out(const std::string& what) {
  if (std::ranges::find(left_out_, what) == left_out_.end()) left_out_.push_back(what);
}

}  // namespace cukload::cli
