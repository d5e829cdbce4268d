#pragma once

#include <map>
#include <set>
#include <vector>

#include "core/observation.h"
#include "readers/simulator/radio.h"

namespace edge::readers::simulator {

/// One reader at work. It serves its antennas in turn, hops between channels, reads one tag at a
/// time, and reports some reads late.
class Interrogator {
 public:
  Interrogator(ReaderId id, const Station& station, std::uint64_t seed, Time start);

  /// Works on up to `time`, and adds what it has reported by then to `reads` and `inputs`. The
  /// world must be planned kLookAhead further. Strikes each tag it reads from its facts' `unread`.
  void advanceTo(Time time, World& world, std::vector<Read>& reads, std::vector<Input>& inputs);

  static constexpr Duration kLookAhead = 300ms;

 private:
  struct Port {
    PlaceId area;
    Field field;
    /// The tags that have answered in a round that ran out of time, and keep quiet until it ends.
    std::set<std::uint64_t> answered;
  };
  struct Candidate {
    Carrier* carrier;
    const Tag* tag;
    Field::Path path;
    Pose pose;
    bool moving;
  };

  void findCandidates(Port& port, World& world);
  void serve(Port& port, World& world);
  void report(const Tag& tag, const Reply& reply);
  std::uint32_t frequencyKhz() const;

  ReaderId id_;
  Random random_;
  Time now_;
  std::vector<Port> ports_;
  std::size_t turn_ = 0;
  std::vector<std::uint32_t> hop_table_;
  std::vector<bool> photocell_states_;
  std::vector<Candidate> candidates_;
  /// By the time at which each is reported.
  std::multimap<Time, Read> unreported_;
};

}  // namespace edge::readers::simulator
