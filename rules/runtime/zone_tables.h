#pragma once

#include <array>
#include <deque>

#include "rules/runtime/tables.h"

namespace edge::rules {

/// Keeps the built-in tables `presence` and `stays` from arrivals and departures, if a rule reads
/// them.
class ZoneTables final : private EventSink {
 public:
  /// It does nothing unless it `is_in_charge`: one of an engine's is, if a rule reads them.
  ZoneTables(Tables& tables, Services& services, bool is_in_charge);

  /// What it keeps besides the tables.
  void save(ArchiveWriter& out) const { out(ended_); }
  void restore(ArchiveReader& in);

 private:
  struct Ended {
    Time time;
    std::array<Value, 3> key;

    static void archive(auto& self, auto& archive) { archive(self.time, self.key); }
  };

  void onEvent(const Event& event) override;
  void updatePresence(const Event& event);
  void updateStays(const Event& event);
  void addStay(const std::array<Value, 4>& stay);
  void forgetOldestStay();
  void forgetStays();

  Tables& tables_;
  Table& presence_;
  Table& stays_;
  const Time& now_;
  /// Oldest first.
  std::deque<Ended> ended_;
  Timer timer_;
};

}  // namespace edge::rules
