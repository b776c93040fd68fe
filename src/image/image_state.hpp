#pragma once

#include <cukload/image.hpp>

#include "support/enumerator.hpp"

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cukload::detail {

class ImageNames;

/// What a kernel's source reveals about how it is meant to be launched.
struct SourceHints {
  int dimensions = 0;  ///< How many of x, y and z the kernel reads from its indices.
  bool uses_dynamic_shared = false;
  std::vector<Enumerator> enumerators{};        ///< The enumerators of the parameters' types.
  std::map<std::size_t, std::size_t> bounds{};  ///< Maps a pointer parameter to the parameter that bounds its index.
};

/// A parameter of a template kernel, or one of its template parameters, as the source spells it.
struct SpeltParameter {
  std::string name{};
  std::string type{};  ///< Without spaces.
};

struct KernelTemplate {
  std::vector<SpeltParameter> template_params{};
  std::vector<SpeltParameter> params{};
};

/// The state of an `Image`. A compiler adds what it knows to the result of `read_image`.
struct ImageState {
  std::string name{};
  ImageFormat format = ImageFormat::cubin;
  std::string bytes{};  ///< A string, because the driver needs a NUL after PTX.
  std::vector<std::string> targets{};
  std::vector<KernelInfo> kernels{};
  std::vector<GlobalInfo> globals{};
  std::vector<std::string> local_statics{};  ///< A cubin's `static` variables in functions, which aren't in `globals`.
  std::vector<Image> members{};              ///< A fatbin's cubins and PTX, decompressed, in the order of `targets`.
  int ptx_version = 0;                       ///< For PTX, 87 for `.version 8.7`.
  /// The qualified names of the source's template kernels, so that a miss can say how to get an instance.
  std::vector<std::string> templates{};
  /// The definitions of those templates, by the same names. An overloaded name has several.
  std::multimap<std::string, KernelTemplate> template_definitions{};
  /// The variables that the source itself declares, and whether each is const. The toolkit's headers add others.
  std::map<std::string, bool> own_variables{};
  /// The symbol of each template instance, keyed by the name that the caller asked for.
  std::map<std::string, std::string, std::less<>> instances{};
  std::map<std::string, SourceHints> source_hints{};  ///< By symbol.
  std::vector<std::string> warnings{};
  Origin origin{};
  Costs costs{};
  std::shared_ptr<ImageNames> names{};  ///< Set by `make_image`, because the index points into the lists above.
};

/// Whether a file's content is for the compiler: text that is neither empty nor PTX.
[[nodiscard]] bool is_source(std::string_view bytes);

/// Validates PTX, a cubin or a fatbin, and lists what it holds. Throws `bad_image` for anything else.
[[nodiscard]] ImageState read_image(std::string name, std::string bytes);

[[nodiscard]] Image make_image(ImageState state);

}  // namespace cukload::detail
