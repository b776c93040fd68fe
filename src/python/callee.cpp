#include "python/callee.hpp"

#include "image/arguments/argument_match.hpp"
#include "python/values.hpp"
#include "runtime/graph/recording.hpp"
#include "runtime/launch/kernel_state.hpp"
#include "support/access.hpp"
#include "support/fail.hpp"

#include <array>
#include <mutex>
#include <utility>

namespace cukload::python {
namespace {

using detail::Argument;

Argument number_argument(detail::Number number) noexcept {
  return {
      .kind = Argument::Kind::number, .scalar = number.type, .size = detail::size_of(number.type), .bits = number.bits};
}

/// A graph that the application captures may be replayed at any time, so what its launches use is never freed.
[[gnu::noinline]] void keep_if_captured(const Kernel& kernel, CUstream_st* stream, std::span<const Memory> tables) {
  struct Kept {
    std::mutex mutex;
    std::map<CUfunc_st*, Kernel> kernels;
    std::map<DeviceAddress, Memory> tables;
  };
  static auto* const kept = new Kept;
  detail::Context& context = detail::Access::state(kernel)->context();
  const detail::Context::Scope scope(context);
  if (!detail::is_capturing(context, stream)) return;
  const std::scoped_lock lock(kept->mutex);
  kept->kernels.try_emplace(kernel.native(), kernel);
  for (const Memory& table : tables) kept->tables.try_emplace(table.native(), table);
}

}  // namespace

/// The arguments of one launch.
class Callee::Call {
public:
  /// `arguments` has room for one for each parameter.
  Call(const LaunchRequest& request, std::span<Argument> arguments) noexcept
      : placement_(request.device, request.stream), arguments_(arguments) {}

  [[nodiscard]] CallPlacement& placement() noexcept { return placement_; }

  void add(const Rule& rule, nb::handle value) {
    switch (rule.takes) {
      case Takes::number: arguments_[added_++] = number_argument(number_as(value, rule.layout.type.scalar)); break;
      case Takes::array: add_address(rule.layout.type, rule.pointer.address_of(value, placement_)); break;
      case Takes::arrays: add_table(rule, value); break;
      case Takes::anything: add_untyped(rule, value); break;
      case Takes::compound: add_compound(rule, value); break;
    }
  }

  /// Call this without the GIL.
  void launch(const Kernel& kernel, LaunchConfig config, PointerTables& tables) {
    std::vector<Memory> uploaded;
    for (const auto& [param, addresses] : tables_)
      arguments_[param].bits = uploaded.emplace_back(tables.get(placement_.device(), addresses)).native();
    config.stream = placement_.stream();
    placement_.wait_before();
    detail::Access::state(kernel)->launch(config, arguments_);
    // The default stream can't be captured.
    if (placement_.stream() != nullptr) keep_if_captured(kernel, placement_.stream(), uploaded);
    placement_.wait_after();
  }

private:
  void add_address(const Type& type, DeviceAddress address) {
    arguments_[added_++] = {.kind = Argument::Kind::pointer, .scalar = type.scalar, .bits = address};
  }

  [[gnu::noinline]] void add_table(const Rule& rule, nb::handle value) {
    if (!nb::isinstance<nb::list>(value) && !nb::isinstance<nb::tuple>(value)) {
      const std::optional<ArrayView> array = view_of(value);
      if (array && array->scalar() != Scalar::i64 && array->scalar() != Scalar::u64)
        detail::fail(ErrorCode::bad_argument, "it takes a list of arrays, but one array of {} was given",
                     array->dtype());
      add_address(rule.layout.type, PointerRule(rule.layout, false).address_of(value, placement_));
      return;
    }
    std::vector<DeviceAddress> addresses;
    try {
      for (const nb::handle each : value) addresses.push_back(rule.pointer.address_of(each, placement_));
    } catch (const Error& error) {
      detail::fail(error.code(), "at [{}]: {}", addresses.size(), error.what());
    }
    tables_.emplace_back(added_, std::move(addresses));
    add_address(rule.layout.type, 0);
  }

  /// PTX tells only an integer's size, and a cubin may tell only the size of any parameter.
  [[gnu::noinline]] void add_untyped(const Rule& rule, nb::handle value) {
    const detail::Layout& layout = rule.layout;
    const bool is_typed = !conversion().attr("bytes_of")(value, true).is_none();
    if (const auto number = is_typed ? std::nullopt : number_of(value);
        number && layout.type.kind == TypeKind::integer) {
      // PTX may declare a float as plain bits too.
      if (detail::is_floating(number->type))
        detail::fail(ErrorCode::bad_argument,
                     "it takes an integer; if it holds a float's bits, pass a ctypes value or a NumPy scalar");
      arguments_[added_++] = number_argument(*number);
    } else if (!number && !is_typed && layout.size == sizeof(DeviceAddress)) {
      add_address(layout.type, rule.pointer.address_of(value, placement_));
    } else {
      add_compound(rule, value);
    }
  }

  [[gnu::noinline]] void add_compound(const Rule& rule, nb::handle value) {
    std::vector<std::byte>& bytes = compounds_.emplace_back(rule.layout.size);
    encode(value, rule.layout, bytes, placement_, rule.takes_strides);
    arguments_[added_++] = {.kind = Argument::Kind::bytes, .size = bytes.size(), .referent = bytes.data()};
  }

  CallPlacement placement_;
  std::span<Argument> arguments_;
  std::size_t added_ = 0;
  std::vector<std::vector<std::byte>> compounds_;
  std::vector<std::pair<std::size_t, std::vector<DeviceAddress>>> tables_;
};

Callee::Callee(Program& program, const KernelInfo& info, const std::vector<bool>& takes_strides) : info_(info) {
  for (std::size_t param = 0; param < info.params.size(); ++param)
    rules_.push_back(rule_for(program.layout_of(info, param), takes_strides.at(param)));
}

Callee::Rule Callee::rule_for(detail::Layout layout, bool takes_strides) {
  using Kind = detail::Layout::Kind;
  Rule rule{.layout = std::move(layout)};
  rule.takes_strides = takes_strides;
  const Type& type = rule.layout.type;
  if (const std::optional<detail::Layout> inner = pointed_pointer(rule.layout)) {
    rule.takes = Takes::arrays;
    rule.pointer = PointerRule(*inner, takes_strides);
    rule.may_write = !inner->type.read_only;
  } else if (rule.layout.kind == Kind::pointer) {
    rule.takes = Takes::array;
    rule.pointer = PointerRule(rule.layout, takes_strides);
    rule.may_write = !type.read_only;
  } else if (type.kind == TypeKind::scalar && rule.layout.enumerators.empty()) {
    rule.takes = Takes::number;
  } else if (rule.layout.kind == Kind::opaque && type.kind != TypeKind::aggregate) {
    rule.takes = Takes::anything;
    rule.pointer = PointerRule({}, takes_strides);
  }
  return rule;
}

const Kernel& Callee::kernel_on(int device, nb::handle self, nb::handle owner) {
  if (const auto found = loaded_.find(device); found != loaded_.end()) return found->second;
  auto kernel = nb::cast<Kernel>(owner.attr("_load")(self, device));
  return loaded_.try_emplace(device, std::move(kernel)).first->second;
}

void Callee::launch(nb::handle self, nb::handle owner, const LaunchRequest& request,
                    std::span<PyObject* const> values) {
  // A call with up to 24 arguments allocates nothing. Clearing this room would slow every call.
  constexpr std::size_t most_stacked = 24;
  alignas(Argument) std::array<std::byte, most_stacked * sizeof(Argument)> room;  // NOLINT(*-pro-type-member-init)
  std::vector<Argument> many(values.size() > most_stacked ? values.size() : 0);
  Call call(request, {many.empty() ? reinterpret_cast<Argument*>(room.data()) : many.data(), values.size()});
  for (std::size_t param = 0; param < values.size(); ++param) {
    try {
      call.add(rules_.at(param), values[param]);
    } catch (const Error& error) {
      detail::fail(error.code(), "{}: {}", detail::describe_parameter(info_, param), error.what());
    }
  }
  call.placement().settle();
  const Kernel& kernel = kernel_on(call.placement().device(), self, owner);
  without_gil([&] { call.launch(kernel, request.config, tables_); });
}

}  // namespace cukload::python
