#pragma once

#include "core/error.h"

namespace edge::csv {

/// A fault of the whole file that shows in one row: a value that could mean two things, or of which
/// a spreadsheet has lost a part, or a limit. Skipping the row would only hide the loss.
class Ambiguity : public Error {
 public:
  using Error::Error;
};

}  // namespace edge::csv
