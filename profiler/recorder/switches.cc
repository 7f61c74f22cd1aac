// The functions of strata.h that act on the calling thread's profiler.

#include <algorithm>

#include "profiler/recorder/stream.h"
#include "profiler/recorder/this_thread.h"
#include "profiler/symbols/text_hash.h"
#include "strata/base.h"
#include "strata/strata.h"

namespace strata {

void SetEnabled(bool enabled) noexcept {
  if (auto* stream = internal::CurrentStream()) {
    stream->channel().SetEnabled(enabled);
  }
}

void SetDetail(Detail detail) noexcept {
  if (auto* stream = internal::CurrentStream()) {
    stream->channel().SetDetail(detail);
  }
}

bool IsChosen(Text name) noexcept {
  if (!internal::AnyoneRecords(Detail::kSteps)) return false;
  const auto* stream = internal::AttachedStream();
  return stream != nullptr &&
         std::ranges::count(stream->recording()->options.instruments,
                            internal::View(name)) > 0;
}

}  // namespace strata
