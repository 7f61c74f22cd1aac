#ifndef STRATA_PROFILER_TRACE_BLOCK_PIPELINE_H_
#define STRATA_PROFILER_TRACE_BLOCK_PIPELINE_H_

#include "absl/functional/function_ref.h"
#include "profiler/trace/replay.h"

namespace strata::internal {

// Calls `produce` on a thread of its own and `consume` on this one, with the
// same blocks in the same order, until either returns false. Decoding takes as
// long as folding, so this halves a replay. An exception from either is
// rethrown here, and so is a failure to start the thread.
void RunPipeline(absl::FunctionRef<bool(DecodedBlock&)> produce,
                 absl::FunctionRef<bool(const DecodedBlock&)> consume);

}  // namespace strata::internal

#endif  // STRATA_PROFILER_TRACE_BLOCK_PIPELINE_H_
