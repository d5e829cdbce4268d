#include "readers/simulator/goods.h"

#include <fmt/core.h>

#include <algorithm>
#include <numbers>

namespace edge::readers::simulator {
namespace {

/// The company prefix that GS1 uses in its examples.
constexpr const char* kCompany = "0614141";
constexpr int kItemFilter = 1;
constexpr int kCaseFilter = 2;
constexpr Vec kCaseSize{0.4, 0.5, 0.28};
constexpr double kDeckHeight = 0.15;
/// A tag that is crushed, or lies against foil or liquid, and loses this much more.
constexpr double kSpoiltShare = 0.005;
constexpr double kSpoiltDb = 30;

}  // namespace

double gaussian(Random& random) {
  const double radius = std::sqrt(-2 * std::log(1 - random.between(0, 1)));
  return radius * std::cos(random.between(0, 2 * std::numbers::pi));
}

Vec anyDirection(Random& random) {
  return unit({gaussian(random), gaussian(random), gaussian(random)});
}

GoodsFactory::GoodsFactory(std::uint64_t seed)
    : random_(seed), serial_(1000 * (1 + random_.below(900))) {}

Epc GoodsFactory::nextSgtin(int filter, std::uint32_t product) {
  return Epc::parse(fmt::format("urn:epc:tag:sgtin-96:{}.{}.{}.{}", filter, kCompany,
                                812300 + product, ++serial_));
}

double GoodsFactory::tagLoss(double typical_db) {
  const double spoilt = random_.chance(kSpoiltShare) ? kSpoiltDb : 0;
  return std::max(0.0, typical_db + 1.5 * gaussian(random_)) + spoilt;
}

Goods GoodsFactory::pallet(std::uint32_t layers) {
  Goods goods{.size = {3 * kCaseSize.x, 2 * kCaseSize.y, kDeckHeight + layers * kCaseSize.z},
              .absorption_db_per_m = random_.between(2, 9),
              .labelled = true};
  goods.tags.push_back(
      {.epc = Epc::parse(fmt::format("urn:epc:tag:sscc-96:6.{}.{:010}", kCompany, ++serial_)),
       .offset = {0.3, goods.size.y / 2, goods.size.z * 0.8},
       .loss_db = random_.between(1, 3)});

  const std::uint32_t product = random_.below(40);
  const double detuning_db = random_.between(2, 6);
  const bool upright = random_.chance(0.5);
  for (std::uint32_t place = 0; place < 6 * layers; ++place) {
    const std::uint32_t layer = place / 6;
    const Vec centre{(place % 3 - 1.0) * kCaseSize.x, (place % 2 - 0.5) * kCaseSize.y,
                     kDeckHeight + (layer + 0.5) * kCaseSize.z};
    // Cases are stacked with no thought for their labels, so half of these face inwards.
    const double face = random_.chance(0.5) ? 0.5 : -0.5;
    goods.tags.push_back({.epc = nextSgtin(kCaseFilter, product),
                          .offset = centre + Vec{random_.between(-0.1, 0.1), face * kCaseSize.y, 0},
                          .axis = upright ? Vec{0, 0, 1} : Vec{1, 0, 0},
                          .loss_db = tagLoss(detuning_db)});
  }
  return goods;
}

Goods GoodsFactory::looseCase() {
  return {.size = kCaseSize,
          .tags = {{.epc = nextSgtin(kCaseFilter, random_.below(40)),
                    .offset = {0, 0, 1.1},
                    .axis = anyDirection(random_),
                    .loss_db = random_.between(3, 8)}}};
}

Goods GoodsFactory::carton(std::uint32_t items) {
  Goods goods{.size = {0.6, 0.4, 0.35}, .absorption_db_per_m = 6};
  for (std::uint32_t item = 0; item < items; ++item) {
    // Tags this close together detune each other.
    goods.tags.push_back({.epc = nextSgtin(kItemFilter, 40 + random_.below(40)),
                          .offset = {random_.between(-0.28, 0.28), random_.between(-0.18, 0.18),
                                     random_.between(0.02, 0.33)},
                          .axis = anyDirection(random_),
                          .loss_db = tagLoss(6)});
  }
  return goods;
}

}  // namespace edge::readers::simulator
