#pragma once

#include <cukload/input.hpp>
#include <cukload/object.hpp>

#include "compile/signatures/source_facts.hpp"

#include <filesystem>
#include <string>
#include <variant>
#include <vector>

namespace cukload::detail {

/// Everything behind an `Object`.
struct ObjectState {
  std::string name{};
  ObjectFormat format = ObjectFormat::cubin;
  std::string bytes{};
  std::vector<SourceFacts> facts{};
  std::vector<std::string> warnings{};
  Origin origin{};
  Costs costs{};
};

[[nodiscard]] Object make_object(ObjectState state);

/// Everything behind an `Input`.
struct InputState {
  std::variant<std::filesystem::path, Source, Object, Image> value;
};

/// Classifies a file's content as source, an image, or an object that must be linked.
[[nodiscard]] Input read_input(std::string name, std::string bytes, Costs costs);

/// The same input, with a path replaced by what the file holds now.
[[nodiscard]] Input with_content(const Input& input);

}  // namespace cukload::detail
