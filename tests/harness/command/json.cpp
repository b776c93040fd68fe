#include "harness/command/json.hpp"

#include "support/text.hpp"

#include <nlohmann/json.hpp>

#include <stdexcept>

namespace cukload::test {

Json::Json(const std::string& text)
    : root_(std::make_shared<nlohmann::json>(nlohmann::json::parse(text, nullptr, false))), value_(root_.get()) {
  if (root_->is_discarded()) throw std::runtime_error("this is not one JSON value:\n" + text);
}

bool Json::has(std::string_view key) const { return value_->contains(key); }

Json Json::operator[](std::string_view key) const {
  require(has(key), std::string("the key ").append(key));
  return part(value_->at(key));
}

Json Json::at(std::size_t index) const {
  require(value_->is_array() && index < value_->size(), "item " + std::to_string(index));
  return part(value_->at(index));
}

std::vector<Json> Json::items() const {
  require(value_->is_array(), "an array");
  std::vector<Json> all;
  for (const nlohmann::json& item : *value_) all.push_back(part(item));
  return all;
}

Json Json::named(std::string_view name) const {
  std::size_t index = 0;
  while (index < value_->size() && at(index)["name"].text() != name) ++index;
  require(index < value_->size(), std::string("an item named ").append(name));
  return at(index);
}

std::string Json::text() const {
  require(value_->is_string(), "a string");
  return value_->get<std::string>();
}

double Json::number() const {
  require(value_->is_number(), "a number");
  return value_->get<double>();
}

std::string Json::dump() const {
  if (value_->is_array()) {
    std::vector<std::string> parts;
    for (const Json& item : items()) parts.push_back(item.dump());
    return '[' + detail::join(parts, ",") + ']';
  }
  std::string dumped = value_->dump();
  if (value_->is_number() && dumped.ends_with(".0")) dumped.resize(dumped.size() - 2);
  return dumped;
}

Json Json::part(const nlohmann::json& value) const {
  Json inner = *this;
  inner.value_ = &value;
  return inner;
}

void Json::require(bool holds, std::string_view what) const {
  if (holds) return;
  throw std::runtime_error(std::string("expected ").append(what) + " at " + value_->dump() + "\nin " + root_->dump());
}

}  // namespace cukload::test
