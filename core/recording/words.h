#pragma once

#include <array>
#include <string_view>

namespace edge::recording {

/// How a recording spells ClockChange::What and TableChange::Op, in their order.
inline constexpr std::array<std::string_view, 3> kClockWords{"start", "stop", "step"};
inline constexpr std::array<std::string_view, 3> kTableWords{"upsert", "delete", "replace"};

}  // namespace edge::recording
