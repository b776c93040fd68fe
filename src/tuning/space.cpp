#include "tuning/space.hpp"

#include "compile/inputs/unit.hpp"
#include "support/fail.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <set>

namespace cukload {

const std::string& Variant::text(std::string_view name) const {
  for (const auto& [own_name, value] : values) {
    if (own_name == name) return value;
  }
  detail::fail(ErrorCode::not_found, "'{}' isn't varied: the variant is {}", name, label());
}

int Variant::operator[](std::string_view name) const {
  const std::string& value = text(name);
  const auto number = detail::whole_number<int>(value);
  if (!number) {
    detail::fail(ErrorCode::bad_argument, "{} is '{}', which is no int; read it with Variant::text", name, value);
  }
  return *number;
}

std::string Variant::label() const {
  std::vector<std::string> words;
  words.reserve(values.size());
  for (const auto& [name, value] : values) words.push_back(fmt::format("{}={}", name, value));
  return detail::join(words, " ");
}

namespace detail {
namespace {

void check_parameter(const TuningParameter& parameter) {
  const std::string& name = parameter.name;
  if (name.empty() || is_digit(name.front()) || !std::ranges::all_of(name, is_word)) {
    fail(ErrorCode::bad_option, "can't vary '{}': it becomes a macro, so it must be a C++ identifier", name);
  }
  if (parameter.values.empty()) fail(ErrorCode::bad_option, "can't vary {}: it has no values", name);
  std::set<std::string_view> seen;
  for (const TuningValue& value : parameter.values) {
    if (trim(value.text).empty()) fail(ErrorCode::bad_option, "can't vary {}: one of its values is empty", name);
    if (!seen.insert(value.text).second) {
      fail(ErrorCode::bad_option, "can't vary {}: the value {} is given twice", name, value.text);
    }
  }
}

std::size_t count_combinations(std::span<const TuningParameter> parameters) {
  if (parameters.empty()) fail(ErrorCode::bad_option, "nothing to tune: give at least one name to vary");
  std::set<std::string_view> names;
  double count = 1;  // An integer could overflow.
  for (const TuningParameter& parameter : parameters) {
    check_parameter(parameter);
    if (!names.insert(parameter.name).second) fail(ErrorCode::bad_option, "{} is varied twice", parameter.name);
    count *= static_cast<double>(parameter.values.size());
  }
  if (count > static_cast<double>(max_combinations)) {
    fail(ErrorCode::limit_exceeded, "the varied values make {} combinations, and the limit is {}; give fewer values",
         count < 1e18 ? grouped(static_cast<std::uint64_t>(count)) : "over 10^18", grouped(max_combinations));
  }
  return static_cast<std::size_t>(count);
}

Variant combination(std::span<const TuningParameter> parameters, std::size_t index, std::size_t count) {
  Variant variant;
  variant.values.reserve(parameters.size());
  for (const TuningParameter& parameter : parameters) {
    count /= parameter.values.size();
    variant.values.emplace_back(parameter.name, parameter.values[index / count].text);
    index %= count;
  }
  return variant;
}

}  // namespace

std::vector<Variant> enumerate_variants(std::span<const TuningParameter> parameters,
                                        const std::function<bool(const Variant&)>& where) {
  const std::size_t count = count_combinations(parameters);
  std::vector<Variant> variants;
  for (std::size_t index = 0; index < count; ++index) {
    Variant variant = combination(parameters, index, count);
    if (!where || where(variant)) variants.push_back(std::move(variant));
  }
  if (variants.empty()) {
    fail(ErrorCode::bad_option, "there is nothing to try: of {}, the constraint admits none",
         counted(count, "combination"));
  }
  return variants;
}

std::vector<Variant> sample_variants(std::vector<Variant> variants, std::size_t count, std::uint64_t seed) {
  // A digest orders them alike on every machine, which std::shuffle doesn't.
  std::vector<std::pair<std::string, std::size_t>> order;
  order.reserve(variants.size());
  for (std::size_t i = 0; i < variants.size(); ++i) {
    order.emplace_back(i == 0 ? "" : sha256(fmt::format("{} {}", seed, variant_id(variants[i]))), i);
  }
  std::ranges::sort(order);
  if (count != 0 && count < order.size()) order.resize(count);
  std::vector<Variant> sample;
  sample.reserve(order.size());
  for (const auto& [digest, index] : order) sample.push_back(std::move(variants[index]));
  return sample;
}

std::vector<Variant> shard_variants(std::span<const Variant> variants, TuningShard shard) {
  if (shard.index >= shard.count) {
    fail(ErrorCode::bad_option, "there is no shard {}/{}: the index counts from 0, and must be less than the count",
         shard.index, shard.count);
  }
  std::vector<Variant> share;
  for (std::size_t i = 0; i < variants.size(); ++i) {
    if (i % shard.count == shard.index) share.push_back(variants[i]);
  }
  return share;
}

std::string variant_id(const Variant& variant) {
  auto values = variant.values;
  std::ranges::sort(values);
  std::string id;
  for (const auto& [name, value] : values) id += fmt::format("{}={}:{};", name, value.size(), value);
  return id;
}

std::string sweep_id(std::span<const Variant> variants, std::string_view method) {
  std::vector<std::string> ids(variants.size());
  std::ranges::transform(variants, ids.begin(), variant_id);
  std::ranges::sort(ids);
  return sha256(sha256(method) + join(ids, "\n")).substr(0, 16);
}

std::string variant_kernel(std::string_view kernel, const Variant& variant) {
  std::size_t at = std::min(kernel.find('<'), kernel.size());
  std::string name(kernel.substr(0, at));
  while (at < kernel.size()) {
    std::size_t end = at + 1;
    while (is_word(kernel[at]) && end < kernel.size() && is_word(kernel[end])) ++end;
    const std::string_view word = kernel.substr(at, end - at);
    const auto varied = std::ranges::find_if(variant.values, [&](const auto& value) { return value.first == word; });
    name += varied == variant.values.end() ? word : std::string_view(varied->second);
    at = end;
  }
  return name;
}

CompileOptions variant_options(CompileOptions options, std::string_view kernel, const Variant& variant,
                               int max_registers, const std::set<std::string>& template_names) {
  const std::vector<std::string> defined = read_settings(options).defines;
  for (const auto& [name, value] : variant.values) {
    for (const std::string_view define : defined) {
      if (define.substr(0, define.find('=')) == name) {
        fail(ErrorCode::bad_option, "{} is both varied and defined as {}; leave out one of them", name, define);
      }
    }
    if (!template_names.contains(name)) options.defines.push_back(fmt::format("{}={}", name, value));
  }
  if (contains(kernel, "<")) options.instantiate.emplace_back(kernel);
  std::vector<std::string> instances;
  for (const std::string& written : options.instantiate) {
    std::string instance = variant_kernel(written, variant);
    if (std::ranges::find(instances, instance) == instances.end()) instances.push_back(std::move(instance));
  }
  options.instantiate = std::move(instances);
  if (max_registers != 0) options.max_registers = max_registers;
  return options;
}

void require_not_redefined(const Variant& variant, const Image& image) {
  for (const std::string& warning : image.warnings()) {
    // NVRTC says: redefinition of macro "TILE". A host compiler says: "TILE" redefined, with either kind of quote.
    std::string line(first_line(warning));
    std::ranges::replace(line, '\'', '"');
    for (const auto& [name, value] : variant.values) {
      if (!contains(line, "redefin") || !contains(line, '"' + name + '"')) continue;
      fail(ErrorCode::compile_failed,
           "the source defines {0} itself, so {0}={1} has no effect; put its #define inside #ifndef {0}\n{2}", name,
           value, warning);
    }
  }
}

}  // namespace detail
}  // namespace cukload
