// The part of Repair that carries it over a restart.

#include "cleaning/repair/repair.h"
#include "cleaning/state/arrears.h"

namespace edge::cleaning {
namespace {

/// Gives the end of an inferred stay that the item cannot keep.
std::optional<Departure> translateItem(Item& item, const SavedSite& site) {
  std::optional<Departure> ending;
  const Stay& inferred = item.inferred;
  if (inferred.isOpen() &&
      (item.parent == nullptr || site.surviving(inferred.zone) == PlaceId::kNowhere)) {
    ending = Departure{item.epc,
                       site.translate(inferred.zone),
                       PlaceId::kNowhere,
                       inferred.arrived,
                       item.moved,
                       true,
                       true};
    item.inferred = {};
  }
  for (Stay* stay : {&item.stay, &item.earlier, &item.implied, &item.inferred}) {
    stay->zone = site.surviving(stay->zone);
    if (stay->zone == PlaceId::kNowhere) *stay = {};
  }
  item.crossing.portal = site.surviving(item.crossing.portal);
  return ending;
}

}  // namespace

void Repair::save(ArchiveWriter& archive) const {
  trails_.save(archive);
  archive(contents_.packed().size());
  for (const Item* child : contents_.packed()) archive(child->epc, child->parent->epc);
  archive(contents_.size());
  for (const Item* child : contents_.packed()) {
    archive(child->epc, *child);
    const Item& parent = *child->parent;
    if (parent.parent == nullptr && child->position == 0) archive(parent.epc, parent);
  }
  archive(changes_);
}

void Repair::restore(ArchiveReader& archive, const SavedSite& site, Arrears& arrears) {
  trails_.restore(archive, site, arrears);
  for (std::size_t left = archive.count(); left > 0; --left) {
    const auto change = archive.next<Change>();
    if (isOn()) contents_.setParent(change.child, change.parent);
  }
  for (std::size_t left = archive.count(); left > 0; --left) {
    // The site may now allow fewer of them.
    Item forgotten{archive.next<Epc>()};
    Item* found = contents_.find(forgotten.epc);
    Item& item = found == nullptr ? forgotten : *found;
    archive(item);
    if (const auto ending = translateItem(item, site)) arrears.owe(*ending);
    if (std::exchange(item.review_due, false) && found != nullptr) zones_.onPacked(item);
  }
  for (const Change& change : archive.next<std::vector<Change>>()) {
    setParent(change.child, change.parent);
  }
}

void Repair::catchUp() {
  if (changes_due_ <= context_.clock.now()) applyChanges();
  zones_.skipReviewsBefore(context_.clock.now());
}

bool Repair::recall(const Arrival& arrival, bool by_portal) {
  trails_.recall(arrival);
  return zones_.recall(arrival, by_portal);
}

bool Repair::recall(const Departure& departure) {
  trails_.recall(departure);
  return zones_.recall(departure);
}

void Repair::recall(const Pass& pass) {
  trails_.recall(pass);
  loads_.recall(pass);
}

PlaceId Repair::inferredZoneOf(const Epc& epc) {
  const Item* item = contents_.find(epc);
  return item != nullptr && item->inferred.isOpen() ? item->inferred.zone : PlaceId::kNowhere;
}

}  // namespace edge::cleaning
