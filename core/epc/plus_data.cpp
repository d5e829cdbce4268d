#include "core/epc/plus_data.h"

#include <algorithm>

namespace edge::epc {
namespace {

/// A run of application identifiers whose values are laid out alike.
struct AiLayout {
  std::string_view first_ai;
  std::string_view last_ai;
  PlusField start;
  PlusField rest{};
};

/// The layouts are those of table F in GS1's Tag Data Translation 2.2.
constexpr auto kAiLayouts = [] {
  using enum PlusCoding;
  // clang-format off
  return std::to_array<AiLayout>({
      {"00", "00", {kNibbles, 18}}, {"01", "02", {kNibbles, 14}}, {"10", "10", {kText, 20}},
      {"11", "13", {kDate}}, {"15", "17", {kDate}}, {"20", "20", {kNumber, 2}},
      {"21", "22", {kText, 20}}, {"235", "235", {kText, 28}}, {"240", "241", {kText, 30}},
      {"242", "242", {kDigits, 6}}, {"243", "243", {kText, 20}}, {"250", "251", {kText, 30}},
      {"253", "253", {kNibbles, 13}, {kText, 17}}, {"254", "254", {kText, 20}},
      {"255", "255", {kNibbles, 13}, {kDigits, 12}}, {"30", "30", {kDigits, 8}},
      {"3100", "3695", {kNumber, 6}}, {"37", "37", {kDigits, 8}}, {"3900", "3909", {kDigits, 15}},
      {"3910", "3919", {kNumber, 3}, {kDigits, 15}}, {"3920", "3929", {kDigits, 15}},
      {"3930", "3939", {kNumber, 3}, {kDigits, 15}}, {"3940", "3943", {kNumber, 4}},
      {"3950", "3953", {kNumber, 6}}, {"400", "401", {kText, 30}}, {"402", "402", {kNumber, 17}},
      {"403", "403", {kText, 30}}, {"410", "417", {kNibbles, 13}}, {"420", "420", {kText, 20}},
      {"421", "421", {kNumber, 3}, {kText, 9}}, {"422", "422", {kNumber, 3}},
      {"423", "423", {kDigits, 15}}, {"424", "424", {kNumber, 3}}, {"425", "425", {kDigits, 15}},
      {"426", "426", {kNumber, 3}}, {"427", "427", {kText, 3}}, {"4300", "4301", {kText, 35}},
      {"4302", "4306", {kText, 70}}, {"4307", "4307", {kCountry}}, {"4308", "4308", {kText, 30}},
      {"4309", "4309", {kNumber, 20}}, {"4310", "4311", {kText, 35}}, {"4312", "4316", {kText, 70}},
      {"4317", "4317", {kCountry}}, {"4318", "4318", {kText, 20}}, {"4319", "4319", {kText, 30}},
      {"4320", "4320", {kText, 35}}, {"4321", "4323", {kFlag}}, {"4324", "4325", {kDateAndTime}},
      {"4326", "4326", {kDate}}, {"4330", "4333", {kNumber, 6}, {kMinus}},
      {"7001", "7001", {kNumber, 13}}, {"7002", "7002", {kText, 30}},
      {"7003", "7003", {kDateAndTime}}, {"7004", "7004", {kDigits, 4}},
      {"7005", "7005", {kText, 12}}, {"7006", "7006", {kDate}}, {"7007", "7007", {kDateOrRange}},
      {"7008", "7008", {kText, 3}}, {"7009", "7009", {kText, 10}}, {"7010", "7010", {kText, 2}},
      {"7011", "7011", {kTimeOfAnyPrecision}}, {"7020", "7022", {kText, 20}},
      {"7023", "7023", {kDelimited, 30}}, {"7030", "7039", {kNumber, 3}, {kText, 27}},
      {"7040", "7041", {kText, 4}}, {"710", "716", {kText, 20}}, {"7230", "7239", {kText, 30}},
      {"7240", "7240", {kText, 20}}, {"7241", "7241", {kNibbles, 2}}, {"7242", "7242", {kText, 25}},
      {"7250", "7250", {kNumber, 8}}, {"7251", "7251", {kNumber, 12}},
      {"7252", "7252", {kNumber, 1}}, {"7253", "7254", {kText, 40}}, {"7255", "7255", {kText, 10}},
      {"7256", "7256", {kText, 90}}, {"7257", "7257", {kText, 70}}, {"7258", "7258", {kSequence}},
      {"7259", "7259", {kText, 40}}, {"8001", "8001", {kNumber, 14}}, {"8002", "8002", {kText, 20}},
      {"8003", "8003", {kNibbles, 14}, {kText, 16}}, {"8004", "8004", {kDelimited, 30}},
      {"8005", "8005", {kNumber, 6}}, {"8006", "8006", {kNibbles, 18}},
      {"8007", "8007", {kText, 24}}, {"8008", "8008", {kTimeOfAnyPrecision}},
      {"8009", "8009", {kText, 50}}, {"8010", "8010", {kDelimited, 30}},
      {"8011", "8011", {kDigits, 12}}, {"8012", "8012", {kText, 20}}, {"8013", "8013", {kText, 25}},
      {"8017", "8018", {kNibbles, 18}}, {"8019", "8019", {kDigits, 10}},
      {"8020", "8020", {kText, 25}}, {"8026", "8026", {kNibbles, 18}},
      {"8030", "8030", {kText, 90}}, {"8110", "8110", {kText, 70}}, {"8111", "8111", {kNumber, 4}},
      {"8112", "8112", {kText, 70}}, {"8200", "8200", {kText, 70}}, {"90", "90", {kText, 30}},
      {"91", "99", {kText, 90}},
  });
  // clang-format on
}();

}  // namespace

std::optional<Element> readPlusElement(PlusReader& reader) {
  constexpr std::size_t kLongestAi = 4;
  // No AI is the start of another, so its digits are taken until they make one.
  for (std::string ai = reader.read({PlusCoding::kNibbles, 2}); ai.size() <= kLongestAi;
       ai += reader.read({PlusCoding::kNibbles, 1})) {
    const auto* layout = std::ranges::find_if(kAiLayouts, [&](const AiLayout& run) {
      return run.first_ai.size() == ai.size() && run.first_ai <= ai && ai <= run.last_ai;
    });
    if (layout == kAiLayouts.end()) continue;
    std::string value = reader.read(layout->start);
    value += reader.read(layout->rest);
    if (!reader.valid() || value.empty()) break;
    return Element{ai, value};
  }
  return std::nullopt;
}

}  // namespace edge::epc
