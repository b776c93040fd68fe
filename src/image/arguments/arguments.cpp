#include <cukload/arguments.hpp>

#include "image/arguments/argument_match.hpp"
#include "support/access.hpp"

namespace cukload {

ArgumentList& ArgumentList::add_bytes(std::span<const std::byte> bytes) {
  return append({.kind = detail::Argument::Kind::bytes, .size = bytes.size(), .referent = bytes.data()});
}

ArgumentList& ArgumentList::append(detail::Argument argument) {
  if (argument.kind == detail::Argument::Kind::object || argument.kind == detail::Argument::Kind::bytes) {
    const std::span bytes(static_cast<const std::byte*>(argument.referent), argument.size);
    structs_.push_back(std::make_shared<const std::vector<std::byte>>(bytes.begin(), bytes.end()));
    argument.referent = structs_.back()->data();
  }
  arguments_.push_back(argument);
  return *this;
}

void check_arguments(const KernelInfo& kernel, const ArgumentList& arguments) {
  detail::check_arguments(kernel, detail::Access::arguments(arguments));
}

}  // namespace cukload
