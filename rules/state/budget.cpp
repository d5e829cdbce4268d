#include "rules/state/budget.h"

namespace edge::rules {

std::size_t weightOfShared(const Value& value) {
  constexpr std::size_t kBox = 48 + 2 * kBlockOverhead;
  std::size_t total = kBox;
  if (value.kind() == Kind::kText) {
    total += value.text().size();
  } else if (value.kind() == Kind::kList) {
    total += value.list().size_bytes() + weightOf(value.list());
  } else if (value.kind() == Kind::kObject) {
    for (const Member& member : value.object()) {
      total += sizeof member + member.name.size() + weightOf(member.value);
    }
  }
  return total;
}

}  // namespace edge::rules
