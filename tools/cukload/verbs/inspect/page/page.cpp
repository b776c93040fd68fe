#include "verbs/inspect/page/page.hpp"

#include "output/console.hpp"
#include "output/json.hpp"
#include "page_texts.h"

#include <fmt/core.h>
#include <openssl/evp.h>
#include <openssl/sha.h>

#include <array>
#include <map>

namespace cukload::cli {
namespace {

/// Control characters and bytes that aren't UTF-8 are shown as they are in a terminal.
Json text(std::string_view raw) { return printable(raw); }

template <class... Values>
Json row(const Values&... values) {
  Json json = Json::array();
  (json.push(values), ...);
  return json;
}

Json occupancy_json(const Occupancy& occupancy) {
  Json json;
  json.set("threads", occupancy.threads).set("blocks", occupancy.blocks);
  json.set("warps", occupancy.warps).set("maxWarps", occupancy.max_warps);
  json.set("limits", Json::array_of(occupancy.limits, [](OccupancyLimit limit) { return to_string(limit); }));
  if (const auto& next = occupancy.next) json.set("next", row(next->warps, next->registers, next->total_shared_bytes));
  return json;
}

/// What the page's script reads. Listings are rows of values, not objects, as they may be very long.
class PageData {
public:
  Json kernel(const KernelReport& report) {
    const KernelInfo& info = report.kernel;
    Json json;
    json.set("name", text(info.name)).set("signature", text(info.signature())).set("arch", text(info.arch));
    json.set("registers", info.registers).set("shared", info.shared_bytes).set("local", info.local_bytes);
    json.set("constant", info.constant_bytes).set("maxThreads", info.max_threads);
    json.set("block", info.required_block).set("cluster", info.required_cluster);
    if (info.spills) json.set("spills", row(info.spills->store_bytes, info.spills->load_bytes));
    if (report.occupancy) json.set("occupancy", occupancy_json(*report.occupancy));
    json.set("byBlock", Json::array_of(report.by_block, occupancy_json));
    json.set("mix", Json::array_of(report.mix,
                                   [](const MixEntry& entry) { return row(entry.group, entry.kind, entry.count); }));
    json.set("advice", Json::array_of(report.advice, [this](const Advice& item) { return advice(item); }));
    json.set("ptx", Json::array_of(report.ptx, [this](const PtxLine& line) {
               return row(place(line.source), place(line.call_site), text(line.text));
             }));
    json.set("sass", Json::array_of(report.sass.instructions,
                                    [this](const SassInstruction& item) { return instruction(item); }));
    return json;
  }

  /// The files that the kernels so far have named, by number.
  [[nodiscard]] Json files(const SourceTexts& sources) const {
    Json json;
    for (const auto& [name, number] : file_numbers_) {
      Json file;
      file.set("name", text(name));
      if (const auto found = sources.find(name); found != sources.end())
        file.set("lines", Json::array_of(found->second, text));
      json.set(std::to_string(number), std::move(file));
    }
    return json;
  }

private:
  /// "file number:line", or null.
  Json place(const SourceLine& source) {
    if (source.line <= 0) return {};
    const std::size_t number = file_numbers_.try_emplace(source.file, file_numbers_.size()).first->second;
    return fmt::format("{}:{}", number, source.line);
  }

  Json advice(const Advice& item) {
    return row(text(item.message), text(item.evidence),
               Json::array_of(item.lines, [this](const SourceLine& line) { return place(line); }));
  }

  Json instruction(const SassInstruction& item) {
    const ControlCode& control = item.control;
    return row(place(item.source), place(item.call_site), item.address, text(item.label), text(item.predicate),
               text(item.opcode), text(item.operands), control.stall, control.yield, control.write_barrier,
               control.read_barrier,
               Json::array_of(item.waits, [](const BarrierWait& wait) { return row(wait.barrier, wait.setters); }),
               item.is_spill);
  }

  std::map<std::string, std::size_t> file_numbers_;
};

/// With no `<` left, nothing in the JSON can end its script element or open a comment.
std::string script_safe(std::string_view json) {
  std::string safe;
  safe.reserve(json.size());
  for (const char c : json) {
    if (c == '<') {
      safe += "\\u003c";
    } else {
      safe += c;
    }
  }
  return safe;
}

/// How a Content-Security-Policy names the one style or script that it allows.
std::string policy_hash(std::string_view content) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  EVP_Digest(content.data(), content.size(), digest.data(), nullptr, EVP_sha256(), nullptr);
  std::array<unsigned char, std::size_t{2} * SHA256_DIGEST_LENGTH> base64{};
  const int length = EVP_EncodeBlock(base64.data(), digest.data(), SHA256_DIGEST_LENGTH);
  return "'sha256-" + std::string(base64.begin(), base64.begin() + length) + "'";
}

}  // namespace

std::string html_page(std::string_view title, std::span<const KernelReport> kernels, const SourceTexts& sources) {
  PageData data;
  Json json;
  json.set("title", text(title));
  json.set("kernels", Json::array_of(kernels, [&](const KernelReport& report) { return data.kernel(report); }));
  json.set("files", data.files(sources));

  const std::string script =
      fmt::format("'use strict';\n{}{}{}", embedded::overview_js, embedded::panes_js, embedded::main_js);
  return fmt::format(embedded::page_html, policy_hash(embedded::page_css), policy_hash(script), embedded::page_css,
                     script_safe(json.compact()), script);
}

}  // namespace cukload::cli
