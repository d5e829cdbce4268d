#include "cleaning/repair/load_repair.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>
#include <set>

#include "cleaning/repair/separation.h"

namespace edge::cleaning {
namespace {

/// A portal may report one pallet as two loads. Its tags cross within this time all the same.
constexpr Duration kOneCrossing = 5s;
/// A tag that is read for this long after its pallet has gone has stayed behind.
constexpr Duration kStillReadAfter = 1500ms;
/// A tag that a portal reads this often in a row is not one that it would miss.
constexpr std::uint8_t kReadsToJudge = 5;
constexpr Duration kPortalReadGap = 3s;
/// A zone's reads count against a tag if they are no older than this at the crossing.
constexpr Duration kRecentZoneRead = 10s;
/// Fewer unread children than this are inferred, whatever share of all they are.
constexpr std::size_t kTooManyToMiss = 4;

/// One family's part in one load.
class FamilyCrossing {
 public:
  FamilyCrossing(const RepairContext& context, const Load& load, const std::vector<Item*>& family)
      : context_(context), load_(load), family_(family) {
    std::vector<Time> crossings;
    for (const Item* item : family) {
      if (!isListed(*item)) continue;
      crossings.push_back(item->crossing.time);
      if (item->portal_reads != 0) in_view_since_ = std::min(in_view_since_, item->portal_since);
    }
    const auto middle = crossings.begin() + std::ssize(crossings) / 2;
    std::ranges::nth_element(crossings, middle);
    // Tags that were packed only while the load was open have no crossing to go by.
    time_ = *middle == kLongAgo ? load.end : *middle;
    trusted_ = !load.partial && !load.uncertain;
  }

  void infer(std::vector<Pass>& passes) {
    for (const Item* item : family_ | std::views::reverse) {
      if (wasSeen(*item) || (isVouchedFor(*item) && !stayedBehind(*item))) evident_.insert(item);
    }
    for (Item* item : family_) {
      const bool carried = item->parent != nullptr && carriers_.contains(item->parent);
      if (item->parent != nullptr && !wasSeen(*item)) weighStay(*item, context_);
      if (wasSeen(*item)) {
        noteSeen(*item, carried || wasSeen(item->parent == nullptr ? *item : *item->parent));
      } else if (!inferUnseen(*item, carried, passes)) {
        continue;
      }
      if (carried || !isFragment(*item)) carriers_.insert(item);
    }
  }

 private:
  bool isListed(const Item& item) const {
    return std::binary_search(load_.epcs.begin(), load_.epcs.end(), item.epc);
  }
  bool crossedAbout(const Item& item) const {
    return std::chrono::abs(item.crossing.time - time_) < kOneCrossing;
  }
  bool crossedHere(const Item& item) const {
    return crossedAbout(item) && item.crossing.portal == load_.portal &&
           item.crossing.direction == load_.direction;
  }
  bool wasSeen(const Item& item) const {
    return isListed(item) || (crossedHere(item) && !item.crossing.inferred);
  }

  bool isVouchedFor(const Item& item) const {
    std::size_t present = 0;
    std::size_t expected = 0;
    for (const Item* child : item.children) {
      if (!child->rides(context_.limits.misses)) continue;
      ++expected;
      present += evident_.count(child);
    }
    return isQuorum(present, expected);
  }

  /// Too many of its children were not read. Either it has been unloaded, or the portal
  /// caught a part of it from afar. A pallet that does go through is read nearly whole.
  bool isFragment(const Item& item) const {
    std::size_t present = 0;
    std::size_t missed = 0;
    std::size_t never_read = 0;
    for (const Item* child : item.children) {
      if (evident_.contains(child)) {
        ++present;
      } else if (!child->apart) {
        ++(child->was_read ? missed : never_read);
      }
    }
    // With none present and none ever read, its children may well have no tags.
    const std::size_t unread = missed + (present == 0 ? 0 : never_read);
    return unread >= kTooManyToMiss &&
           static_cast<double>(present) <
               context_.limits.share * static_cast<double>(present + unread);
  }

  void noteSeen(Item& item, bool with_parent) const {
    if (with_parent) {
      item.seenWithParent(item.crossing.time);
    } else if (trusted_) {
      item.apart = true;
    }
  }

  /// True when the item went through, whether or not a pass can be given for it.
  bool inferUnseen(Item& item, bool carried, std::vector<Pass>& passes) {
    if (crossedHere(item)) return true;
    const bool vouched = evident_.contains(&item);
    if (!vouched && !(carried && item.rides(context_.limits.misses))) return false;
    if (!vouched && stayedBehind(item)) {
      item.apart = true;
      return false;
    }
    if (!context_.filters.allows(item.epc, load_.portal)) return true;
    // A portal has its own verdict on it, or will have, or its story has already moved on.
    const bool spoken_for = crossedAbout(item) || item.moved > time_ ||
                            context_.portals.undecidedSince(item.epc) != kNever;
    if (spoken_for || item.portal_misses >= context_.limits.misses) return vouched;

    const double confidence =
        load_.confidence * std::pow(kConfidenceOfInference, item.portal_misses + 1);
    passes.push_back({item.epc, load_.portal, load_.direction, load_.id, confidence,
                      std::min(load_.start, time_), time_,
                      !trusted_ || context_.listening.hasEnded(), true});
    item.crossing = {load_.portal, load_.direction, true, time_, passes.back().uncertain};
    if (trusted_) ++item.portal_misses;
    return true;
  }

  bool stayedBehind(const Item& item) {
    if (item.portal_reads >= kReadsToJudge) {
      const bool still_read = item.portal_read > time_ + kStillReadAfter;
      // The others stayed in view of the portal, as a staged pallet does, while this one went away.
      const bool went_ahead =
          item.portal_read > in_view_since_ && item.portal_read < time_ - kOneCrossing;
      if (still_read || went_ahead) return true;
    }
    const ZoneTag* tag = context_.zoneTag(item.epc);
    if (tag == nullptr || tag->state != ZoneTag::State::kPresent) return false;
    return tag->arrived < time_ && tag->last_at_home > time_ - kRecentZoneRead &&
           tag->last_at_home > seenLastIn(tag->home()) + kStillReadAfter;
  }

  /// When `zone` last read any of those that were seen to go through.
  Time seenLastIn(PlaceId zone) {
    const auto [entry, is_new] = seen_last_in_.try_emplace(zone, kLongAgo);
    if (!is_new) return entry->second;
    for (const Item* item : family_) {
      if (wasSeen(*item))
        entry->second = std::max(entry->second, lastReadIn(zone, *item, context_));
    }
    return entry->second;
  }

  const RepairContext& context_;
  const Load& load_;
  const std::vector<Item*>& family_;
  Time time_;
  /// Portals have been reading one or other of the listed tags without a break since then.
  Time in_view_since_ = kNever;
  /// The portal was listening throughout, so a tag's absence says something.
  bool trusted_ = false;
  /// Seen, or vouched for by what is in them.
  std::set<const Item*> evident_;
  /// All that went through.
  std::set<const Item*> carriers_;
  std::map<PlaceId, Time> seen_last_in_;
};

}  // namespace

void LoadRepair::noteRead(const Read& read, PlaceId portal) {
  Item* item = contents_.find(read.epc);
  if (item == nullptr) return;
  if (read.time - item->portal_read > kPortalReadGap) {
    item->portal_since = read.time;
    item->portal_reads = 0;
  }
  item->portal_read = std::max(item->portal_read, read.time);
  if (item->portal_reads < kReadsToJudge) ++item->portal_reads;
  // A bench reads what is laid open before it, which says nothing of a closed case.
  item->was_read |= !context_.layout.portal(portal).close_after;
}

void LoadRepair::notePass(const Pass& pass) {
  Item* item = contents_.find(pass.epc);
  if (item == nullptr) return;
  item->crossing = {pass.portal, pass.direction, false, pass.end};
  item->in_open_load = true;
  Time& awaited = outermost(*item).awaits_load;
  awaited = std::min(awaited, pass.start);
}

LoadRepair::Result LoadRepair::complete(Load& load) {
  Result result;
  std::set<const Item*> done;
  for (const Epc& epc : load.epcs) {
    Item* seen = contents_.find(epc);
    if (seen == nullptr || !done.insert(&outermost(*seen)).second) continue;
    const std::vector<Item*> family = familyOf(outermost(*seen));
    FamilyCrossing(context_, load, family).infer(result.inferred);
    for (Item* item : family) {
      item->in_open_load = false;
      item->awaits_load = kNever;
      contents_.touch(*item);
      result.decided.push_back(item->epc);
    }
  }
  for (const Pass& pass : result.inferred) load.inferred_epcs.push_back(pass.epc);
  std::sort(load.inferred_epcs.begin(), load.inferred_epcs.end());
  return result;
}

Time LoadRepair::undecidedSince(const Item& item) const {
  if (item.in_open_load) return kNever;
  Time since = item.awaits_load;
  for (const Item* outer = item.parent; outer != nullptr; outer = outer->parent) {
    since = std::min({since, outer->awaits_load, context_.portals.undecidedSince(outer->epc)});
  }
  return since;
}

void LoadRepair::recall(const Pass& pass) {
  Item* item = contents_.find(pass.epc);
  if (item == nullptr || pass.load_id.empty() || item->crossing.time >= pass.end) return;
  item->crossing = {pass.portal, pass.direction, pass.inferred, pass.end,
                    pass.inferred && pass.uncertain};
  item->moved = std::max(item->moved, pass.end);
  if (!pass.inferred) {
    item->was_read |= !context_.layout.portal(pass.portal).close_after;
  } else if (!pass.uncertain) {
    ++item->portal_misses;
  }
}

void LoadRepair::recall(const Load& load) {
  for (const Epc& epc : load.epcs) {
    Item* item = contents_.find(epc);
    if (item == nullptr || item->parent == nullptr) continue;
    contents_.touch(*item);
    const Item::Crossing& parents = item->parent->crossing;
    if (parents.portal == load.portal && parents.time > load.start - kOneCrossing) {
      item->seenWithParent(item->crossing.time);
    } else if (!load.partial && !load.uncertain) {
      item->apart = true;
    }
  }
}

}  // namespace edge::cleaning
