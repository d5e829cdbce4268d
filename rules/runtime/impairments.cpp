#include "rules/runtime/impairments.h"

namespace edge::rules {

void Impairments::setLossy(StreamId stream, Time until) {
  for (std::vector<StreamId> left{stream}; !left.empty();) {
    const std::size_t next = indexOf(left.back());
    left.pop_back();
    if (lossy_until_[next] >= until) continue;
    lossy_until_[next] = until;
    left.insert(left.end(), program_.readers[next].begin(), program_.readers[next].end());
  }
}

}  // namespace edge::rules
