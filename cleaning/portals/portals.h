#pragma once

#include <memory>
#include <vector>

#include "cleaning/portals/portal.h"

namespace edge::cleaning {

class Arrears;
class Passage;
class SavedSite;

/// Every portal of a site.
class Portals {
 public:
  Portals(const Layout& layout, const Portal::Context& context);

  Portal& operator[](PlaceId portal) { return *portals_[layout_.portalIndex(portal)]; }

  void onInput(const Input& input);
  void flush();
  /// The earliest crossing that any portal may still report for the tag, or kNever.
  Time undecidedSince(const Epc& epc) const;

  void save(ArchiveWriter& archive) const;
  /// The loads that were open go to `arrears`.
  void restore(ArchiveReader& archive, const SavedSite& site, Arrears& arrears);
  void resume();

 private:
  const Layout& layout_;
  std::vector<std::unique_ptr<Portal>> portals_;
  std::vector<Passage*> passages_;
};

}  // namespace edge::cleaning
