#include <cukload/signature.hpp>

#include "support/text.hpp"

namespace cukload {
namespace {

std::string type_text(const Parameter& param) {
  if (!param.type.name.empty()) return param.type.name;
  if (param.type.kind == TypeKind::pointer) return "<pointer>";
  if (param.type.kind == TypeKind::integer) return "<" + std::to_string(8 * param.size) + "-bit integer>";
  return "<" + detail::counted(param.size, "byte") + ">";
}

std::string declaration(const Parameter& param) {
  std::string text = type_text(param);
  if (param.name.empty()) return text;
  // The name of a pointer to a function or an array goes inside the type, as in `int (*f)(int)`.
  const std::size_t inner = text.ends_with(')') || text.ends_with(']') ? text.find("(*)") : std::string::npos;
  return inner == std::string::npos ? text + " " + param.name : text.insert(inner + 2, param.name);
}

}  // namespace

std::string KernelInfo::signature() const {
  std::vector<std::string> parts;
  parts.reserve(params.size());
  for (const Parameter& param : params) parts.push_back(declaration(param));
  return name + "(" + detail::join(parts, ", ") + ")";
}

}  // namespace cukload
