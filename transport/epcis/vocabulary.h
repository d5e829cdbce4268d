#pragma once

#include <array>
#include <span>
#include <string_view>

namespace edge::epcis {

/// One list of words from EPCIS 2.0 or its Core Business Vocabulary.
struct Vocabulary {
  std::string_view name;
  std::span<const std::string_view> words;
  /// What makes a word into its URI. A list with none takes no URIs of the user's own, either.
  std::array<std::string_view, 3> uri_starts;

  /// The bare word, as JSON needs it, for a word in any case or its URI; or else `text` itself,
  /// when that is a URI of the user's own. Throws Error, suggesting the nearest word.
  std::string_view spell(std::string_view text) const;
};

extern const Vocabulary kActions;
extern const Vocabulary kBizSteps;
extern const Vocabulary kDispositions;
extern const Vocabulary kTransactionTypes;
extern const Vocabulary kPartyTypes;
extern const Vocabulary kErrorReasons;
extern const Vocabulary kComponents;
extern const Vocabulary kMeasurements;
extern const Vocabulary kSensorAlerts;

}  // namespace edge::epcis
