#pragma once

#include <string_view>

#include "core/value.h"

/// Numbers as spreadsheets write them.
namespace edge::csv {

/// An integer or a real. A single point or comma stands before decimals; thousands are set apart
/// by spaces or apostrophes, or by a mark that comes twice or before the other. Throws Error.
Value parseNumber(std::string_view field);

/// The mark in 1,234 or 12.500, or else 0.
char markOfPossibleThousands(std::string_view field);
/// The mark in 1,5 or 0.125, or else 0.
char markOfCertainDecimals(std::string_view field);

/// Throws Ambiguity for 8.06141E+13: how a spreadsheet saves a long code that it took for a number.
void refuseRounded(std::string_view field);

}  // namespace edge::csv
