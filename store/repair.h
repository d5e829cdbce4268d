#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "store/address.h"
#include "store/salvage.h"

namespace edge::store {

/// The damage that SQLite would take for a new store or for the end of the log, if there is any.
/// `was_made` says that a store is known to have been completed here. It changes nothing. See
/// WriteAheadLog::scan() for when to call it.
std::optional<std::string> findHiddenDamage(const Address& address, bool was_made);

/// Puts a sound store in the place of a damaged one, which becomes `damaged.db`. It gets a line in
/// `repairs.log`. A crash at any point leaves either the damaged store or work for finish().
/// The caller holds the FolderLock, and has closed the store.
class Repair {
 public:
  struct Outcome {
    /// One line, for the operator.
    std::string report;
    std::int64_t missing_messages = 0;
  };

  /// Completes a repair that was cut short after the copy, and gives its report.
  static std::optional<std::string> finish(const Address& address);

  /// Those in `repairs.log`, oldest first.
  static std::vector<std::string> reports(const Address& address);

  /// See Salvage.
  Repair(Address address, std::string agent_id, std::string cause,
         const std::optional<Contents>& known);

  /// History is left out if there is no room for it. After DiskFull or another Error, it may be
  /// called again.
  Outcome run();

 private:
  Salvage::History chooseHistory() const;
  Outcome copy(Salvage::History history) const;

  Address address_;
  std::string agent_id_;
  std::string cause_;
  Salvage salvage_;
  /// Though the disk said that it had enough, as under a quota.
  bool ran_out_of_room_ = false;
  std::optional<Outcome> copied_;
};

}  // namespace edge::store
