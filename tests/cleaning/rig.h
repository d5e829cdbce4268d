#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cleaning/cleaner.h"
#include "tests/support/support.h"

namespace edge::test {

/// A 96-bit SGTIN. Those of different numbers are many bits apart, so none is another's ghost.
Epc tag(std::uint32_t number);

/// An event that a Cleaner gave. Its times are in seconds, as at() counts them.
struct Cleaned {
  double time = 0;
  double start = 0;
  double end = 0;
  bool uncertain = false;
  const Schema* schema = nullptr;
  OwnedEvent event;

  const std::string& stream() const { return schema->name; }
  /// Throws for a field that the stream lacks.
  const Value& operator[](std::string_view field) const;
  /// "" for NULL.
  std::string text(std::string_view field) const;
  Epc epc() const { return (*this)["epc"].epc(); }
  /// A list of EPCs, sorted.
  std::vector<Epc> epcs(std::string_view field = "epcs") const;
  /// As `replay` prints it.
  std::string line() const;
};

/// A Cleaner made from the text of a site file, and all that it has said. Antennas and inputs are
/// written as in that file ("dock:1"), and times in seconds.
///
///     CleaningRig rig(R"(zones.shelf.antennas = ["r:1"])");
///     rig.read(0, "r:1", tag(1));
///     rig.advanceTo(60);
///     CHECK(rig.events("departure").at(0).text("zone") == "shelf");
class CleaningRig final : private EventSink {
 public:
  /// Throws Error for a bad site file.
  explicit CleaningRig(std::string site, std::string run_id = "run");

  Read makeRead(double time, std::string_view antenna, const Epc& epc,
                std::optional<double> dbm = -55);
  void read(double time, std::string_view antenna, const Epc& epc, std::optional<double> dbm = -55);
  /// Sorts the reads by time, so that several tags' tracks can be made one after another.
  void feed(std::vector<Read> reads);

  void input(double time, std::string_view port, bool state);
  void reading(double time, std::string sensor, double value);
  void health(double time, std::string source, std::string state);
  void clock(double time, ClockChange::What what);
  void progress(double time, std::string_view reader);

  void advanceTo(double time);
  /// Ends the recording, and runs on until nothing is pending.
  void finish();

  const std::vector<Cleaned>& events() const { return events_; }
  std::vector<Cleaned> events(std::string_view stream) const;
  std::vector<Cleaned> events(std::string_view stream, const Epc& epc) const;
  std::vector<std::string> lines() const;
  void clearEvents() { events_.clear(); }

  std::uint64_t counter(std::string_view name) { return counters_[name].total(); }
  const std::vector<std::string>& problems() const { return problems_; }
  cleaning::Cleaner& cleaner() { return cleaner_; }
  ReaderNames& readers() { return readers_; }

 private:
  void onEvent(const Event& event) override;

  ReaderNames readers_;
  Counters counters_;
  std::vector<Cleaned> events_;
  std::vector<std::string> problems_;
  cleaning::Cleaner cleaner_;
};

}  // namespace edge::test
