#pragma once

#include <cstddef>

#include "core/catalog.h"
#include "core/problems.h"
#include "core/reader_names.h"
#include "edge-agent/config/site.h"
#include "edge-agent/exports/options.h"

namespace edge::exports {

/// What the exports of one replay are read against.
struct Context {
  const Options& options;
  const Site& site;
  const Catalog& catalog;
  ReaderNames& readers;
  /// The first so many of `readers` are the site's; files add the others.
  std::size_t site_readers = 0;
  /// Takes `file:line: cause` for each row that is skipped.
  ProblemSink on_bad_row;
  ProblemSink on_warning;
};

}  // namespace edge::exports
