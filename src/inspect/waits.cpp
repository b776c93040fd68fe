#include "inspect/waits.hpp"

#include "inspect/control_code.hpp"
#include "inspect/control_flow.hpp"
#include "support/text.hpp"

#include <algorithm>

namespace cukload::detail {
namespace {

/// How many of a barrier's setters may still be pending after the instruction has waited. Returns nothing if the
/// instruction doesn't wait for that barrier. A barrier is a counter: `DEPBAR.LE SB0, 0x2, {4,3}` waits until barrier 0
/// is down to two, and until 4 and 3 are clear.
std::optional<std::uint64_t> waits_down_to(const SassInstruction& instruction, int barrier) {
  if (((instruction.control.wait_mask >> static_cast<unsigned>(barrier)) & 1U) != 0) return 0;
  if (!instruction.opcode.starts_with("DEPBAR")) return std::nullopt;
  const std::string_view operands = instruction.operands;
  const char digit = static_cast<char>('0' + barrier);
  if (operands.find(digit, operands.find('{')) != std::string_view::npos) return 0;
  const std::vector<std::string_view> parts = split(operands, ',');
  if (parts.size() < 2 || parts[0] != std::string("SB") + digit) return std::nullopt;
  constexpr std::uint64_t largest_count = 63;
  return std::min(parse_integer_literal(trim(parts[1])).value_or(0), largest_count);
}

/// Tracks which setters of one barrier may be pending at each point of the code.
///
/// A set of setters for each point would take quadratic room. Instead a state is a node that adds one setter to an
/// earlier state, or joins several, and code that leaves the barrier alone shares its state.
class BarrierHistory {
public:
  BarrierHistory(const std::vector<SassInstruction>& code, const Predecessors& flow, int barrier)
      : entering_(flow.size()) {
    std::vector<State> leaving(flow.size());
    std::vector<std::size_t> joins;
    for (std::size_t at = 0; at < flow.size(); ++at) {
      const std::vector<std::size_t>& from = flow[at];
      const auto agrees = [&](std::size_t other) { return other < at && leaving[other] == leaving[from.front()]; };
      if (!std::ranges::all_of(from, agrees)) {
        entering_[at] = add({});
        joins.push_back(at);
      } else if (!from.empty()) {
        entering_[at] = leaving[from.front()];
      }
      leaving[at] = at < code.size() ? step(code[at], barrier, entering_[at]) : entering_[at];
    }
    for (const std::size_t at : joins) {
      for (const std::size_t from : flow[at]) nodes_[entering_[at]].earlier.push_back(leaving[from]);
    }
  }

  /// The setters pending when instruction `at` is reached, except the latest `spared` setters on each path.
  std::vector<std::uint32_t> setters(std::size_t at, std::uint64_t spared) {
    std::vector<State> states{entering_[at]};
    for (std::uint64_t count = 0; count < spared; ++count) states = before_latest_setter(std::move(states));

    std::vector<std::uint32_t> found;
    walk(std::move(states), [&](const Node& node) {
      if (node.pending) found.insert(found.end(), node.pending->begin(), node.pending->end());
      if (node.setter) found.push_back(*node.setter);
      return !node.pending;
    });
    std::ranges::sort(found);
    found.erase(std::ranges::unique(found).begin(), found.end());
    if (spared == 0) nodes_[entering_[at]].pending = found;
    return found;
  }

private:
  using State = std::size_t;
  static constexpr State clear = 0;

  struct Node {
    std::optional<std::uint32_t> setter{};
    std::vector<State> earlier{};
    std::optional<std::vector<std::uint32_t>> pending{};  ///< A cached result, at which later walks stop.
    std::size_t last_walk = 0;
  };

  State add(Node node) {
    nodes_.push_back(std::move(node));
    return nodes_.size() - 1;
  }

  /// The barrier's state after an instruction. An instruction waits before it sets a barrier, and does both regardless
  /// of its predicate.
  State step(const SassInstruction& instruction, int barrier, State state) {
    if (waits_down_to(instruction, barrier) == 0U) state = clear;
    const bool sets = instruction.control.write_barrier == barrier || instruction.control.read_barrier == barrier;
    return sets ? add({.setter = instruction.address, .earlier = {state}}) : state;
  }

  /// Visits each node once, and continues to a node's earlier states if `visit` returns true.
  template <class Visit>
  void walk(std::vector<State> states, const Visit& visit) {
    ++walks_;
    while (!states.empty()) {
      Node& node = nodes_[states.back()];
      states.pop_back();
      if (node.last_walk == walks_) continue;
      node.last_walk = walks_;
      if (visit(node)) states.insert(states.end(), node.earlier.begin(), node.earlier.end());
    }
  }

  std::vector<State> before_latest_setter(std::vector<State> states) {
    std::vector<State> result;
    walk(std::move(states), [&](const Node& node) {
      if (node.setter) result.push_back(node.earlier.front());
      return !node.setter;
    });
    return result;
  }

  std::vector<Node> nodes_{Node{}};
  std::vector<State> entering_;
  std::size_t walks_ = 0;
};

}  // namespace

void trace_waits(LabelledCode& code) {
  const Predecessors flow = find_predecessors(code);
  for (int barrier = 0; barrier < scoreboard_barriers; ++barrier) {
    BarrierHistory history(code.instructions, flow, barrier);
    for (std::size_t at = 0; at < code.instructions.size(); ++at) {
      SassInstruction& instruction = code.instructions[at];
      if (const auto spared = waits_down_to(instruction, barrier))
        instruction.waits.push_back({.barrier = barrier, .setters = history.setters(at, *spared)});
    }
  }
}

}  // namespace cukload::detail
