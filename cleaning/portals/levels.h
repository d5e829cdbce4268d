#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <optional>

#include "cleaning/portals/shape.h"

namespace edge::cleaning {

/// What one portal has learnt of how it hears tags. It takes the place of an RSSI threshold.
/// Strengths are in dBm.
class Levels {
 public:
  /// With sides, the order of reads confirms each pass, so weak ones need less suspicion.
  explicit Levels(bool has_sides) : has_sides_(has_sides) {}

  void noteRead(Side side, std::int16_t centi_dbm);
  /// Brings edge() up to date with the reads.
  void refresh();
  void notePass(std::span<const Sample> samples);
  void noteLoad(bool with_hump);
  void noteStray(float peak) { strays_.add(peak); }

  /// How a tag at the edge of the field is heard. It is about the same for every tag, as one that
  /// gets any less power does not wake up.
  float edge() const { return edge_; }
  /// A tag that peaks below this is not believed on its own.
  float near() const;
  /// The same for a tag with other proof that it went through, however strong other passes were.
  float nearWithProof() const;
  /// The median peak of the latest passes.
  std::optional<float> usualPeak() const { return passes_.value(); }
  /// Most of the latest loads showed a hump, so the reader does not report each tag only once.
  bool seesHumps() const { return hump_excess_ > 0; }
  /// A level that few of the latest strays reached.
  std::optional<float> strayPeak() const { return strays_.value(); }
  /// The side that reads less, and so has fewer strays before it: at a dock, the trailer's.
  Side quietSide() const { return outside_excess_ > 0 ? Side::kInside : Side::kOutside; }
  /// How unusual it is for a passing tag to be read this often, yet never by these antennas, as
  /// log odds against.
  double surpriseOfMissing(AntennaSet antennas, int reads) const;

  static void archive(auto& self, auto& archive) {
    archive(self.reads_, self.read_count_, self.outside_excess_, self.hump_excess_, self.edge_,
            self.passes_, self.strays_, self.of_passes_, self.of_samples_);
  }

 private:
  /// Of the latest values.
  class Quantile {
   public:
    Quantile(double share, std::size_t remembered) : share_(share), remembered_(remembered) {}
    void add(float value);
    std::optional<float> value() const;

    static void archive(auto& self, auto& archive) { archive(self.latest_); }

   private:
    double share_;
    std::size_t remembered_;
    std::deque<float> latest_;
    mutable std::optional<float> value_;
  };

  /// How many things there have lately been, and how many of them each antenna heard.
  class Coverage {
   public:
    void add(AntennaSet heard_by, float fading);
    /// The share that the antenna at this position missed, which is never quite 0.
    double missedBy(std::size_t position) const { return 1 - heard_[position] / (count_ + 1); }

    static void archive(auto& self, auto& archive) { archive(self.count_, self.heard_); }

   private:
    float count_ = 0;
    std::array<float, 32> heard_{};
  };

  static constexpr int kWeakestDbm = -120;
  /// What most readers give at full power.
  static constexpr float kUsualEdge = -76;

  bool has_sides_;
  /// Reads by whole dB above kWeakestDbm. Old ones fade out by halving.
  std::array<std::uint32_t, 256> reads_{};
  std::uint32_t read_count_ = 0;
  std::int32_t outside_excess_ = 0;
  int hump_excess_ = 0;
  float edge_ = kUsualEdge;
  Quantile passes_{0.5, 101};
  Quantile strays_{0.99, 500};
  /// Of the stronger half of the latest passes, and of their samples.
  Coverage of_passes_;
  Coverage of_samples_;
};

}  // namespace edge::cleaning
