#include <fmt/format.h>

#include <algorithm>

#include "edge-agent/commission/diagnosis.h"
#include "edge-agent/commission/hearing.h"

namespace edge::commission {
namespace {

/// A tag that is held at twice the distance loses 12 dB, so this is more than a careless hand.
constexpr Decibels kWeakAntenna = 15;
/// No sound antenna hears a tag before it this faintly. It matters when most of those tried are
/// dead.
constexpr Decibels kFaintestHold = -55;

/// The antenna before which the tag was held in one step, whatever port it turned out to be on.
struct Mount {
  const Bank* bank;
  Hearing hearing;
  bool has_rssi;
  std::optional<Port> port;
};

class AntennaCheck {
 public:
  AntennaCheck(const Plan& plan, const Notes& notes, Diagnosis& diagnosis)
      : plan_(plan), notes_(notes), diagnosis_(diagnosis) {
    std::vector<Decibels> loudest;
    for (const auto& [step, outcome] : stepsDone(plan, notes, Step::Kind::kHold)) {
      Mount mount{&plan.banks[step->subject], medianHearing(outcome->reads),
                  haveRssi(outcome->reads), std::nullopt};
      if (mount.has_rssi && !mount.hearing.empty()) {
        loudest.push_back(
            std::ranges::max_element(mount.hearing, {}, &Hearing::value_type::second)->second);
      }
      mounts_.push_back(std::move(mount));
    }
    std::ranges::sort(loudest);
    if (!loudest.empty()) usual_ = loudest[loudest.size() / 2];
  }

  void run() {
    findPorts();
    tellOfDisconnected();
    for (const Mount& mount : mounts_) tellOfPort(mount);
    for (const Bank& bank : plan_.banks) tellOfSilent(bank);
    if (!std::ranges::all_of(mounts_, &Mount::has_rssi)) {
      diagnosis_.warn("A reader reports no RSSI, so its antennas and margins cannot be compared.",
                      "Switch RSSI on if it has it. Until then, only a walk shows swapped sides.");
    }
  }

 private:
  /// The strongest pairs of mount and port are settled first, and each is used once. So the
  /// neighbour that hears a tag which is held at a dead or weak antenna is not taken for it.
  void findPorts() {
    struct Pair {
      Decibels strength;
      Mount* mount;
      Port port;
    };
    std::vector<Pair> pairs;
    for (Mount& mount : mounts_) {
      for (const auto& [port, strength] : mount.hearing) {
        const bool is_plain =
            mount.has_rssi && strength > std::max(usual_ - kWeakAntenna, kFaintestHold);
        if (is_plain || plan_.bankOf(port) == mount.bank) pairs.push_back({strength, &mount, port});
      }
    }
    std::ranges::stable_sort(pairs, std::greater(), &Pair::strength);
    for (const Pair& pair : pairs) {
      if (pair.mount->port || !found_at_.emplace(pair.port, pair.mount->bank).second) continue;
      pair.mount->port = pair.port;
    }
  }

  bool isDisconnected(Port port) const { return notes_.down.contains(plan_.nameOf(port)); }

  /// True when it is left empty by a cable that went to a port which the site file does not use.
  bool isVacated(const Bank& bank) const {
    return std::ranges::any_of(found_at_, [&](const auto& found) {
      return found.second == &bank && plan_.bankOf(found.first) == nullptr;
    });
  }

  void tellOfDisconnected() {
    for (const Bank& bank : plan_.banks) {
      if (std::ranges::count(plan_.steps, bank.place, &Step::place) == 0 || isVacated(bank))
        continue;
      for (const Port port : bank.antennas) {
        if (!isDisconnected(port)) continue;
        diagnosis_.miswired.insert(bank.place);
        diagnosis_.fault(fmt::format("The reader finds no antenna on {} ({}).", plan_.nameOf(port),
                                     plan_.nameOf(bank)),
                         "Check that the cable is in that port, and tight at both ends.");
      }
    }
  }

  void tellOfPort(const Mount& mount) {
    if (!mount.port) return;
    const Port port = *mount.port;
    const Bank& bank = *mount.bank;
    if (plan_.bankOf(port) != &bank) return tellOfWrongPort(bank, port);
    const Decibels shortfall = usual_ - mount.hearing.at(port);
    if (!mount.has_rssi || shortfall < kWeakAntenna) return;
    diagnosis_.warn(
        fmt::format("The antenna {} ({}) hears the tag {:.0f} dB weaker than others do.",
                    plan_.nameOf(port), plan_.nameOf(bank), shortfall),
        "If the tag was held before it, check its connectors, cable and power_dbm.");
  }

  void tellOfWrongPort(const Bank& bank, Port port) {
    diagnosis_.miswired.insert(bank.place);
    const Bank* owner = plan_.bankOf(port);
    if (owner != nullptr) diagnosis_.miswired.insert(owner->place);
    if (!told_.insert(port).second) return;
    for (const Port own : bank.antennas) {
      if (owner == nullptr || whereIs(own) != owner || !told_.insert(own).second) continue;
      return diagnosis_.fault(
          fmt::format("The antennas {} ({}) and {} ({}) are swapped.", plan_.nameOf(own),
                      plan_.nameOf(bank), plan_.nameOf(port), plan_.nameOf(*owner)),
          fmt::format("Swap the two cables. Or write {}, and {}.", correction(bank),
                      correction(*owner)));
    }
    diagnosis_.fault(
        fmt::format("An antenna of {} is on {}, which the site file {}.", plan_.nameOf(bank),
                    plan_.nameOf(port),
                    owner == nullptr ? "does not use" : "gives to " + plan_.nameOf(*owner)),
        fmt::format("Move its cable. Or write {}.", correction(bank)));
  }

  /// Of a bank that was gone through in full: the antennas that were found nowhere.
  void tellOfSilent(const Bank& bank) {
    std::size_t holds = 0;
    std::size_t unanswered = 0;
    for (const Mount& mount : mounts_) {
      if (mount.bank != &bank) continue;
      ++holds;
      if (!mount.port) ++unanswered;
    }
    if (unanswered == 0) return;
    diagnosis_.miswired.insert(bank.place);
    std::vector<std::string> suspects;
    for (const Port port : bank.antennas) {
      if (isDisconnected(port)) {
        if (--unanswered == 0) return;
      } else if (whereIs(port) == nullptr) {
        suspects.push_back(plan_.nameOf(port));
      }
    }
    // With fewer holds than antennas, or a cable gone astray, it is open which of them is dead.
    const bool is_certain = holds == bank.antennas.size() && suspects.size() == unanswered;
    const char* remedy =
        "Check its cable at both ends, and that the reader's antennas key does not leave it out. "
        "Then try another cable, and another antenna.";
    if (!is_certain) {
      return diagnosis_.fault(
          fmt::format("An antenna of {} did not hear the tag before it.", plan_.nameOf(bank)),
          remedy);
    }
    for (const std::string& name : suspects) {
      diagnosis_.fault(fmt::format("The antenna {} ({}) did not hear the tag before it.", name,
                                   plan_.nameOf(bank)),
                       remedy);
    }
  }

  const Bank* whereIs(Port port) const {
    const auto found = found_at_.find(port);
    return found == found_at_.end() ? nullptr : found->second;
  }

  /// The line of the site file that fits the bank as it is wired.
  std::string correction(const Bank& bank) const {
    std::set<Port> ports;
    for (const auto& [port, where] : found_at_) {
      if (where == &bank) ports.insert(port);
    }
    for (const Port port : bank.antennas) {
      if (whereIs(port) == nullptr && ports.size() < bank.antennas.size()) ports.insert(port);
    }
    for (const Port port : bank.listed) {
      if (plan_.bankOf(port) != &bank) ports.insert(port);
    }
    std::vector<std::string> names;
    names.reserve(ports.size());
    for (const Port port : ports) names.push_back('"' + plan_.nameOf(port) + '"');
    return fmt::format("{} = [{}] under {}", bank.key, fmt::join(names, ", "),
                       plan_.tableOf(bank.place));
  }

  const Plan& plan_;
  const Notes& notes_;
  Diagnosis& diagnosis_;
  std::vector<Mount> mounts_;
  /// How a sound antenna of this site hears the tag before it.
  Decibels usual_ = 0;
  std::map<Port, const Bank*> found_at_;
  std::set<Port> told_;
};

}  // namespace

void checkAntennas(const Plan& plan, const Notes& notes, Diagnosis& diagnosis) {
  AntennaCheck(plan, notes, diagnosis).run();
}

}  // namespace edge::commission
