#pragma once

#include <map>
#include <string>
#include <string_view>

#include "edge-agent/exports/context.h"

namespace edge::exports {

/// Tells which of the site's readers a row of one export is from.
class ReaderFinder {
 public:
  /// Both outlive it.
  ReaderFinder(const std::string& path, const Context& context) : path_(path), context_(context) {}

  /// For what the row says, which may be a name, an address or nothing. `--reader` goes before it.
  /// One that the site lacks is added, with a warning. Throws csv::Ambiguity, without a location.
  ReaderId find(const std::string& given);

 private:
  ReaderId lookUp(const std::string& given) const;
  std::optional<ReaderId> byName(std::string_view name) const;
  std::optional<ReaderId> byAddress(std::string_view address) const;

  const std::string& path_;
  const Context& context_;
  std::map<std::string, ReaderId> found_;
};

}  // namespace edge::exports
