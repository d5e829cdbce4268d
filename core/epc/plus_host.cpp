#include "core/epc/plus_host.h"

#include <absl/strings/ascii.h>

#include <algorithm>

namespace edge::epc {
namespace {

// The abbreviations are those of section 14.5.16 in the Tag Data Standard 2.3.

/// Two letters each, for the pages 0 and 1.
constexpr std::string_view kCountryDomains =
    "acadaeafagaialamaoaqarasatauawaxazbabbbdbebfbgbhbibjbmbnbobqbrbsbtbwbybzcacccdcfcgchcick"
    "clcmcncocrcucvcwcxcyczdedjdkdmdodzeceeegehereseteufifjfkfmfofrgagdgegfggghgiglgmgngpgqgr"
    "gsgtgugwgyhkhmhnhrhthuidieiliminioiqirisitjejmjojpkekgkhkikmknkpkrkwkykzlalblclilklrlslt"
    "lulvlymamcmdmemgmhmkmlmmmnmompmqmrmsmtmumvmwmxmymznancnenfngninlnonpnrnunzompapepfpgphpk"
    "plpmpnprpsptpwpyqarerorsrurwsasbscsdsesgshsiskslsmsnsrssstsusvsxsysztctdtftgthtjtktltmtn"
    "totrtttvtwtzuaugusuyuzvavcvevgvivnvuwfwsyeytzazmzw";

/// Page 2.
constexpr auto kSecondLevelDomains = std::to_array<std::string_view>(
    {".com.au", ".net.au", ".org.au", ".co.at",  ".com.bd", ".co.bd",  ".com.br", ".net.br",
     ".co.nz",  ".com.ng", ".com.pk", ".co.in",  ".com.in", ".co.il",  ".co.jp",  ".co.za",
     ".co.kr",  ".com.es", ".com.lk", ".co.th",  ".co.tt",  ".com.tt", ".com.tr", ".biz.tr",
     ".com.ua", ".co.uk",  ".co.zm",  ".com.zm", ".com.cn", ".org.cn", ".net.cn", ".gov.cn"});

/// These take the codes of characters that no host name has.
// clang-format off
constexpr auto kShortHostParts = std::to_array<std::pair<std::size_t, std::string_view>>({
    {0x1E, "qr."}, {0x1F, "www."}, {0x20, "id."}, {0x5B, ".com"}, {0x5C, ".org"}, {0x5D, ".net"},
    {0x5E, ".int"}, {0x60, ".edu"}, {0x7B, ".gov"}, {0x7C, ".mil"}, {0x7D, ".biz"}, {0x7E, ".eco"},
    {0x7F, ".med"}});
// clang-format on

constexpr std::size_t kDomainPages = 4;

/// "" for a code that is reserved.
std::string domainOn(std::size_t page, std::size_t code) {
  if (page == 3) return code == 0 ? ".tech" : "";
  if (page == 2) {
    return std::string(code < kSecondLevelDomains.size() ? kSecondLevelDomains.at(code) : "");
  }
  const std::size_t at = (page * 128 + code) * 2;
  return at < kCountryDomains.size() ? std::string(".").append(kCountryDomains.substr(at, 2)) : "";
}

std::string abbreviatedHost(PlusReader& reader, std::size_t length) {
  std::string host;
  bool is_known = true;
  for (std::size_t taken = 0; taken < length; ++taken) {
    const auto code = static_cast<std::size_t>(reader.number(7));
    const auto* part = std::ranges::find(kShortHostParts, code, [](auto& it) { return it.first; });
    if (code < kDomainPages) {
      const std::string domain = domainOn(code, static_cast<std::size_t>(reader.number(7)));
      is_known &= !domain.empty();
      host += domain;
      ++taken;
    } else if (part != kShortHostParts.end()) {
      host += part->second;
    } else {
      host += static_cast<char>(code);
    }
  }
  return is_known ? host : "";
}

}  // namespace

std::string readPlusHost(PlusReader& reader) {
  const bool is_abbreviated = reader.number(1) != 0;
  const auto length = static_cast<std::size_t>(reader.number(6));
  const std::string host = is_abbreviated ? abbreviatedHost(reader, length) : reader.code40(length);
  const bool is_name = std::ranges::all_of(host, [](char letter) {
    return absl::ascii_isalnum(letter) || letter == '.' || letter == '-' || letter == ':';
  });
  return is_name ? host : "";
}

}  // namespace edge::epc
