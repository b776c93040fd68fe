#include "job/plan/kernels.hpp"

#include "harness/check.hpp"
#include "options/argument_words.hpp"
#include "support/text.hpp"

#include <fmt/core.h>

namespace cukload::test {
namespace {

Parameter parameter_of(std::string_view text) {
  Parameter param;
  param.type.read_only = text.starts_with("const ");
  const auto words = detail::split(text.substr(param.type.read_only ? 6 : 0), ' ');
  if (words.size() > 1) param.name = words[1];
  const std::string_view type = words[0];
  const bool pointer = type.ends_with('*');
  param.type.scalar = detail::parse_scalar(type.substr(0, type.find('*'))).value_or(Scalar::none);
  if (pointer || param.type.scalar != Scalar::none) {
    param.type.kind = pointer ? TypeKind::pointer : TypeKind::scalar;
    param.type.element_size = pointer ? detail::size_of(param.type.scalar) : 0;
    param.size = pointer ? 8 : detail::size_of(param.type.scalar);
    return param;
  }
  if (type.starts_with("int")) param.type.kind = TypeKind::integer;
  if (type.starts_with("struct")) param.type.kind = TypeKind::aggregate;
  param.size = std::stoul(std::string(type.substr(type.find_first_of("0123456789"))));
  return param;
}

job::LaunchSpec request_of(std::string_view line) {
  job::LaunchSpec request;
  if (line.empty()) return request;
  const auto words = detail::split(line, ' ');
  for (std::size_t index = 0; index < words.size(); ++index) {
    const std::string_view word = words[index];
    const std::string value(word.starts_with("--") ? words.at(++index) : word);
    if (!word.starts_with("--")) request.arguments.push_back(cli::parse_argument(value));
    if (word == "--buffer") request.buffers.push_back(cli::parse_argument(value));
    if (word == "--grid") request.grid = value;
    if (word == "--block") request.block = value;
    if (word == "--shared") request.shared = value;
    if (word == "--seed") request.seed = value;
  }
  return request;
}

}  // namespace

KernelInfo kernel_taking(std::string_view params) {
  KernelInfo kernel{.name = "work"};
  for (const std::string_view param : detail::split(params, ',')) {
    kernel.params.push_back(parameter_of(detail::trim(param)));
  }
  return kernel;
}

PlannedLaunch plan_of(const KernelInfo& kernel, const job::LaunchSpec& typed, const job::LaunchSpec& by_file,
                      const job::LaunchHints& hints) {
  job::BufferSet buffers;
  job::Plan plan = job::make_plan(kernel, buffers, typed, by_file, hints);
  return {std::move(plan), std::move(buffers)};
}

PlannedLaunch plan_for(const KernelInfo& kernel, std::string_view typed, std::string_view by_file,
                       const job::LaunchHints& hints) {
  return plan_of(kernel, request_of(typed), request_of(by_file), hints);
}

std::string line_of(const job::Plan& plan) {
  std::vector<std::string> words;
  words.reserve(plan.params.size());
  for (const job::Binding& param : plan.params) words.push_back(param.text);
  if (plan.config.items.given()) words.push_back("items " + job::extents_text(plan.config.items));
  if (plan.config.grid.given()) words.push_back("grid " + job::extents_text(plan.config.grid));
  if (plan.config.block.given()) words.push_back("block " + job::extents_text(plan.config.block));
  if (plan.config.shared_bytes != 0) words.push_back(fmt::format("shared {}", plan.config.shared_bytes));
  return detail::join(words, " ");
}

std::string hex_of(const job::Binding& binding) {
  const std::vector<std::uint64_t> addresses{0x1000, 0x2000, 0x3000};
  std::string hex;
  for (const std::byte byte : binding.resolved(addresses)) hex += fmt::format("{:02x}", static_cast<int>(byte));
  return hex;
}

std::string notes_of(const job::Plan& plan) { return detail::join(plan.notes, "\n"); }

void check_refused(std::string_view params, std::string_view typed, std::initializer_list<std::string_view> parts) {
  check_error(ErrorCode::bad_argument, parts, [&] { (void)plan_for(kernel_taking(params), typed); });
}

}  // namespace cukload::test
