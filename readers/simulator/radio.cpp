#include "readers/simulator/radio.h"

#include <algorithm>
#include <numbers>

namespace edge::readers::simulator {
namespace {

using std::numbers::pi;

/// The gains and losses over one metre at 915 MHz: a cable (-1.5), an 8.5 dBic panel as a linear
/// tag sees it (5.5), free space (-31.7) and a dipole (2).
constexpr double kGainAtOneMetreDb = -25.7;
constexpr double kChipSensitivityDbm = -20;
/// A chip sends back this much less than it gets, and a smaller share the more it gets.
constexpr double kBackscatterLossDb = 6;
constexpr double kBackscatterCompression = 0.3;

/// The hall's echoes together, at one metre, against the main lobe. They fall with the square
/// root of distance. This value gives a still tag the 2.2 dB across channels of real logs.
constexpr double kHallAmplitude = 0.11;
/// The amplitude that a forklift scatters, for a radar cross section of 1 m².
constexpr double kForkliftScatter = 0.28;
constexpr double kForkliftShadowDb = 10;
constexpr double kWallAmplitude = 0.2;
/// How far from an obstacle's centre its shadow reaches.
constexpr double kShadowRadius = 0.9;
/// A real dipole has no perfect null.
constexpr double kDipoleNull = 0.04;

/// People and doors change the loss a little all the time, and now and then one stands in the way.
constexpr Duration kSlowPeriod = 15s;
constexpr double kDriftDb = 0.35;
constexpr double kObstructedShare = 0.015;
constexpr double kObstructionDb = 4;

double amplitudeOf(double db) { return std::exp(db * (std::numbers::ln10 / 20)); }

/// What a wave has become after so many wavelengths. A table, as sines took half of all the time.
std::complex<double> waveAfter(double wavelengths) {
  constexpr std::size_t kSteps = 1024;
  static const auto table = [] {
    std::array<std::complex<double>, kSteps> waves{};
    for (std::size_t step = 0; step < kSteps; ++step) {
      waves.at(step) = std::polar(1.0, -2 * pi * static_cast<double>(step) / kSteps);
    }
    return waves;
  }();
  return table[static_cast<std::size_t>(static_cast<std::int32_t>(wavelengths * kSteps)) % kSteps];
}

/// A panel antenna's amplitude by the cosine of the angle off its axis: a main lobe 65 degrees
/// wide, a side lobe, and what leaks backwards.
double panelPattern(double cosine) {
  constexpr std::size_t kSteps = 512;
  static const auto table = [] {
    std::array<double, 2 * kSteps + 1> amplitudes{};
    for (std::size_t step = 0; step < amplitudes.size(); ++step) {
      const double degrees = std::acos(static_cast<double>(step) / kSteps - 1) * 180 / pi;
      const double main_lobe = -12 * std::pow(degrees / 65, 2);
      const double side_lobe = -12 - 12 * std::pow((degrees - 85) / 20, 2);
      amplitudes.at(step) = amplitudeOf(std::max({main_lobe, side_lobe, -22.0}));
    }
    return amplitudes;
  }();
  return table.at(static_cast<std::size_t>((cosine + 1) * kSteps));
}

/// How far a wave from `offset` along `direction` travels inside the goods.
double depthInGoods(Vec size, Vec offset, Vec direction) {
  const auto to_face = [](double half, double at, double pace) {
    return (half - (pace < 0 ? -at : at)) / std::max(std::abs(pace), 1e-6);
  };
  return std::max(0.0, std::min({to_face(size.x / 2, offset.x, direction.x),
                                 to_face(size.y / 2, offset.y, direction.y),
                                 to_face(size.z / 2, offset.z - size.z / 2, direction.z)}));
}

}  // namespace

Field::Field(const Antenna& antenna, std::uint64_t seed)
    : antenna_(antenna),
      seed_(seed),
      budget_db_(antenna.power_dbm + kGainAtOneMetreDb - kChipSensitivityDbm) {
  Random random(seed);
  for (Echo& echo : echoes_) echo = {anyDirection(random), random.between(3, 40)};
}

double Field::gainToward(Vec direction) const { return panelPattern(dot(direction, antenna_.aim)); }

void Field::survey(const World& world, Time time) {
  constexpr double kReach = 10;
  obstacles_.clear();
  reflectors_.clear();
  for (const Carrier& carrier : world.carriers) {
    if (!carrier.isThere(time)) continue;
    const Pose pose = carrier.track.at(time);
    if (length(pose.position - antenna_.position) > kReach) continue;
    const Goods& goods = carrier.goods;
    obstacles_.push_back(
        {&carrier, pose.position, goods.size.z, goods.absorption_db_per_m * goods.size.y});
    if (!carrier.hasForklift(time)) continue;
    const Vec body = pose.toWorld({-kForkliftCentre, 0, 1});
    const Vec way = body - antenna_.position;
    const double metres = std::max(1.0, length(way));
    obstacles_.push_back({nullptr, body, 2, kForkliftShadowDb});
    reflectors_.push_back({body, metres, kForkliftScatter * gainToward(unit(way)) / metres});
  }
}

std::optional<Field::Path> Field::pathTo(const World& world, const Carrier& carrier,
                                         const Pose& pose) const {
  const Vec way = pose.toWorld({0, 0, carrier.goods.size.z / 2}) - antenna_.position;
  const double metres = length(way);
  const double free_range = amplitudeOf(budget_db_) * 1.3;
  if (metres > free_range) return std::nullopt;

  Path path;
  for (const Segment& wall : world.layout.walls) {
    if (!wall.crosses({antenna_.position, pose.position})) continue;
    path = {kWallAmplitude, std::sqrt(kWallAmplitude)};
    if (metres > free_range * path.indirect) return std::nullopt;
  }
  double shadow_db = 0;
  for (const Obstacle& obstacle : obstacles_) {
    const Vec to_obstacle = obstacle.position - antenna_.position;
    const double share =
        (to_obstacle.x * way.x + to_obstacle.y * way.y) / (way.x * way.x + way.y * way.y + 1e-9);
    if (obstacle.carrier == &carrier || share <= 0 || share >= 1) continue;
    const Vec nearest = antenna_.position + way * share;
    const double miss =
        std::hypot(nearest.x - obstacle.position.x, nearest.y - obstacle.position.y);
    if (nearest.z > obstacle.height || miss > kShadowRadius) continue;
    shadow_db += obstacle.loss_db * std::min(1.0, 2 * (1 - miss / kShadowRadius));
  }
  path.direct *= amplitudeOf(-shadow_db);
  return path;
}

std::complex<double> Field::indirectWaves(Vec position, double hall, double waves_per_m) const {
  std::complex<double> sum;
  const double each = hall / std::sqrt(static_cast<double>(echoes_.size()));
  for (const Echo& echo : echoes_) {
    const double metres = echo.detour_metres + dot(echo.direction, position - antenna_.position);
    sum += each * waveAfter(metres * waves_per_m);
  }
  for (const Reflector& reflector : reflectors_) {
    const double onward = length(position - reflector.position);
    sum += reflector.amplitude / std::max(1.0, onward) *
           waveAfter((reflector.metres + onward) * waves_per_m);
  }
  return sum;
}

double Field::slowLossDb(const Tag& tag, Time time) const {
  const std::uint64_t link = mixBits(seed_ + tag.epc.hash());
  const auto period = static_cast<std::uint64_t>(kSlowPeriod.count());
  const auto clock = static_cast<std::uint64_t>(time.time_since_epoch().count()) + link % period;
  const auto loss_at = [&](std::uint64_t knot) {
    Random random(mixBits(link + knot));
    const double drift = random.between(-kDriftDb, kDriftDb);
    return drift + (random.chance(kObstructedShare) ? kObstructionDb : 0);
  };
  const double along = static_cast<double>(clock % period) / static_cast<double>(period);
  return std::lerp(loss_at(clock / period), loss_at(clock / period + 1), along);
}

std::optional<Reply> Field::reply(const Goods& goods, const Tag& tag, const Pose& pose,
                                  const Path& path, Time time, std::uint32_t frequency_khz) const {
  const Vec position = pose.toWorld(tag.offset);
  const double metres = std::max(0.3, length(position - antenna_.position));
  const Vec toward = unit(pose.toOwn(antenna_.position) - tag.offset);
  const double along_dipole = dot(toward, tag.axis);
  const double absorbed_db =
      goods.absorption_db_per_m * depthInGoods(goods.size, tag.offset, toward);
  const double direct = gainToward(pose.turned(toward) * -1) * path.direct / metres *
                        std::sqrt(1 + kDipoleNull - along_dipole * along_dipole) *
                        amplitudeOf(-absorbed_db);
  // Echoes come from all sides, so they cross a third of the goods wherever the tag sits.
  const double indirect =
      path.indirect * amplitudeOf(-goods.absorption_db_per_m * goods.size.y / 3);
  const double hall = kHallAmplitude / std::sqrt(metres);

  constexpr double kLightKhzMetres = 299'792.458;
  const double waves_per_m = frequency_khz / kLightKhzMetres;
  const std::complex<double> field = direct * waveAfter(metres * waves_per_m) +
                                     indirect * indirectWaves(position, hall, waves_per_m);
  double margin_db = budget_db_ + 10 * std::log10(std::norm(field)) - tag.loss_db;
  if (margin_db > -kDriftDb) margin_db -= slowLossDb(tag, time);
  if (margin_db < 0) return std::nullopt;

  const double one_way_db = kChipSensitivityDbm + margin_db - antenna_.power_dbm;
  return Reply{.rssi_dbm = antenna_.power_dbm + 2 * one_way_db - kBackscatterLossDb -
                           kBackscatterCompression * margin_db,
               .phase_degrees = std::fmod(720 - 2 * std::arg(field) * 180 / pi, 360),
               .margin_db = margin_db};
}

}  // namespace edge::readers::simulator
