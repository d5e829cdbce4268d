#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/calendar.h"
#include "core/catalog.h"
#include "core/event.h"
#include "core/table_change.h"

namespace edge {

/// The streams whose silence proves nothing. It goes by names, as rules may have changed by the
/// time that it is read.
struct Impaired {
  static constexpr const char* kEvery = "*";

  /// One bit for each StreamId.
  std::uint32_t built_in = 0;
  /// In lower case, or kEvery.
  std::vector<std::string> declared;

  bool operator==(const Impaired&) const = default;
  static void archive(auto& self, auto& archive) { archive(self.built_in, self.declared); }
};

/// The built-in or declared stream of that name. A rule's rows are never taken from outside.
inline std::optional<StreamId> findInput(const Catalog& catalog, std::string_view name) {
  const auto stream = catalog.find(name);
  const bool is_rule = stream && !catalog.isBuiltIn(*stream) && catalog[*stream].has_span;
  return is_rule ? std::nullopt : stream;
}

/// Takes, in order, everything that the state of the rules depends on but raw reads. What writes
/// the journal is one, and so is what it is read back into.
class Journal {
 public:
  virtual ~Journal() = default;

  /// Its `place` is not kept.
  virtual void onEvent(const Event& event, const Catalog& catalog) = 0;
  virtual void onTableChange(const TableChange& change) = 0;
  virtual void onImpaired(Time time, const Impaired& impaired) = 0;
  /// The agent was down from the entry before this one.
  virtual void onStart(Time time) = 0;
  /// The wall clock stepped, or a run began.
  virtual void onCalendar(Time time, const Calendar& calendar) = 0;
  /// Ids are not drawn again, so raised alerts are kept as sent. No `raise` means cleared.
  virtual void onAlert(const std::string& subject, const std::optional<std::string>& raise) = 0;
  /// A line of a forwarded stream, kept for a site server that misses it.
  virtual void onForwarded(Time time, std::uint64_t seq, std::string_view line) = 0;
  virtual void onBookmark(const std::string& name, const std::string& bytes) = 0;
  /// Every timer up to `time` has fired.
  virtual void onReached(Time time) = 0;
  /// From here history can be read without what came before. `tables` is what
  /// Pipeline::checkpoint() saved, or "" if there is none to be had.
  virtual void onCheckpoint(Time time, std::string_view tables) = 0;
};

/// A base for readers that want only some of the journal.
class JournalSkimmer : public Journal {
 public:
  void onEvent(const Event& /*event*/, const Catalog& /*catalog*/) override {}
  void onTableChange(const TableChange& /*change*/) override {}
  void onImpaired(Time /*time*/, const Impaired& /*impaired*/) override {}
  void onStart(Time /*time*/) override {}
  void onCalendar(Time /*time*/, const Calendar& /*calendar*/) override {}
  void onAlert(const std::string& /*subject*/,
               const std::optional<std::string>& /*raise*/) override {}
  void onForwarded(Time /*time*/, std::uint64_t /*seq*/, std::string_view /*line*/) override {}
  void onBookmark(const std::string& /*name*/, const std::string& /*bytes*/) override {}
  void onReached(Time /*time*/) override {}
  void onCheckpoint(Time /*time*/, std::string_view /*tables*/) override {}
};

}  // namespace edge
