#pragma once

#include "cleaning/repair/context.h"
#include "cleaning/repair/item.h"

/// What the zones can tell about a child having been taken from its parent.
namespace edge::cleaning {

/// When `zone` last read the item, as far as is remembered, or kLongAgo.
Time lastReadIn(PlaceId zone, const Item& item, const RepairContext& context);

/// Marks a child as apart when it has stayed in a zone without its parent, or has vanished from a
/// zone that went on reading the parent. Marks it as together when a zone is reading both.
void weighStay(Item& child, const RepairContext& context);

/// A tag that was read for this long was not hidden, so its silence means that it was taken.
inline constexpr Duration kSteadyStay = 30s;

}  // namespace edge::cleaning
