#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

#include "store/batch.h"
#include "store/sqlite.h"

/// The one snapshot that a store keeps: a head, and its bytes in parts.
namespace edge::store {

struct SnapshotHead {
  /// The head of a store that has never had a snapshot is the default one. Throws Damage.
  static SnapshotHead load(Database& database);

  bool hasState() const { return size >= 0; }
  /// Damage took the state, so the journal before `journal` no longer leads to the present.
  bool isLost() const { return id > 0 && !hasState(); }

  /// Counts the snapshots of the store.
  std::int64_t id = 0;
  /// The last row of the journal that it covers.
  std::int64_t journal = 0;
  Time time;
  std::int64_t size = -1;
};

/// A part's id names its snapshot too, so that one left from an older snapshot never fits.
constexpr std::int64_t firstPartOf(std::int64_t snapshot) { return snapshot << 20; }

/// Replaces the snapshot. Use it inside a transaction.
void writeSnapshot(Database& database, const SnapshotHead& head, std::string_view bytes);

/// Gives `take` the parts in order. Throws Damage unless they are all there and intact.
void readSnapshot(Database& database, const SnapshotHead& head,
                  const std::function<void(std::string_view)>& take);

/// Removes the heads and parts of every other snapshot.
void removeOtherSnapshots(Database& database, const SnapshotHead& head);

}  // namespace edge::store
