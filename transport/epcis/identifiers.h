#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/epc/epc.h"
#include "core/ids.h"
#include "core/place.h"

namespace edge::epcis {

/// Turns what rules call things, classes and places into the URIs of a site's events. Whatever
/// takes text throws Error, without a location, when the text names nothing.
class Identifiers {
 public:
  /// In the order of the site file's choices.
  enum class Style { kUrn, kDigitalLink };

  Identifiers(Style style, std::span<const Place> places);

  /// In the site's style, or in the other when the EPC has no such spelling.
  std::string ofEpc(const Epc& epc) const;

  /// A URI, unchanged unless it is the URN of an EPC.
  std::string ofUri(std::string_view text) const;

  /// An EPC in any spelling, or any other URI.
  std::string ofThing(std::string_view text) const;

  /// The name of a zone or portal, a GS1 EPC in any spelling, or any other URI.
  std::string ofPlace(std::string_view text) const;

  /// "" when the place has no location.
  std::string_view ofPlace(PlaceId place) const;

  /// A class URI, a GTIN, or an EPC of the class.
  std::string ofClass(std::string_view text) const;
  std::string ofClass(const Epc& member) const;

 private:
  std::string ofUnnamedPlace(std::string_view text) const;
  std::string ofLot(std::string_view urn_body) const;

  Style style_;
  /// By PlaceId.
  std::vector<std::string> locations_;
  std::map<std::string, std::size_t, std::less<>> place_by_name_;
};

/// Nothing when the text is a URI that is not meant as an EPC. Throws Error.
std::optional<Epc> epcIn(std::string_view text);

}  // namespace edge::epcis
