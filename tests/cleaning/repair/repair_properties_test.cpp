#include "core/random.h"
#include "tests/cleaning/repair/yard.h"

namespace edge::test {
namespace {

constexpr std::uint32_t kTagCount = 8;
constexpr int kScenes = 10;
constexpr double kSceneLength = 14;

constexpr const char* kRoutesAndLinks = R"(
  routes.out.checkpoints = ["rack", "wrap", "scale", "dock", "door:out"]
  links.between = ["bin", "scale", "dock", "door"]
)";

/// Tags are packed, unpacked and moved about at random, and read only some of the time.
void playAtRandom(Yard& yard, std::uint64_t seed, bool packing, double slice) {
  Random random(seed);
  for (int scene = 0; scene < kScenes; ++scene) {
    for (int change = 0; change < (scene == 0 ? 12 : 1); ++change) {
      const Epc child = tag(random.below(kTagCount));
      const Epc parent = random.chance(0.1) ? Epc() : tag(random.below(2));
      if (packing) yard->cleaner().setParent(child, parent);
    }
    Tags read;
    for (std::uint32_t number = 0; number < kTagCount; ++number) {
      if (random.chance(0.7)) read.push_back(number);
    }
    const double start = scene * kSceneLength;
    const std::uint32_t place = random.below(6);
    const std::string name = std::array{"wrap", "scale", "door", "dock", "rack", "bin"}.at(place);
    const double end = start + random.between(2, 13);
    if (place < 3) {
      yard.cross(name, end, read);
    } else {
      yard.stand(name, start, end, read);
    }
    for (double time = start; time < start + kSceneLength; time += slice) yard.playTo(time);
    yard.playTo(start + kSceneLength);
  }
  yard->finish();
}

/// What was seen of a tag, without the times at which it became known.
std::vector<std::string> seenOf(Yard& yard, std::uint32_t number) {
  std::vector<std::string> lines;
  for (const char* stream : {"arrival", "departure", "pass"}) {
    for (const Cleaned& event : yard->events(stream, tag(number))) {
      const std::string line = event.line();
      if (!event["inferred"].boolean()) lines.push_back(line.substr(line.find("\"start\"")));
    }
  }
  return lines;
}

TEST_CASE("repair keeps each story in order, ends each stay, and changes nothing that was seen") {
  std::uint64_t inferred = 0;
  for (std::uint64_t seed = 1; seed <= 12; ++seed) {
    CAPTURE(seed);
    Yard plain;
    Yard repaired(kRoutesAndLinks);
    playAtRandom(plain, seed, false, kSceneLength);
    playAtRandom(repaired, seed, true, kSceneLength);
    for (std::uint32_t number = 0; number < kTagCount; ++number) {
      CAPTURE(number);
      const std::string story = repaired.story(number);
      CHECK(std::ranges::count(story, '+') == std::ranges::count(story, '-'));
      CHECK(seenOf(repaired, number) == seenOf(plain, number));
    }
    inferred += repaired->counter("repair.inferred.passes");
  }
  CHECK(inferred > 50);
}

TEST_CASE("repair does not depend on how time is sliced") {
  for (std::uint64_t seed = 1; seed <= 3; ++seed) {
    Yard coarse(kRoutesAndLinks);
    Yard fine(kRoutesAndLinks);
    playAtRandom(coarse, seed, true, kSceneLength);
    playAtRandom(fine, seed, true, 0.37);
    CHECK(coarse->lines() == fine->lines());
  }
}

}  // namespace
}  // namespace edge::test
