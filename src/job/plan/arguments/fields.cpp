#include "job/plan/arguments/fields.hpp"

#include "compile/signatures/struct_layouts.hpp"
#include "image/formats/byte_view.hpp"
#include "image/names/cxx_type.hpp"
#include "job/plan/arguments/expand.hpp"
#include "support/fail.hpp"
#include "support/sort_stably.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <set>

namespace cukload::job {
namespace {

using detail::fail;
using detail::Layout;
using ItemSpan = std::span<const std::string_view>;

bool is_enclosed(std::string_view text) {
  const bool has_both =
      (text.starts_with('{') && text.ends_with('}')) || (text.starts_with('[') && text.ends_with(']'));
  return has_both && split_outside(text, ',').size() == 1;
}

std::string_view content_of(std::string_view text) {
  return is_enclosed(text) ? text.substr(1, text.size() - 2) : text;
}

std::vector<std::string_view> items_in(std::string_view text) {
  std::vector<std::string_view> items = split_outside(content_of(text), ',');
  for (std::string_view& item : items) item = detail::trim(item);
  if (items.back().empty()) items.pop_back();
  return items;
}

bool is_single(const Layout& layout) { return !layout.has_fields() && layout.kind != Layout::Kind::array; }

std::size_t part_count(const Layout& layout) {
  return layout.kind == Layout::Kind::array ? layout.count : layout.parts.size();
}

Field part_of(const Field& whole, std::size_t index) {
  if (whole.layout->kind == Layout::Kind::array) {
    const Layout& element = whole.layout->parts.front();
    return {.layout = &element,
            .offset = whole.offset + index * element.size,
            .path = fmt::format("{}[{}]", whole.path, index)};
  }
  const Layout& part = whole.layout->parts[index];
  return {.layout = &part,
          .offset = whole.offset + part.offset,
          .path = whole.path + (part.name.empty() ? "" : ".") + part.name};
}

/// `step` is a field's name, or `2]` for an element.
std::optional<Field> part_named(const Field& whole, std::string_view step) {
  if (whole.layout->kind == Layout::Kind::array) {
    const auto index =
        step.ends_with(']') ? detail::whole_number<std::size_t>(step.substr(0, step.size() - 1)) : std::nullopt;
    return index && *index < whole.layout->count ? std::optional(part_of(whole, *index)) : std::nullopt;
  }
  // A derived class's field hides its base's.
  for (std::size_t index = whole.layout->has_fields() ? whole.layout->parts.size() : 0; index-- > 0;) {
    Field part = part_of(whole, index);
    if (part.layout->name == step) return part;
    if (auto inner = part.layout->name.empty() ? part_named(part, step) : std::nullopt) return inner;
  }
  return std::nullopt;
}

Field field_at(Field field, std::string_view path) {
  const Field whole = field;
  for (std::size_t start = 0; start <= path.size();) {
    const std::size_t end = std::min(path.find_first_of(".[", start), path.size());
    const std::optional<Field> part = part_named(field, path.substr(start, end - start));
    if (!part) fail(ErrorCode::bad_argument, "it has no field '{}', but {}", path, fields_text(*whole.layout));
    field = *part;
    start = end + 1;
  }
  return field;
}

void add_singles(const Field& field, std::vector<Field>& singles) {
  if (is_single(*field.layout)) singles.push_back(field);
  const std::size_t count = field.layout->kind == Layout::Kind::alternatives ? 1 : part_count(*field.layout);
  for (std::size_t index = 0; !is_single(*field.layout) && index < count; ++index)
    add_singles(part_of(field, index), singles);
}

/// Hands items out as C does an initialiser's: in order, into nested parts unless they have braces of their own.
class InitializerSplitter {
public:
  explicit InitializerSplitter(FieldTexts& fields) : fields_(fields) {}

  void run(std::string_view text) {
    const Field whole{.layout = fields_.whole.get()};
    if (!take_with_padding(whole, items_in(text))) take_list(whole, text);
    detail::sort_stably(fields_.given, [](const Field& field) { return field.text.data(); });
    fields_.missing = missing_in(whole);
  }

private:
  void give(Field field, std::string_view text) {
    complete_.insert(field.path);
    field.text = text;
    fields_.given.push_back(std::move(field));
  }

  void take_parts(const Field& field, ItemSpan& items) {
    const std::size_t count = field.layout->kind == Layout::Kind::alternatives ? 1 : part_count(*field.layout);
    for (std::size_t index = 0; index < count && !items.empty(); ++index) {
      const Field part = part_of(field, index);
      if (is_single(*part.layout) || is_enclosed(items.front())) {
        take_one(part, items.front());
        items = items.subspan(1);
      } else {
        take_parts(part, items);
      }
    }
  }

  void take_one(const Field& field, std::string_view text) {
    if (is_single(*field.layout) || text.starts_with("hex:")) {
      give(field, text);
    } else {
      take_list(field, text);
    }
  }

  void take_list(const Field& field, std::string_view text) {
    // As in C, the rest of an array of numbers is zero.
    if (field.layout->kind == Layout::Kind::array && field.layout->parts.front().kind == Layout::Kind::number)
      give(field, text.substr(0, 0));
    std::vector<std::string_view> in_order;
    for (const std::string_view item : items_in(text)) {
      if (const std::size_t length = field_path_length(item); length > 0) {
        take_one(field_at(field, item.substr(0, length)), detail::trim(item.substr(length + 1)));
      } else {
        in_order.push_back(item);
      }
    }
    ItemSpan left(in_order);
    take_parts(field, left);
    if (!left.empty())
      fail(ErrorCode::bad_argument, "'{}' is left over after {}", left.front(), fields_text(*field.layout));
  }

  /// Typed items that outnumber the fields spell out the padding too, each naturally aligned.
  bool take_with_padding(const Field& whole, ItemSpan items) {
    const auto is_plain = [](std::string_view item) { return field_path_length(item) == 0 && !is_enclosed(item); };
    if (items.empty() || split_type(items.front()).type == Scalar::none || !std::ranges::all_of(items, is_plain))
      return false;
    std::vector<Field> singles;
    add_singles(whole, singles);
    if (items.size() <= singles.size()) return false;
    std::vector<Field> placed;
    std::size_t end = 0;
    Scalar type = Scalar::u8;
    for (const std::string_view item : items) {
      const TypedText typed = split_type(item);
      if (typed.type != Scalar::none) type = typed.type;
      const std::size_t size = detail::contains(item, "@") || item == "null" ? pointer_size : detail::size_of(type);
      const std::size_t offset = detail::round_up(end, size);
      end = offset + size;
      const auto field = std::ranges::find(singles, offset, &Field::offset);
      if (field != singles.end() && field->layout->size == size) {
        placed.emplace_back(*field).text = item;
      } else if (typed.value != "0") {
        return false;
      }
    }
    if (placed.size() != singles.size() || end > whole.layout->size) return false;
    for (const Field& field : placed) give(field, field.text);
    return true;
  }

  /// A union needs all of one member.
  [[nodiscard]] std::vector<std::string> missing_in(const Field& field) const {
    const Layout& layout = *field.layout;
    if (complete_.contains(field.path)) return {};
    if (is_single(layout)) return {field.path};
    std::vector<std::string> missing;
    for (std::size_t index = 0; index < part_count(layout); ++index) {
      std::vector<std::string> own = missing_in(part_of(field, index));
      if (layout.kind != Layout::Kind::alternatives) {
        std::ranges::move(own, std::back_inserter(missing));
      } else if (index == 0 || own.size() <= missing.size()) {
        missing = std::move(own);
      }
    }
    return missing;
  }

  FieldTexts& fields_;
  std::set<std::string> complete_;
};

/// What `[...]` makes an array of.
Layout element_for(const ValueTarget& target) {
  const Type& type = target.type;
  if (detail::may_have_fields(type)) {
    const Layout* const pointer = target.layout ? target.layout() : nullptr;
    if (pointer != nullptr && !pointer->parts.empty() && pointer->parts.front().has_fields())
      return pointer->parts.front();
    fail(ErrorCode::bad_argument,
         "the fields of what it points to aren't known: they come from a source that uses them");
  }
  const Type element = detail::describe_type(type.name.substr(0, type.name.rfind('*')));
  if (element.kind == TypeKind::scalar || element.kind == TypeKind::aggregate)
    fail(ErrorCode::bad_argument, "it points to numbers, so leave out the brackets");
  return {.kind = Layout::Kind::pointer,
          .type = element.kind == TypeKind::pointer ? element : Type{.kind = TypeKind::pointer},
          .size = pointer_size};
}

std::shared_ptr<const Layout> layout_for(const ValueTarget& target, std::string_view text) {
  const bool is_aggregate = target.type.kind == TypeKind::aggregate;
  if (text.starts_with('[') && !is_aggregate && target.type.kind != TypeKind::scalar && target.size == pointer_size) {
    Layout array{.kind = Layout::Kind::array, .parts = {element_for(target)}, .count = items_in(text).size()};
    array.size = array.count * array.parts.front().size;
    return std::make_shared<const Layout>(std::move(array));
  }
  const std::string_view value = split_type(text).value;
  if (!is_aggregate || !detail::may_have_fields(target.type) || value.empty() || value.starts_with("hex:") ||
      is_generator(value) || is_data_file(value))
    return nullptr;
  const Layout* const layout = target.layout ? target.layout() : nullptr;
  if (layout != nullptr && !is_single(*layout) && !layout->parts.empty())
    return std::make_shared<const Layout>(*layout);
  if (text.starts_with('{') || text.starts_with('['))
    fail(ErrorCode::bad_argument,
         "only a source tells a struct's fields; give them in order with their types, as in i64:10,f32:2.5,@x");
  const auto is_typed = [](std::string_view item) {
    return split_type(item).type != Scalar::none || item == "null" || detail::contains(item, "@");
  };
  if (target.layout && layout == nullptr && !std::ranges::all_of(items_in(text), is_typed))
    fail(ErrorCode::bad_argument,
         "the compiler didn't tell its fields; give each with its type, as in i64:10,f32:2.5,@x");
  return nullptr;
}

void add_listed(const Field& field, std::vector<Field>& listed) {
  for (std::size_t index = 0; index < field.layout->parts.size(); ++index) {
    const Field part = part_of(field, index);
    if (part.layout->has_fields()) {
      add_listed(part, listed);
    } else {
      listed.push_back(part);
    }
  }
}

}  // namespace

std::optional<FieldTexts> split_fields(const ValueTarget& target, std::string_view text) {
  FieldTexts fields{.whole = layout_for(target, text)};
  if (!fields.whole) return std::nullopt;
  const auto count = [&](char bracket) { return std::ranges::count(text, bracket); };
  if (count('{') != count('}') || count('[') != count(']'))
    fail(ErrorCode::bad_argument,
         "its brackets don't pair up; quote the whole word, so that the shell leaves it as it is");
  InitializerSplitter(fields).run(text);
  return fields;
}

std::vector<Field> list_fields(const Layout& record) {
  std::vector<Field> listed;
  if (record.has_fields()) add_listed({.layout = &record}, listed);
  return listed;
}

std::string fields_text(const Layout& record) {
  if (record.kind == Layout::Kind::array) return detail::counted(record.count, "element");
  std::vector<std::string> words;
  for (const Field& field : list_fields(record)) words.push_back(field.layout->type.name + ' ' + field.path.substr(1));
  return detail::join(words, ", ");
}

std::size_t field_path_length(std::string_view text) {
  const auto is_of_path = [](char c) { return detail::is_word(c) || c == '.' || c == '[' || c == ']'; };
  const auto length = static_cast<std::size_t>(std::ranges::find_if_not(text, is_of_path) - text.begin());
  const bool is_assigned = text.substr(length).starts_with('=') && !text.substr(length).starts_with("==");
  return is_assigned && !detail::is_digit(text.front()) ? length : 0;
}

std::vector<ArgumentSpec> gather_fields(std::span<const ArgumentSpec> arguments, const WholeStruct& inherited) {
  std::vector<ArgumentSpec> gathered;
  for (const ArgumentSpec& argument : arguments) {
    if (argument.field.empty()) {
      gathered.push_back(argument);
      continue;
    }
    const auto earlier = std::ranges::find(gathered.rbegin(), gathered.rend(), argument.name, &ArgumentSpec::name);
    ArgumentSpec& whole = earlier != gathered.rend()
                              ? *earlier
                              : gathered.emplace_back(ArgumentSpec{.name = argument.name,
                                                                   .value = inherited ? inherited(argument.name) : ""});
    const std::string old_text = text_of(whole.value);
    const std::string_view before = content_of(old_text);
    const std::string value = text_of(argument.value);
    const bool is_list = split_outside(value, ',').size() > 1;
    whole.value = fmt::format("{{{}{}{}={}{}{}}}", before, before.empty() ? "" : ",", argument.field,
                              is_list ? "{" : "", value, is_list ? "}" : "");
  }
  return gathered;
}

}  // namespace cukload::job
