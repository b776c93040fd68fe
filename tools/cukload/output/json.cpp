#include "output/json.hpp"

#include "compile/choice_names.hpp"
#include "output/console.hpp"
#include "support/text.hpp"

#include <nlohmann/json.hpp>

#include <charconv>
#include <cmath>

namespace cukload::cli {
namespace {

constexpr int format_version = 1;

nlohmann::ordered_json number_value(detail::Number number) {
  if (number.type == Scalar::boolean) return number.bits != 0;
  if (detail::is_signed_integer(number.type)) {
    return static_cast<std::int64_t>(convert(number, Scalar::i64).value_or(number).bits);
  }
  if (!detail::is_floating(number.type)) return number.bits;
  // By way of its shortest decimal, so that a float's 0.1 isn't written as 0.10000000149011612.
  std::string text = to_string(number);
  double value = to_double(number);
  if (!std::isfinite(value)) return text;
  if (number.type == Scalar::f32) std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

std::string ascii_text(const nlohmann::ordered_json& value, int indent) {
  constexpr bool ascii_only = true;
  return value.dump(indent, ' ', ascii_only, nlohmann::ordered_json::error_handler_t::replace);
}

}  // namespace

Json::Json() : value_(std::make_unique<nlohmann::ordered_json>()) {}
Json::Json(std::string_view text) : value_(std::make_unique<nlohmann::ordered_json>(text)) {}
Json::Json(detail::Number number) : value_(std::make_unique<nlohmann::ordered_json>(number_value(number))) {}
Json::Json(Json&& other) noexcept = default;
Json& Json::operator=(Json&& other) noexcept = default;
Json::Json(const Json& other) : value_(std::make_unique<nlohmann::ordered_json>(*other.value_)) {}
Json::~Json() = default;

Json::Json(const Dim3& extents) : Json() {
  if (extents.given()) push(extents.x).push(extents.y).push(extents.z);
}

Json::Json(const Costs& costs) : Json(array()) {
  for (const Cost& cost : costs.phases()) {
    const double start_ms = cost.start_ms - costs.phases().front().start_ms;
    Json json;
    json.set("phase", to_string(cost.phase)).set("start_ms", start_ms).set("ms", cost.ms);
    if (!cost.note.empty()) json.set("note", cost.note);
    push(std::move(json));
  }
}

Json::Json(const DeviceInfo& device) : Json() {
  set("ordinal", device.ordinal).set("name", device.name).set("arch", device.arch);
  set("memory_bytes", device.memory_bytes).set("multiprocessors", device.multiprocessors);
}

Json::Json(const Parameter& param) : Json() {
  set("offset", param.offset).set("size", param.size);
  if (!param.name.empty()) set("name", param.name);
  if (!param.type.name.empty()) set("type", param.type.name);
}

Json::Json(const KernelInfo& kernel) : Json() {
  set("name", kernel.name).set("symbol", kernel.symbol).set("signature", kernel.signature()).set("arch", kernel.arch);
  set("registers", kernel.registers).set("shared_bytes", kernel.shared_bytes).set("local_bytes", kernel.local_bytes);
  set("constant_bytes", kernel.constant_bytes).set("barriers", kernel.barriers).set("spills", Json());
  if (const auto& spills = kernel.spills) {
    set("spills", Json().set("store_bytes", spills->store_bytes).set("load_bytes", spills->load_bytes));
  }
  if (kernel.min_blocks > 0) set("min_blocks", kernel.min_blocks);
  if (kernel.max_cluster_blocks > 0) set("max_cluster_blocks", kernel.max_cluster_blocks);
  if (kernel.max_threads > 0) set("max_threads", kernel.max_threads);
  if (kernel.required_block.given()) set("required_block", kernel.required_block);
  if (kernel.required_cluster.given()) set("required_cluster", kernel.required_cluster);
  if (kernel.needs_cluster) set("needs_cluster", true);
  if (kernel.grid_counts_clusters) set("grid_counts_clusters", true);
  set("params", kernel.params);
}

Json::Json(const GlobalInfo& global) : Json() {
  set("name", global.name).set("symbol", global.symbol).set("arch", global.arch);
  set("space", to_string(global.space)).set("size", global.size);
  if (!global.type.name.empty()) set("type", global.type.name);
}

Json::Json(const Error& error) : Json() { set("code", to_string(error.code())).set("message", error.what()); }

Json Json::array() {
  Json json;
  *json.value_ = nlohmann::ordered_json::array();
  return json;
}

Json Json::parse(std::string_view text) {
  Json json;
  *json.value_ = nlohmann::ordered_json::parse(text);
  return json;
}

Json Json::document() { return Json().set("format", format_version); }

Json& Json::set(std::string_view key, Json value) {
  (*value_)[std::string(key)] = std::move(*value.value_);
  return *this;
}

Json& Json::set_origin(const Origin& origin) {
  set("compiler", origin.compiler.empty() ? Json() : Json(origin.compiler)).set("cache", to_string(origin.cache));
  const bool has_source = !origin.compiler.empty();
  set("dialect", has_source ? Json(detail::name_of(origin.dialect)) : Json());
  set("compiler_reason", has_source ? Json(origin.compiler_reason) : Json()).set("notes", origin.notes);
  return origin.cache_reason.empty() ? *this : set("cache_reason", origin.cache_reason);
}

Json& Json::push(Json value) {
  value_->push_back(std::move(*value.value_));
  return *this;
}

std::string Json::compact() const { return ascii_text(*value_, -1); }

std::string Json::unprinted_keys() const {
  std::string keys = ascii_text(*value_, 2);
  keys = value_->empty() ? "" : keys.substr(1, keys.size() - 3);
  if (last_printed_ == Printed::nothing) return '{' + keys;
  return (last_printed_ == Printed::item ? "\n  ]" : "]") + (keys.empty() ? "" : ',' + keys);
}

void Json::begin_array(std::string_view key) {
  cli::print(unprinted_keys() + ",\n  " + ascii_text(key, -1) + ": [");
  value_->clear();
  last_printed_ = Printed::bracket;
}

void Json::print_item(const Json& item, bool on_one_line) {
  const std::string whole = ascii_text(*item.value_, on_one_line ? -1 : 2);
  std::string text = last_printed_ == Printed::item ? "," : "";
  for (const std::string_view line : detail::split(whole, '\n')) text.append("\n    ").append(line);
  cli::print(text);
  last_printed_ = Printed::item;
}

void Json::print() const {
  cli::print(last_printed_ == Printed::nothing ? ascii_text(*value_, 2) + '\n' : unprinted_keys() + "\n}\n");
}

}  // namespace cukload::cli
