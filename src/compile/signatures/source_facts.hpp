#pragma once

#include "image/image_state.hpp"
#include "source/declarations.hpp"

#include <string>
#include <tuple>
#include <vector>

namespace cukload::detail {

/// The types of one kernel or variable, as the compiler reported them. See `TypeProbe`.
struct TypeAnswer {
  Scope scope{};
  std::string name{};    ///< For a template instance, this is the symbol.
  std::string answer{};  ///< A mangled name.

  static auto fields(auto& self) { return std::tie(self.scope, self.name, self.answer); }
};

/// What the assembler reported of one kernel.
struct KernelSpills {
  std::string symbol{};
  std::size_t store_bytes = 0;
  std::size_t load_bytes = 0;

  static auto fields(auto& self) { return std::tie(self.symbol, self.store_bytes, self.load_bytes); }
};

/// A template instance that was asked for.
struct NamedInstance {
  std::string asked_as{};  ///< "k<3+4>".
  std::string symbol{};

  static auto fields(auto& self) { return std::tie(self.asked_as, self.symbol); }
};

/// Information from a source that its compiled code lacks. It stays with the code through linking and the cache.
struct SourceFacts {
  std::string target{};  ///< A kernel's signature can depend on the target.
  std::vector<DeclaredKernel> kernels{};
  std::vector<TypeAnswer> types{};
  std::vector<KernelSpills> spills{};  ///< Filled only if the cubin doesn't record its spills.
  std::vector<Enumerator> enumerators{};
  std::vector<NamedInstance> instances{};
  std::vector<DeclaredVariable> variables{};

  static auto fields(auto& self) {
    return std::tie(self.target, self.kernels, self.types, self.spills, self.enumerators, self.instances,
                    self.variables);
  }
};

/// Gives an image its parameters' names and types, its globals' types, its templates and its kernels' source
/// hints and spills.
void annotate(ImageState& image, const SourceFacts& facts);

/// Copies the annotations of `part` to an image that was linked or assembled from it.
void annotate(ImageState& image, const ImageState& part);

}  // namespace cukload::detail
