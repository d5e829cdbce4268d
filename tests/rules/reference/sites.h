#pragma once

#include "tests/rules/reference/select_maker.h"

/// Seeded trials. Their events have equal times and NULLs, and often lie on a window's very edge.
namespace edge::reference {

/// A few rules of one shape, each of them on its own.
Site siteOfShape(std::uint64_t seed, Shape shape);

/// Rules with DISTINCT, UNION and UNION ALL.
Site siteOfUnions(std::uint64_t seed);

/// Dozens of filters, which the engine finds through its index of constants.
Site siteOfFilters(std::uint64_t seed);

/// Rules of all shapes that read each other, and write tables.
Site siteOfChains(std::uint64_t seed);

}  // namespace edge::reference
