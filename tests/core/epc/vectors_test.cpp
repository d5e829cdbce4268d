#include <fstream>
#include <sstream>
#include <vector>

#include "core/epc/epc.h"
#include "tests/support/support.h"

namespace edge {
namespace {

std::vector<std::vector<std::string>> rowsOf(const std::filesystem::path& file) {
  std::vector<std::vector<std::string>> rows;
  std::ifstream lines(file);
  std::string line;
  std::getline(lines, line);
  while (std::getline(lines, line)) {
    std::istringstream cells(line + "\t");
    auto& row = rows.emplace_back();
    for (std::string cell; std::getline(cells, cell, '\t');) row.push_back(cell);
  }
  return rows;
}

/// Sources pad a long encoding to a digit, a byte or a word, and some tags hold more than their
/// EPC.
bool encodesTo(const std::string& encoded, std::string published) {
  published.resize(encoded.size(), '0');
  return encoded == published;
}

TEST_CASE("published EPCs are right in every direction") {
  const auto file = test::externalData("data/tds/vectors.tsv");
  if (!file) return;
  const auto rows = rowsOf(*file);
  REQUIRE(rows.size() >= 144);
  for (const auto& row : rows) {
    const std::string& hex = row.at(0);
    const std::string& tag_uri = row.at(1);
    const std::string& uri = row.at(2);
    const std::string& link = row.at(4);
    CAPTURE(hex);
    const Epc read = Epc::parse(hex);
    CHECK(read.hex().value() == hex);
    CHECK(read.tagUri().value() == tag_uri);
    CHECK(read.uri().value() == uri);
    CHECK(encodesTo(Epc::parse(tag_uri).hex().value(), hex));
    CHECK(Epc::parse(uri).uri().value() == uri);
    std::vector<std::string> spellings = {tag_uri, uri};
    if (!link.empty()) {
      CHECK(read.digitalLink().value() == link);
      CHECK(Epc::parse(link).digitalLink().value() == link);
      spellings.insert(spellings.end(), {link, read.elementString().value()});
    }
    for (const std::string& spelling : spellings) {
      CHECK(Epc::parse(spelling) == read);
      CHECK(Epc::parse(spelling).hash() == read.hash());
    }
  }
}

TEST_CASE("published '+' tags give their Digital Links") {
  const auto file = test::externalData("data/tds/vectors-plus.tsv");
  if (!file) return;
  const auto rows = rowsOf(*file);
  REQUIRE(rows.size() >= 25);
  for (const auto& row : rows) {
    CAPTURE(row.at(0));
    const Epc read = Epc::parse(row.at(0));
    CHECK(read.digitalLink().value() == row.at(2));
    for (const std::string& spelling : {row.at(2), read.elementString().value(), read.text()}) {
      CHECK(Epc::parse(spelling) == read);
      CHECK(Epc::parse(spelling).hash() == read.hash());
    }
  }
}

}  // namespace
}  // namespace edge
