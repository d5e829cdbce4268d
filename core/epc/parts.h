#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/epc/elements.h"
#include "core/epc/epc.h"

/// The pieces of an EPC. Each gives nothing when the scheme, or the spelling, has no such piece.
namespace edge::epc {

/// As in a pure identity URI ("sgtin", "sscc"), or "raw". "" for an empty Epc.
std::string_view schemeName(const Epc& epc);

/// The fourteen digits, check digit included, of an SGTIN or an ITIP.
std::optional<std::string> gtin(const Epc& epc);

/// Unescaped. For an SGLN this is the extension. An SSCC, a GIAI and a GSRN have no separate
/// serial.
std::optional<std::string> serial(const Epc& epc);

/// A Digital Link and an element string do not tell where the prefix ends.
std::optional<std::string> companyPrefix(const Epc& epc);

/// Only a tag's bits and its tag URI have one.
std::optional<int> filter(const Epc& epc);

/// The host and the further data of a '+' tag. Empty for any other.
Extras extrasOf(const Epc& epc);
/// One element of that data, by its AI: "17" for the date of expiry.
std::optional<std::string> dataOf(const Epc& epc, std::string_view ai);

/// The Digital Link of the identity alone, which is the same for every spelling.
std::optional<std::string> identityLink(const Epc& epc);

/// What the EPC is one of, as EPCIS counts it: `urn:epc:idpat:sgtin:0614141.812345.*`, or
/// `https://id.gs1.org/01/80614141123458`. Only a scheme with a serial has a class.
std::optional<std::string> classUri(const Epc& epc);
std::optional<std::string> classLink(const Epc& epc);

}  // namespace edge::epc
