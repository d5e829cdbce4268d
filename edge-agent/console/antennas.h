#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cleaning/layout/layout.h"
#include "core/observation.h"
#include "core/reader_names.h"
#include "edge-agent/console/rate.h"

namespace edge::console {

/// An antenna's position in Antennas::all(). Unlike a ReaderId, it outlasts a reload.
enum class AntennaId : std::uint16_t { kNone = 0xFFFF };

struct Antenna {
  std::string reader;
  std::uint16_t number = 0;
  /// Each is empty where it does not apply.
  std::string zone;
  std::string portal;
  std::string side;
  /// The site file names it, or it has read a tag since the last reload.
  bool in_use = false;

  Rate reads;
  Time last_read = kLongAgo;
  /// Of its latest hundred reads or so.
  std::optional<float> mean_dbm;

  std::string name() const { return reader + ":" + std::to_string(number); }
};

/// Every antenna that the site file names or that has read a tag, up to kMost of them.
class Antennas {
 public:
  static constexpr std::size_t kMost = 4096;

  /// `readers` lasts until the next call.
  void setUp(const cleaning::Layout& layout, const ReaderNames& readers);

  /// Counts the read. Gives kNone past the limit.
  AntennaId note(const Read& read);

  const std::deque<Antenna>& all() const { return antennas_; }
  const Antenna& operator[](AntennaId id) const { return antennas_[indexOf(id)]; }

 private:
  AntennaId find(Port port) const;
  AntennaId admit(Port port);

  const ReaderNames* readers_ = nullptr;
  std::deque<Antenna> antennas_;
  std::map<std::pair<std::string, std::uint16_t>, AntennaId> by_name_;
  /// By reader, then number.
  std::vector<std::vector<AntennaId>> by_port_;
};

}  // namespace edge::console
