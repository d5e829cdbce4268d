#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "cleaning/layout/layout.h"
#include "cleaning/tally.h"
#include "core/epc/pattern.h"
#include "core/observation.h"

namespace edge::cleaning {

/// The `include` and `exclude` of one table.
class EpcFilter {
 public:
  /// For each list, as every read is tried against each pattern.
  static constexpr std::size_t kMostPatterns = 256;

  /// Throws Error.
  explicit EpcFilter(const Setting& table);

  bool isEmpty() const { return include_.empty() && exclude_.empty(); }
  bool allows(const Epc& epc) const;

 private:
  std::vector<epc::Pattern> include_;
  std::vector<epc::Pattern> exclude_;
};

/// Keeps reads from the site, or from one place, by their EPC or their strength.
class Filters {
 public:
  /// Reads `[filters]`, and the same keys of each zone and portal. Throws Error.
  Filters(const Setting& site, const Layout& layout, Counters& counters);

  bool isEmpty() const { return empty_; }

  /// Takes from `role` the places that do not want the read. When none is left, counts the read
  /// as dropped and gives false.
  bool narrow(const Read& read, AntennaRole& role);
  bool allows(const Epc& epc, PlaceId place) const;

  void publishCounts();

 private:
  struct OfPlace {
    EpcFilter epcs;
    int least_centi_dbm = std::numeric_limits<int>::min();
  };

  EpcFilter site_epcs_;
  /// By PlaceId.
  std::vector<OfPlace> places_;
  bool empty_ = true;
  Tally by_epc_;
  Tally by_strength_;
};

}  // namespace edge::cleaning
