#include "inspect/control_flow.hpp"

#include "inspect/opcode.hpp"
#include "support/text.hpp"

namespace cukload::detail {
namespace {

/// Besides a predicate, a branch's condition may be an operand, as in `BRA.U !UP0, ...`, or the warp's divergence.
bool is_conditional(const SassInstruction& instruction) {
  std::string_view operands = instruction.operands;
  if (operands.starts_with('!')) operands.remove_prefix(1);
  return !instruction.predicate.empty() || operands.starts_with('P') || operands.starts_with("UP") ||
         has_modifier(instruction.opcode, "DIV") || has_modifier(instruction.opcode, "CONV");
}

class FlowBuilder {
public:
  explicit FlowBuilder(const LabelledCode& code)
      : code_(code), any_label_(code.instructions.size()), before_(any_label_ + 1) {
    for (const SassInstruction& instruction : code.instructions) {
      if (returns_.empty() || (!instruction.label.empty() && !is_local_label(instruction.label)))
        before_.emplace_back();
      returns_.push_back(before_.size() - 1);
    }
  }

  Predecessors build() && {
    for (std::size_t at = 0; at < code_.instructions.size(); ++at) {
      const bool always_leaves = add_jumps(at) && !is_conditional(code_.instructions[at]);
      if (!always_leaves) continue_after(at, at);
    }
    if (has_unknown_jump_) {
      for (const auto& [label, at] : code_.labels) {
        if (is_local_label(label)) before_[at].push_back(any_label_);
      }
    }
    return std::move(before_);
  }

private:
  void continue_after(std::size_t at, std::size_t from) {
    if (at + 1 < code_.instructions.size()) before_[at + 1].push_back(from);
  }

  [[nodiscard]] std::vector<std::size_t> targets_of(const SassInstruction& instruction) const {
    std::vector<std::size_t> targets;
    for (const std::string_view label : named_labels(instruction.operands)) {
      const auto found = code_.labels.find(std::string(label));
      if (found != code_.labels.end()) targets.push_back(found->second);
    }
    return targets;
  }

  /// Adds the edges of a jump, call or return. Returns whether the instruction transfers control when its condition
  /// holds.
  bool add_jumps(std::size_t at) {
    const SassInstruction& instruction = code_.instructions[at];
    const std::string_view name = mnemonic(instruction.opcode);
    if (name == "EXIT" || name == "KILL") return true;
    if (name == "RET") {
      before_[returns_[at]].push_back(at);
      return true;
    }
    if (name == "CALL") return add_call(at);
    if (name != "BRA" && name != "JMP" && !name.starts_with("BRX") && !name.starts_with("JMX")) return false;
    const std::vector<std::size_t> targets = targets_of(instruction);
    for (const std::size_t target : targets) before_[target].push_back(at);
    if (targets.empty()) {
      has_unknown_jump_ = true;
      before_[any_label_].push_back(at);
    }
    return true;
  }

  /// A call through a pointer, or into the driver's code, is stepped over.
  bool add_call(std::size_t at) {
    const SassInstruction& instruction = code_.instructions[at];
    // After a register, the label is only the base that the register's offset counts from.
    if (instruction.operands.starts_with('R') || instruction.operands.starts_with("UR")) return false;
    const std::vector<std::size_t> targets = targets_of(instruction);
    for (const std::size_t target : targets) {
      before_[target].push_back(at);
      continue_after(at, returns_[target]);
    }
    return !targets.empty();
  }

  const LabelledCode& code_;
  std::size_t any_label_;  ///< The junction for branches whose targets the cubin doesn't list.
  Predecessors before_;
  std::vector<std::size_t> returns_;  ///< For each instruction, the junction of its function's returns.
  bool has_unknown_jump_ = false;
};

}  // namespace

Predecessors find_predecessors(const LabelledCode& code) { return FlowBuilder(code).build(); }

}  // namespace cukload::detail
