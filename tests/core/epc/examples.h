#pragma once

#include <string>
#include <vector>

#include "core/random.h"

namespace edge::test {

/// A tag, made bit by bit from the standard's layouts with none of the codec's code or tables.
struct ExampleTag {
  std::string hex;
  std::string tag_uri;
  std::string uri;
};

/// For every partition of every scheme: the least value, the greatest, and `random_count` others.
std::vector<ExampleTag> exampleTags(Random& random, int random_count);

}  // namespace edge::test
