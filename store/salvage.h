#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "store/commit.h"
#include "store/pages.h"
#include "store/snapshots.h"
#include "store/store_file.h"
#include "store/tables.h"

namespace edge::store {

/// What came of a salvage.
struct Saved {
  enum class State {
    kWhole,
    /// The snapshot, and the journal up to the first hole.
    kEarlier,
    kLost,
  };

  std::int64_t undelivered = 0;
  /// Going by the gaps between sequences. The loss of the newest shows only if the agent was
  /// running.
  std::int64_t missing = 0;
  std::int64_t set_aside = 0;
  State state = State::kWhole;
};

/// Copies each row of a damaged store whose checksum is right into a new one.
class Salvage {
 public:
  /// Looks through the file. `known` is what it held, if it was open when the damage was found.
  /// Throws Refused if it proves to be another agent's, or to have a newer format.
  Salvage(const Address& address, std::string_view agent_id, const std::optional<Contents>& known);

  /// The highest that the file shows to have been given, to a message or to one set aside.
  std::int64_t highestNumber() const { return std::max(last_sequence_, last_set_aside_); }

  enum class History { kKeep, kLeaveOut };

  /// About how much room copyTo() takes.
  std::int64_t bytes(History history) const;

  /// Fills an empty store, in one transaction. Messages keep their order and their bodies, but get
  /// the sequences after `base`, so that the outbox has no gap and no lost sequence is given again.
  Saved copyTo(Database& database, Sequence base, History history) const;

 private:
  using Row = std::vector<Field>;

  struct Leaf {
    std::int64_t first_key = 0;
    std::int64_t last_key = 0;
    std::uint32_t page = 0;
    std::int64_t bytes = 0;
  };

  void survey(std::uint32_t page, std::string_view file, std::string_view agent_id);
  void notePosition(const std::string& uplink, Sequence position);
  /// The rows with keys after `after`, in order, and each once.
  void forEachRow(const Table& table, std::int64_t after,
                  const std::function<void(std::int64_t key, Row&)>& take) const;
  void copyMessages(Database& database, Sequence base, Saved& saved) const;
  void copySetAside(Database& database, Sequence base, Saved& saved) const;
  bool copySnapshot(Database& database) const;
  Saved::State copyState(Database& database, History history) const;

  Pages pages_;
  /// By the name of the table.
  std::map<std::string_view, std::vector<Leaf>> leaves_;
  std::map<std::string, Sequence> positions_;
  SnapshotHead snapshot_;
  Sequence last_sequence_ = 0;
  std::int64_t last_set_aside_ = 0;
  /// Set if the agent is running, and so will go on from this row of the journal.
  std::optional<std::int64_t> journal_reached_;
};

}  // namespace edge::store
