#include "core/archive.h"

#include <limits>
#include <map>

#include "core/error.h"
#include "core/text.h"
#include "tests/support/support.h"

namespace edge {
namespace {

struct Archived {
  std::int64_t least = 0;
  std::uint64_t most = 0;
  std::optional<double> real;
  std::map<std::string, std::vector<Time>> times;

  static void archive(auto& self, auto& archive) {
    archive(self.least, self.most, self.real, self.times);
  }
  bool operator==(const Archived&) const = default;
};

template <typename T>
std::string archived(const T& item) {
  ArchiveWriter writer;
  writer(item);
  return writer.take();
}

Value everyKindOfValue() {
  return Value::ofList({{},
                        Value::ofBoolean(true),
                        Value::ofInteger(-3),
                        Value::ofReal(0.5),
                        Value::ofTime(Time(1s)),
                        Value::ofDuration(1us),
                        Value::ofText("a"),
                        Value::ofEpc(Epc::parse("3074257BF7194E4000001A85")),
                        Value::ofObject({{"k", {}}})});
}

TEST_CASE("what is archived comes back the same") {
  const Archived given{std::numeric_limits<std::int64_t>::min(),
                       std::numeric_limits<std::uint64_t>::max(),
                       -0.1,
                       {{"", {}}, {"ends", {kLongAgo, kNever}}}};
  CHECK(ArchiveReader(archived(given)).next<Archived>() == given);
  CHECK(ArchiveReader(archived(everyKindOfValue())).next<Value>() == everyKindOfValue());
}

TEST_CASE("an archived EPC keeps its spelling") {
  for (const char* text :
       {"3074257BF7194E4000001A85", "urn:epc:id:sgtin:0614141.812345.6789", "E2801160",
        "urn:epc:raw:12.xABC", "(01)80614141123458(21)a1",
        "urn:epc:raw:96.xA1.x3074257BF7194E4000001A85", "urn:epc:raw:16.x00.x1234",
        "urn:epc:raw:112.xA2.xE28011606000020D6A5C12345678", "F90095201234567891235000",
        "FB342CDE795211411234538566CB0AFC4", "EF009520123456789123592832F8C3B786CCB6C0"}) {
    const Epc given = Epc::parse(text);
    const auto back = ArchiveReader(archived(given)).next<Epc>();
    CHECK(back == given);
    CHECK(back.text() == given.text());
    CHECK(back.uri() == given.uri());
    CHECK(back.digitalLink() == given.digitalLink());
  }
  CHECK(ArchiveReader(archived(Epc())).next<Epc>().empty());
}

TEST_CASE("the archived form of values is fixed") {
  const std::string bytes = archived(everyKindOfValue());
  CHECK(toHex({reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()}) ==
        "0809"
        "00"
        "0102"
        "0205"
        "03000000000000E03F"
        "0480897A"
        "0502"
        "060161"
        "07603074257BF7194E4000001A85"
        "0901016B00");
}

TEST_CASE("a section is archived as a string of its bytes, however long and however nested") {
  for (const std::size_t size : {0, 1, 126, 127, 128, 20'000}) {
    const std::string text(size, 'x');
    ArchiveWriter writer;
    writer(true);
    const std::string_view outer = writer.section([&](ArchiveWriter& section) {
      section.section([&](ArchiveWriter& inner) { inner(text); });
    });
    CHECK(outer == archived(archived(text)));
    CHECK(writer.take() == archived(true) + archived(archived(archived(text))));
  }
}

TEST_CASE("an archive that is cut short is refused") {
  const std::string bytes = archived(everyKindOfValue());
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    CHECK_THROWS_AS(ArchiveReader(std::string_view(bytes).substr(0, size)).next<Value>(), Error);
  }
}

}  // namespace
}  // namespace edge
