#ifndef STRATA_BENCH_WORKLOADS_IDX_FILE_H_
#define STRATA_BENCH_WORKLOADS_IDX_FILE_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "bench/workloads/tensor.h"

namespace demo {

// Returns the bytes of the one or more items in a gzipped IDX file, each of
// `item_shape`. Fails with NotFound if the file cannot be opened, and with
// DataLoss if it is damaged or holds something else.
absl::StatusOr<std::vector<std::uint8_t>> ReadIdxFile(const std::string& path,
                                                      const Shape& item_shape);

}  // namespace demo

#endif  // STRATA_BENCH_WORKLOADS_IDX_FILE_H_
