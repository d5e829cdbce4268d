#pragma once

#include <cstdint>
#include <vector>

#include "core/epc/epc.h"
#include "core/random.h"
#include "core/time.h"
#include "readers/simulator/geometry.h"

namespace edge::readers::simulator {

struct Tag {
  Epc epc;
  /// In its carrier's frame: where it sits, and the unit vector along its dipole.
  Vec offset;
  Vec axis{0, 0, 1};
  /// What detuning by the goods, and its own chip, cost it against a perfect tag in free air.
  double loss_db = 0;
  /// It is on its carrier between these times.
  Time from = kLongAgo;
  Time until = kNever;

  bool isAboard(Time time) const { return time >= from && time < until; }
};

/// A box of tagged things that move as one.
struct Goods {
  /// Length, width and height. The box is centred on its position and stands on it.
  Vec size;
  /// One way, for a wave that goes through the box.
  double absorption_db_per_m = 0;
  /// True when the first tag is the SSCC label of the others.
  bool labelled = false;
  std::vector<Tag> tags;
};

/// Makes goods of varied size and material, each tag with an EPC of its own.
class GoodsFactory {
 public:
  explicit GoodsFactory(std::uint64_t seed);

  /// An SSCC, and one to six layers of six cases (SGTIN).
  Goods pallet() { return pallet(1 + random_.below(6)); }
  Goods pallet(std::uint32_t layers);
  /// One case, at the height at which it is carried.
  Goods looseCase();
  /// Items (SGTIN) that lie any way round.
  Goods carton(std::uint32_t items);

 private:
  Epc nextSgtin(int filter, std::uint32_t product);
  double tagLoss(double typical_db);

  Random random_;
  std::uint64_t serial_;
};

/// Normally distributed, with a deviation of one.
double gaussian(Random& random);

/// A unit vector, any direction being as likely as another.
Vec anyDirection(Random& random);

}  // namespace edge::readers::simulator
