#include "cleaning/repair/contents.h"

#include <algorithm>

namespace edge::cleaning {
namespace {

int levelsAbove(const Item& item) {
  int levels = 0;
  for (const Item* above = item.parent; above != nullptr; above = above->parent) ++levels;
  return levels;
}

}  // namespace

Contents::Contents(std::size_t most_packed, Counters& counters, Made made, Unpacking unpacking)
    : most_packed_(most_packed),
      made_(std::move(made)),
      unpacking_(std::move(unpacking)),
      forgotten_(counters["repair.dropped.too_many_contents"]),
      refused_(counters["repair.dropped.impossible_nesting"]) {}

Item* Contents::find(const Epc& epc) {
  if (items_.empty()) return nullptr;
  const auto found = items_.find(epc);
  return found == items_.end() ? nullptr : &found->second;
}

Item* Contents::setParent(const Epc& child, const Epc& parent) {
  Item* known = find(child);
  if (known != nullptr && known->parent != nullptr) {
    if (known->parent->epc == parent) {
      touch(*known);
      return nullptr;
    }
    unpack(*known);
  }
  if (child.empty() || parent.empty()) return nullptr;
  if (!fits(child, parent)) {
    refused_.add();
    return nullptr;
  }
  if (packed_.size() == most_packed_) {
    unpack(*packed_.front());
    forgotten_.add();
  }

  Item& item = itemFor(child);
  item.parent = &itemFor(parent);
  item.position = item.parent->children.size();
  item.parent->children.push_back(&item);
  item.age = packed_.insert(packed_.end(), &item);
  return &item;
}

void Contents::touch(Item& item) {
  if (item.parent != nullptr) packed_.splice(packed_.end(), packed_, item.age);
}

Item& Contents::itemFor(const Epc& epc) {
  const auto [entry, is_new] = items_.try_emplace(epc);
  if (is_new) {
    entry->second.epc = epc;
    made_(entry->second);
  }
  return entry->second;
}

void Contents::unpack(Item& child) {
  unpacking_(child);
  Item& parent = *std::exchange(child.parent, nullptr);
  parent.children[child.position] = parent.children.back();
  parent.children[child.position]->position = child.position;
  parent.children.pop_back();
  packed_.erase(child.age);
  eraseIfAlone(parent);
  eraseIfAlone(child);
}

void Contents::eraseIfAlone(Item& item) {
  if (item.parent == nullptr && item.children.empty()) items_.erase(Epc(item.epc));
}

bool Contents::fits(const Epc& child, const Epc& parent) {
  if (child == parent) return false;
  Item* inner = find(child);
  Item* outer = find(parent);
  if (inner != nullptr && outer != nullptr && &outermost(*outer) == inner) return false;
  const int down_to_parent = outer == nullptr ? 1 : 1 + levelsAbove(*outer);
  const int from_child = inner == nullptr ? 1 : 1 + levelsAbove(*familyOf(*inner).back());
  return down_to_parent + from_child <= kMostLevels;
}

Item& outermost(Item& item) {
  Item* outer = &item;
  while (outer->parent != nullptr) outer = outer->parent;
  return *outer;
}

std::vector<Item*> familyOf(Item& item) {
  std::vector<Item*> family{&item};
  for (std::size_t at = 0; at < family.size(); ++at) {
    const std::vector<Item*>& children = family[at]->children;
    family.insert(family.end(), children.begin(), children.end());
  }
  return family;
}

}  // namespace edge::cleaning
