#include "edge-agent/tables/file_watch.h"

#include <fstream>

#include "tests/support/support.h"

namespace edge::tables {
namespace {

using test::at;

struct WatchedFolder {
  test::TempFolder folder;
  std::filesystem::path file = folder.write("b.csv", "old");
  FileWatch watch{{folder.write("a.csv", "old"), file}};

  /// Whether `file` has settled. The other one never changes.
  bool settled(double seconds) {
    const std::vector<std::size_t> found = watch.settled(at(seconds));
    CHECK((found.empty() || found == std::vector<std::size_t>{1}));
    return !found.empty();
  }
};

TEST_CASE_FIXTURE(WatchedFolder, "a file is told of once, when it has been left alone") {
  CHECK_FALSE(settled(0));
  CHECK_FALSE(settled(10));
  folder.write("b.csv", "newer");
  CHECK_FALSE(settled(11));
  folder.write("b.csv", "newer still");
  CHECK_FALSE(settled(12));
  CHECK_FALSE(settled(12.9));
  CHECK(settled(13));
  CHECK_FALSE(settled(100));
  CHECK_FALSE(watch.disturbed(1));
  folder.write("b.csv", "x");
  CHECK(watch.disturbed(1));
}

TEST_CASE_FIXTURE(WatchedFolder,
                  "a file that is renamed into place has changed, whatever its age") {
  const auto next = folder.write("b.tmp", "new");
  std::filesystem::last_write_time(next, std::filesystem::last_write_time(file));
  std::filesystem::rename(next, file);
  CHECK_FALSE(settled(0));
  CHECK(settled(1));
}

TEST_CASE_FIXTURE(WatchedFolder, "a file that goes and comes back is told of both times") {
  std::filesystem::remove(file);
  CHECK_FALSE(settled(0));
  CHECK(settled(1));
  folder.write("b.csv", "old");
  CHECK_FALSE(settled(2));
  CHECK(settled(3));
}

TEST_CASE_FIXTURE(WatchedFolder, "a writer that pauses is waited for") {
  std::ofstream writer(file);
  writer << "the first half" << std::flush;
  CHECK_FALSE(settled(0));
  CHECK_FALSE(settled(59));
  SUBCASE("until it closes the file") {
    writer.close();
    CHECK(settled(59.5));
  }
  SUBCASE("but not for ever") { CHECK(settled(60)); }
}

}  // namespace
}  // namespace edge::tables
