#include "verbs/inspect/report_json.hpp"

namespace cukload::cli {
namespace {

Json place_json(const SourceLine& place) { return Json().set("file", place.file).set("line", place.line); }

void set_places(Json& json, const SourceLine& source, const SourceLine& call_site) {
  if (source.line > 0) json.set("source", place_json(source));
  if (call_site.line > 0 && call_site != source) json.set("call_site", place_json(call_site));
}

Json block_json(const Occupancy& occupancy) {
  return Json().set("threads", occupancy.threads).set("blocks", occupancy.blocks).set("warps", occupancy.warps);
}

Json occupancy_json(const KernelFinding& finding) {
  if (!finding.occupancy) return {};
  const Occupancy& occupancy = *finding.occupancy;
  Json json = block_json(occupancy);
  json.set("max_warps", occupancy.max_warps).set("dynamic_shared_bytes", finding.launch.shared_bytes);
  json.set("limits", Json::array_of(occupancy.limits, [](OccupancyLimit limit) { return to_string(limit); }));
  Json next;
  if (const auto& step = occupancy.next) {
    next.set("warps", step->warps)
        .set("registers", step->registers)
        .set("total_shared_bytes", step->total_shared_bytes);
  }
  json.set("next", std::move(next)).set("by_block", Json::array_of(finding.by_block, block_json));
  return json;
}

Json advice_json(const Advice& advice) {
  Json json;
  json.set("kind", to_string(advice.kind)).set("message", advice.message).set("evidence", advice.evidence);
  json.set("lines", Json::array_of(advice.lines, place_json));
  return json;
}

Json ptx_json(const PtxLine& line) {
  Json json;
  set_places(json.set("text", line.text), line.source, line.call_site);
  return json;
}

Json instruction_json(const SassInstruction& instruction) {
  Json json;
  json.set("address", instruction.address);
  if (!instruction.label.empty()) json.set("label", instruction.label);
  if (!instruction.predicate.empty()) json.set("predicate", instruction.predicate);
  json.set("opcode", instruction.opcode).set("operands", instruction.operands);
  const ControlCode& code = instruction.control;
  Json control;
  control.set("stall", code.stall).set("yield", code.yield).set("write_barrier", code.write_barrier);
  control.set("read_barrier", code.read_barrier).set("wait_mask", code.wait_mask);
  json.set("control", std::move(control))
      .set("waits", Json::array_of(instruction.waits, [](const BarrierWait& wait) -> Json {
             return Json().set("barrier", wait.barrier).set("setters", wait.setters);
           }));
  if (instruction.is_spill) json.set("spill", true);
  set_places(json, instruction.source, instruction.call_site);
  return json;
}

Json mix_json(const MixEntry& entry) {
  return Json().set("group", entry.group).set("kind", entry.kind).set("count", entry.count);
}

Json field_json(const job::Field& field) {
  const detail::Layout& layout = *field.layout;
  Json json;
  json.set("name", field.path.substr(1))
      .set("type", layout.type.name)
      .set("offset", field.offset)
      .set("size", layout.size);
  if (layout.bits != 0) json.set("bits", layout.bits).set("first_bit", layout.first_bit);
  return json;
}

Json params_json(const KernelFinding& finding) {
  Json params = Json::array();
  for (std::size_t index = 0; index < finding.kernel.params.size(); ++index) {
    Json json(finding.kernel.params[index]);
    if (finding.fields.contains(index)) json.set("fields", Json::array_of(finding.fields.at(index), field_json));
    params.push(std::move(json));
  }
  return params;
}

}  // namespace

Json finding_json(const KernelFinding& finding, const InspectedFile& inspected) {
  const InspectOptions& inspect_options = inspected.options().inspect;
  Json json(finding.kernel);
  if (!finding.fields.empty()) json.set("params", params_json(finding));
  json.set("member", finding.member).set("module", finding.module.value_or(0));
  if (finding.relocatable) json.set("relocatable", true);
  if (inspected.is_assembled()) {
    json.set("assembled_for", finding.kernel.arch);
    if (inspected.options().settings.build.compile.targets.empty())
      json.set("arch", inspected.binary().members()[finding.member].target);
  }
  if (finding.is_advised)
    json.set("occupancy", occupancy_json(finding)).set("advice", Json::array_of(finding.advice, advice_json));
  if (!finding.mix.empty()) json.set("mix", Json::array_of(finding.mix, mix_json));
  if (inspect_options.ptx) json.set("ptx", Json::array_of(finding.ptx, ptx_json));
  if (inspect_options.sass) json.set("sass", Json::array_of(finding.sass.instructions, instruction_json));
  return json;
}

Json member_json(const InspectedFile& inspected, std::size_t index) {
  const MemberInfo& member = inspected.binary().members()[index];
  Json json;
  json.set("index", index)
      .set("module", member.module)
      .set("origin", member.origin)
      .set("kind", to_string(member.kind));
  json.set("target", member.target).set("version", member.version).set("compression", to_string(member.compression));
  json.set("offset", member.offset).set("stored_bytes", member.stored_bytes).set("bytes", member.bytes);
  return json;
}

}  // namespace cukload::cli
