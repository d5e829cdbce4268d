#pragma once

#include <memory>
#include <string_view>

#include "core/epc/epc.h"

namespace edge::epc {

/// A set of EPCs, read once and then tested against many. Cheap to copy.
///
///     urn:epc:idpat:sgtin:0614141.*.*            identities, however they are spelt
///     urn:epc:pat:sgtin-96:3.0614141.*.[1-99]    tags of one encoding; the filter comes first
///     E280                                       tags whose hex begins so
///
/// A field is a value, `*` or `[low-high]`. The last two forms need a tag's bits, and never match
/// an EPC that was written as a pure identity.
class Pattern {
 public:
  /// Throws Error, naming the cause.
  static Pattern parse(std::string_view text);

  /// Does not allocate for a 96-bit SGTIN, SSCC, SGLN, GRAI, GDTI, GSRN or raw tag.
  bool matches(const Epc& epc) const;

 private:
  struct Terms;

  explicit Pattern(std::shared_ptr<const Terms> terms) : terms_(std::move(terms)) {}

  std::shared_ptr<const Terms> terms_;
};

}  // namespace edge::epc
