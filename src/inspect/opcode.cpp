#include "inspect/opcode.hpp"

#include "support/text.hpp"

#include <algorithm>
#include <array>
#include <unordered_map>

namespace cukload::detail {
namespace {

using enum OpcodeGroup;

struct OpcodeRow {
  OpcodeGroup group;
  std::string_view detail;
  std::string_view mnemonics;
  AccessSpace space = AccessSpace::none;
};

// A leading U marks the uniform data path, which computes one value for the whole warp.
constexpr auto opcode_rows = std::to_array<OpcodeRow>({
    {load, "", "LDG LDGMC", AccessSpace::global},
    {load, "", "LDS LDSM", AccessSpace::shared},
    {load, "", "LDL", AccessSpace::local},
    {load, "", "LDC ULDC LDCU", AccessSpace::constant},
    {load, "", "LD", AccessSpace::generic},
    {load, "", "LDT LDTM", AccessSpace::tensor},
    {store, "", "STG", AccessSpace::global},
    {store, "", "STS STSM STAS", AccessSpace::shared},
    {store, "", "STL", AccessSpace::local},
    {store, "", "ST", AccessSpace::generic},
    {store, "", "STT STTM", AccessSpace::tensor},
    {atomic, "", "ATOMG RED REDG", AccessSpace::global},
    {atomic, "", "ATOMS REDAS", AccessSpace::shared},
    {atomic, "", "ATOM", AccessSpace::generic},
    {async_copy, "", "LDGSTS"},
    {tma, "tensor load", "UTMALDG"},
    {tma, "tensor store", "UTMASTG UTMAREDG"},
    {tma, "bulk copy", "UBLKCP UBLKRED"},
    {tma, "prefetch", "UTMAPF UBLKPF"},
    {tma, "control", "UTMACCTL UTMACMDFLUSH"},
    {texture, "", "TEX TLD TLD4 TMML TXD TXQ"},
    {texture, "surface", "SULD SUST SUATOM SURED SUQUERY"},
    {floating, "f16", "HADD2 HADD2_32I HFMA2 HFMA2_32I HMUL2 HMUL2_32I HMNMX2 HSET2 HSETP2 VHMNMX"},
    {floating, "f32", "FADD FADD2 FADD32I FFMA FFMA2 FFMA32I FMUL FMUL2 FMUL32I FHADD FHFMA FCHK FMNMX FMNMX3"},
    {floating, "f32", "FSEL FSET FSETP FSWZADD UFADD UFFMA UFMUL UFMNMX UFSEL UFSET UFSETP"},
    {floating, "f64", "DADD DFMA DMUL DSETP DMNMX"},
    {special_function, "", "MUFU"},
    {tensor_core, "f16", "HMMA HGMMA UTCHMMA"},
    {tensor_core, "f64", "DMMA"},
    {tensor_core, "f8", "QMMA QGMMA UTCQMMA"},
    {tensor_core, "f4", "OMMA UTCOMMA"},
    {tensor_core, "integer", "IMMA IGMMA UTCIMMA"},
    {tensor_core, "bit", "BMMA BGMMA"},
    {move, "tensor memory", "UTCCP UTCSHIFT"},
    {integer, "", "IABS IADD IADD3 IADD32I IDP IDP4A IMAD IMNMX IMUL IMUL32I ISCADD ISCADD32I ISETP LEA"},
    {integer, "", "VABSDIFF VABSDIFF4 VIADD VIADDMNMX VIMNMX VIMNMX3"},
    {integer, "", "UIABS UIADD3 UIMAD UIMNMX UISETP ULEA UCLEA UVIADD UVIMNMX"},
    {integer, "", "BMSK BREV FLO LOP LOP3 LOP32I PLOP3 POPC PSETP SGXT SHF SHL SHR"},
    {integer, "", "UBMSK UBREV UFLO ULOP ULOP3 ULOP32I UPLOP3 UPOPC UPSETP USGXT USHF USHL USHR"},
    {conversion, "", "F2F F2FP F2I F2IP FRND I2F I2FP I2I I2IP UF2F UF2FP UF2I UF2IP UFRND UI2F UI2FP UI2I UI2IP"},
    {move, "", "MOV MOV32I MOVM PRMT SEL P2R R2P R2UR S2R S2UR CS2R CS2UR B2R R2B LEPC RPCMOV"},
    {move, "", "UMOV UPRMT USEL UP2UR UR2UP ULEPC"},
    {warp, "shuffle", "SHFL"},
    {warp, "vote", "VOTE VOTEU MATCH ELECT"},
    {warp, "reduce", "REDUX CREDUX"},
    {barrier, "block", "BAR"},
    {barrier, "cluster", "UCGABAR_ARV UCGABAR_WAIT"},
    {barrier, "warp", "WARPSYNC ENDCOLLECTIVE"},
    {barrier, "mbarrier", "SYNCS ARRIVES UTCBAR"},
    {barrier, "fence", "MEMBAR FENCE ERRBAR CGAERRBAR"},
    {barrier, "asynchronous", "DEPBAR LDGDEPBAR WARPGROUP WARPGROUPSET"},
    {branch, "", "BRA BRX BRXU JMP JMX JMXU CALL RET EXIT KILL BPT"},
    {branch, "reconverge", "BSSY BSYNC BREAK BMOV YIELD"},
});

const OpcodeRow* find_row(std::string_view name) {
  static const auto by_mnemonic = [] {
    std::unordered_map<std::string_view, const OpcodeRow*> map;
    for (const OpcodeRow& row : opcode_rows) {
      for (const std::string_view each : split(row.mnemonics, ' ')) map.emplace(each, &row);
    }
    return map;
  }();
  const auto found = by_mnemonic.find(name);
  return found == by_mnemonic.end() ? nullptr : found->second;
}

int access_bits(std::string_view opcode) {
  using Width = std::pair<std::string_view, int>;
  // The last two count the matrices of LDSM and STSM, each of which takes one register.
  constexpr auto widths = std::to_array<Width>(
      {{"U8", 8}, {"S8", 8}, {"U16", 16}, {"S16", 16}, {"64", 64}, {"128", 128}, {"256", 256}, {"2", 64}, {"4", 128}});
  for (const auto& [modifier, bits] : widths) {
    if (has_modifier(opcode, modifier)) return bits;
  }
  return 32;
}

/// Other 16-bit and 19-bit formats share the opcodes of f16.
std::string_view half_format(std::string_view opcode) {
  if (contains(opcode, ".BF16")) return "bf16";
  return has_modifier(opcode, "TF32") ? "tf32" : "f16";
}

}  // namespace

bool has_modifier(std::string_view opcode, std::string_view modifier) noexcept {
  for (auto dot = opcode.find('.'); dot != std::string_view::npos; dot = opcode.find('.', dot + 1)) {
    if (mnemonic(opcode.substr(dot + 1)) == modifier) return true;
  }
  return false;
}

OpcodeClass classify(std::string_view opcode) {
  const OpcodeRow* row = find_row(mnemonic(opcode));
  if (row == nullptr) return {};
  // The assembler copies registers with a multiply-add when the integer unit is busy.
  if (opcode.starts_with("IMAD.MOV")) return {.group = move};

  OpcodeClass result{.group = row->group, .space = row->space, .detail = row->detail};
  const bool moves_data = row->group == load || row->group == store || row->group == async_copy;
  if (moves_data && row->space != AccessSpace::tensor) result.bits = access_bits(opcode);
  if (row->detail == "f16") result.detail = half_format(opcode);
  if ((row->group == conversion && has_modifier(opcode, "F64")) ||
      (row->group == special_function && contains(opcode, "64H")))
    result.detail = "f64";
  result.is_double = result.detail == "f64";
  return result;
}

std::string_view to_string(OpcodeGroup group) noexcept {
  constexpr auto names = std::to_array<std::string_view>({"load", "store", "atomic", "async_copy", "tma", "texture",
                                                          "float", "special_function", "tensor_core", "integer",
                                                          "conversion", "move", "warp", "barrier", "branch", "other"});
  static_assert(names.size() == static_cast<std::size_t>(other) + 1);
  return names[static_cast<std::size_t>(group)];
}

std::string_view to_string(AccessSpace space) noexcept {
  constexpr auto names =
      std::to_array<std::string_view>({"", "global", "shared", "local", "constant", "generic", "tensor memory"});
  return names[static_cast<std::size_t>(space)];
}

}  // namespace cukload::detail
