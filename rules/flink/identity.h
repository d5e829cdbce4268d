#pragma once

#include "rules/flink/sql.h"

/// An EPC's identity as text, which is the same for all its spellings: `sgtin 8061414112345 6789`
/// or `raw E280...`. The SQL knows the 96-bit tags whose key and serial are plain numbers, the pure
/// identity URIs of their schemes, the Digital Links of SGTINs and SSCCs, and raw tags.
namespace edge::rules::flink {

std::string identityOf(const Epc& epc);

/// Columns that take apart the tag in the column `name`. They must be computed by an operator of
/// their own, or Flink copies them into each of the many uses that identityIn() makes of them.
std::vector<Sql> tagPartsOf(std::string_view name);
std::vector<Sql> tagPartNamesOf(std::string_view name);

/// From the column `name` and its parts. NULL when it cannot tell.
Sql identityIn(std::string_view name);

}  // namespace edge::rules::flink
