#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/settings.h"

namespace edge::epcis {

/// The prefixes that extensions may have: those of `[epcis.namespaces]`, and those that the EPCIS
/// context declares itself.
class Namespaces {
 public:
  /// Which of the site's prefixes an event has used, one bit each.
  using Used = std::uint64_t;

  /// `table` may be absent. Throws Error.
  explicit Namespaces(const Setting& table);

  /// `prefix:name`, with the prefix spelt as declared. Throws Error, without a location.
  std::string qualify(std::string_view name, Used& used) const;

  /// Notes the prefix of a value such as `acme:washing`, if it is declared.
  void noteUse(std::string_view uri, Used& used) const;

  /// As Message::namespaces has it.
  std::string toJson(Used used) const;

 private:
  struct Namespace {
    std::string prefix;
    std::string uri;
    /// 0 for a standard one.
    Used bit = 0;
  };

  const Namespace* find(std::string_view prefix) const;

  std::vector<Namespace> namespaces_;
};

/// True for a name that JSON-LD and XML both take: a letter or `_`, then those, digits, `-` or `.`.
bool isLocalName(std::string_view name);

}  // namespace edge::epcis
