#include "job/plan/roles.hpp"

#include "support/text.hpp"

#include <algorithm>

namespace cukload::job {
namespace {

bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
bool is_lower(char c) { return c >= 'a' && c <= 'z'; }

/// A name's words, to be looked up in vocabularies: words with single spaces between them.
class NameWords {
public:
  explicit NameWords(std::string_view name) : words_(words_of(name)) {}

  [[nodiscard]] bool has(std::string_view vocabulary) const {
    return std::ranges::any_of(detail::split(vocabulary, ' '),
                               [this](std::string_view word) { return std::ranges::count(words_, word) != 0; });
  }
  [[nodiscard]] bool is(std::string_view vocabulary) const { return words_.size() == 1 && has(vocabulary); }
  [[nodiscard]] bool is_leading_dimension() const {
    return has("ld") || (words_.size() == 1 && words_.front().starts_with("ld") && words_.front().size() <= 5);
  }

private:
  std::vector<std::string> words_;
};

constexpr std::string_view x_words = "cols columns ncols ncol width nx dimx";
constexpr std::string_view y_words = "rows nrows nrow height ny dimy";
constexpr std::string_view z_words = "depth nz dimz";
constexpr std::string_view offset_words = "offset off start begin first base";

bool is_enum(const ValueTarget& target) {
  const NameWords type(target.type.name);
  return target.type.kind == TypeKind::scalar && !detail::is_floating(target.type.scalar) &&
         !target.type.name.empty() && !type.has("int uint long short char size");
}

bool may_be_size(const ValueTarget& target) {
  if (target.type.kind == TypeKind::aggregate || target.type.scalar == Scalar::boolean || is_enum(target)) return false;
  return !detail::is_floating(target.type.scalar) && (target.size == 4 || target.size == 8 || target.named);
}

ParameterRole role_by_name(const NameWords& name) {
  if (name.has("iter iters iterations niter niters repeat repeats reps rounds steps nsteps loops seed")) {
    return ParameterRole::other;
  }
  if (name.has("pitch")) return ParameterRole::pitch;
  if (name.is_leading_dimension() || (name.has("stride") && name.has("row"))) return ParameterRole::leading;
  if (name.has("stride inc incx incy")) return ParameterRole::stride;
  if (name.has(offset_words)) return ParameterRole::offset;
  if (name.has(x_words) || name.has(y_words) || name.has(z_words) ||
      name.has("batch batches channels features heads hidden dim seq seqlen vocab")) {
    return ParameterRole::extent;
  }
  if (name.has("n size sz count cnt len length num numel nnz total elements elems nelem nelems nelements items nitems "
               "nbytes bytes npoints")) {
    return ParameterRole::length;
  }
  return name.is("m k b t c d h w l v oc ic nh vp hs ni nj nk wa wb ha") ? ParameterRole::letter : ParameterRole::other;
}

}  // namespace

std::vector<std::string> words_of(std::string_view name) {
  std::vector<std::string> words;
  char previous = '_';
  for (const char c : name) {
    if (is_upper(c) || is_lower(c)) {
      const bool continues = is_upper(previous) || (is_lower(previous) && is_lower(c));
      if (!continues) words.emplace_back();
      words.back() += detail::lower_case_letter(c);
    }
    previous = c;
  }
  return words;
}

ParameterRole role_of(const ValueTarget& target, const ParsedValue* value) {
  if (target.type.kind == TypeKind::pointer || (value != nullptr && value->pointer)) return ParameterRole::pointer;
  if (value != nullptr && (!value->number || detail::is_floating(value->number->type))) return ParameterRole::other;
  if (!may_be_size(target) || detail::integer_of_size(target.size, true) == Scalar::none) return ParameterRole::other;
  if (target.named) return role_by_name(NameWords(target.name));
  // Eight untyped bytes are more often a pointer.
  const bool is_number = value != nullptr || target.size == 4 || target.type.kind == TypeKind::scalar;
  return is_number ? ParameterRole::length : ParameterRole::other;
}

Axis axis_of(std::string_view name) {
  const NameWords words(name);
  if (words.has(x_words) || words.is("w n")) return Axis::x;
  if (words.has(y_words) || words.is("h m")) return Axis::y;
  return words.has(z_words) || words.is("d") ? Axis::z : Axis::none;
}

PointerDirection direction_of(std::string_view name) {
  const NameWords words(name);
  if (words.has("out output outputs odata dst dest result results res sum sums hist histogram partial counter")) {
    return PointerDirection::output;
  }
  return words.has("in inp input inputs idata src source weight weights bias indices index idx")
             ? PointerDirection::input
             : PointerDirection::unknown;
}

std::string_view usual_value(const ValueTarget& target) {
  const NameWords name(target.name);
  if (target.type.scalar == Scalar::boolean) return "false";
  if (is_enum(target)) return "0";
  if (detail::is_floating(target.type.scalar)) {
    if (name.has("eps epsilon tol tolerance")) return "1e-5";
    if (name.has("lr dt rate")) return "0.01";
    if (target.name == "beta1" || target.name == "beta2" || name.has("momentum")) return "0.9";
    if (name.has("p prob probability threshold")) return "0.5";
  }
  return name.has(offset_words) ||
                 name.has("beta bias shift min lo low pad padding decay seed flag flags mode index idx")
             ? "0"
             : "1";
}

}  // namespace cukload::job
