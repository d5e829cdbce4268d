#include "transport/epcis/identifiers.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/epc/elements.h"
#include "core/epc/hex.h"
#include "core/epc/parts.h"
#include "core/epc/pattern.h"
#include "core/epc/urn.h"
#include "core/error.h"
#include "core/text.h"
#include "transport/epcis/uri.h"

namespace edge::epcis {
namespace {

constexpr std::string_view kLotUrn = "urn:epc:class:lgtin:";

/// Schemes of the Tag Data Standard that no tag holds. They pass as any other URI does.
constexpr std::string_view kUnparsedUrns[] = {
    "urn:epc:id:bic:", "urn:epc:id:ginc:", "urn:epc:id:gsin:", "urn:epc:id:imovn:",
    "urn:epc:id:upui:"};

bool isEpcUrn(std::string_view text) {
  return equalsIgnoringCase(text.substr(0, 8), "urn:epc:") &&
         std::ranges::none_of(kUnparsedUrns,
                              [text](std::string_view start) { return text.starts_with(start); });
}

/// Some EPC of the product, to stand for its class.
Epc memberOfGtin(std::string_view gtin) {
  return Epc::of(epc::parseElementString(fmt::format("(01){}(21)0", gtin)));
}

}  // namespace

std::optional<Epc> epcIn(std::string_view text) {
  if (isEpcUrn(text) || epc::isMeantAsDigitalLink(text)) return Epc::parse(text);
  if (isUri(text)) return std::nullopt;
  if (text.starts_with("http") || text.starts_with("urn:")) {
    throw Error(fmt::format("{} is not a URI", quote(text)));
  }
  return Epc::parse(text);
}

Identifiers::Identifiers(Style style, std::span<const Place> places) : style_(style) {
  for (const Place& place : places) {
    try {
      locations_.push_back(place.location.empty() ? "" : ofUnnamedPlace(place.location));
    } catch (const Error& cause) {
      throw Error(place.location_where,
                  fmt::format("the location of {}: {}", quote(place.name), cause.what()));
    }
  }
  for (std::size_t i = 0; i < places.size(); ++i) place_by_name_.emplace(places[i].name, i);
}

std::string Identifiers::ofEpc(const Epc& epc) const {
  auto chosen = style_ == Style::kUrn ? epc.uri() : epc::identityLink(epc);
  if (!chosen) chosen = style_ == Style::kUrn ? epc::identityLink(epc) : epc.uri();
  return std::move(*chosen);
}

std::string Identifiers::ofUri(std::string_view text) const {
  if (isEpcUrn(text)) return ofEpc(Epc::parse(text));
  if (isUri(text)) return std::string(text);
  throw Error(fmt::format("{} is not a URI, such as https://example.com/po/4711", quote(text)));
}

std::string Identifiers::ofThing(std::string_view text) const {
  const auto epc = epcIn(text);
  return epc ? ofEpc(*epc) : std::string(text);
}

std::string Identifiers::ofPlace(std::string_view text) const {
  const auto named = place_by_name_.find(text);
  if (named == place_by_name_.end()) return ofUnnamedPlace(text);
  const std::string& location = locations_[named->second];
  if (location.empty()) throw Error(fmt::format("the site file gives {} no location", quote(text)));
  return location;
}

std::string Identifiers::ofUnnamedPlace(std::string_view text) const {
  // A misspelt name such as "A1" must not pass for the hex of a raw tag.
  constexpr std::size_t kTagDigits = 24;
  const bool is_spelt_out = text.find_first_of(":(]") != std::string_view::npos;
  if (is_spelt_out || (text.size() >= kTagDigits && epc::parseHexDigits(text))) {
    return ofThing(text);
  }
  std::vector<std::string_view> names;
  names.reserve(place_by_name_.size());
  for (const auto& [name, place] : place_by_name_) names.emplace_back(name);
  throw Error(fmt::format("{} is no URI{}{}", quote(text), names.empty() ? "" : ", zone or portal",
                          didYouMean(text, names)));
}

std::string_view Identifiers::ofPlace(PlaceId place) const {
  return indexOf(place) < locations_.size() ? locations_[indexOf(place)] : std::string_view();
}

std::string Identifiers::ofClass(const Epc& member) const {
  auto chosen = style_ == Style::kUrn ? epc::classUri(member) : epc::classLink(member);
  if (!chosen) chosen = style_ == Style::kUrn ? epc::classLink(member) : epc::classUri(member);
  if (!chosen) throw Error(fmt::format("{} is not of any class", quote(ofEpc(member))));
  return std::move(*chosen);
}

std::string Identifiers::ofClass(std::string_view text) const {
  constexpr std::size_t kLongestGtin = 14;
  const std::string gtin_link = fmt::format("{}/01/", epc::kLinkHost);
  std::string_view body = text;
  if (epc::consumeStart(body, epc::kIdPatternUrn)) {
    epc::Pattern::parse(text);
    if (!isUri(text)) throw Error(fmt::format("{} is no class, as it has a range", quote(text)));
    // Only the class of one key has a Digital Link.
    if (!body.ends_with(".*") || body.find('*') != body.size() - 1) return std::string(text);
    const Epc member =
        Epc::parse(fmt::format("{}{}1", epc::kIdUrn, body.substr(0, body.size() - 1)));
    return epc::serial(member) ? ofClass(member) : std::string(text);
  }
  try {
    if (epc::consumeStart(body, kLotUrn)) return ofLot(body);
    if (text.size() <= kLongestGtin && epc::isDigits(text)) return ofClass(memberOfGtin(text));
    if (epc::consumeStart(body, gtin_link)) memberOfGtin(body.substr(0, body.find_first_of("/?#")));
  } catch (const Error& cause) {
    throw Error(fmt::format("{} is no class: {}", quote(text), cause.what()));
  }
  return isUri(text) && !isEpcUrn(text) ? std::string(text) : ofClass(Epc::parse(text));
}

std::string Identifiers::ofLot(std::string_view urn_body) const {
  // An LGTIN is written as an SGTIN is, with the lot for the serial.
  const std::string as_sgtin = fmt::format("sgtin:{}", urn_body);
  const epc::Identifier lot = epc::parseUrn(epc::splitIdUrn(as_sgtin));
  if (style_ == Style::kUrn) {
    return std::string(kLotUrn) + epc::formatUrn("", lot).substr(std::string_view("sgtin:").size());
  }
  std::string link = epc::formatDigitalLink(lot, /*with_serial=*/false) + "/10/";
  epc::appendEscaped(link, lot.lastPart(), epc::kKeptInLink);
  return link;
}

}  // namespace edge::epcis
