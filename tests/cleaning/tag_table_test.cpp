#include "cleaning/tag_table.h"

#include <array>
#include <map>

#include "core/random.h"
#include "tests/cleaning/rig.h"

namespace edge::cleaning {
namespace {

struct CountedRow {
  Epc epc;
  int reads = 0;

  bool seenOnce() const { return reads == 1; }
};

TEST_CASE("a tag table agrees with a map through additions and removals") {
  Random random(1);
  TagTable<CountedRow> table;
  std::map<std::uint32_t, Slot> expected;
  for (int step = 0; step < 5000; ++step) {
    const std::uint32_t number = random.below(600);
    const auto known = expected.find(number);
    REQUIRE(table.find(test::tag(number)) == (known == expected.end() ? kNoSlot : known->second));
    if (known == expected.end()) {
      expected[number] = table.add(test::tag(number));
    } else if (random.chance(0.5)) {
      table.remove(known->second);
      expected.erase(known);
    }
  }
  CHECK(table.size() == expected.size());
  CHECK(table.slotCount() <= 600);
}

TEST_CASE("rows stay where they are while a table grows into huge pages") {
  struct WideRow : CountedRow {
    std::array<char, 4000> filling;
  };
  TagTable<WideRow> table;
  std::vector<const WideRow*> rows(2500);
  for (std::uint32_t number = 0; number < rows.size(); ++number) {
    rows[number] = &table[table.add(test::tag(number))];
  }
  for (std::uint32_t number = 0; number < rows.size(); ++number) {
    REQUIRE(&table[table.find(test::tag(number))] == rows[number]);
  }
}

TEST_CASE("a tag that takes over a slot does not take over its turn to give way") {
  TagTable<CountedRow> table;
  const auto add = [&](std::uint32_t number) {
    const Slot slot = table.add(test::tag(number));
    table[slot].reads = 1;
    return slot;
  };
  add(1);
  const Slot reused = add(2);
  const Slot third = add(3);
  table.remove(reused);
  REQUIRE(add(4) == reused);

  table.removeOldestSeenOnce();
  CHECK(table.oldestSeenOnce() == third);
  table[third].reads = 2;
  CHECK(table.oldestSeenOnce() == reused);
}

}  // namespace
}  // namespace edge::cleaning
