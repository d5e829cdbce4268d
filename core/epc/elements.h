#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/epc/identifier.h"

/// The spellings made of GS1 application identifiers (AIs): element strings and Digital Links.
/// Elements that are no part of the identity, such as a lot or a date, are ignored. A parser throws
/// an Error that has only the cause.
namespace edge::epc {

inline constexpr std::string_view kLinkHost = "https://id.gs1.org";
/// What a Digital Link need not escape.
inline constexpr std::string_view kKeptInLink = "-._";

struct Element {
  std::string ai;
  std::string value;
};

/// What a '+' tag holds besides its identity.
struct Extras {
  /// Empty for that of kLinkHost.
  std::string host;
  /// Such as a date or a lot, in the tag's order.
  std::vector<Element> data;
};

/// `(01)...(21)...`, or what a scanner sends: `]C1` or the like, then the elements, with the ASCII
/// group separator after those of varying length.
Identifier parseElementString(std::string_view text);

/// True for a web address that is meant as a Digital Link, valid or not: it has a key's AI, then
/// a value that begins with digits.
bool isMeantAsDigitalLink(std::string_view uri);

/// Takes what follows `https://`.
Identifier parseDigitalLink(std::string_view text);

/// For a scheme that has an AI. With `with_serial` false, the link names the identifier's class.
std::string formatElementString(const Identifier& identifier, const Extras& extras);
std::string formatDigitalLink(const Identifier& identifier, bool with_serial = true,
                              const Extras& extras = {});

}  // namespace edge::epc
