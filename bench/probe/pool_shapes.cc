#include "bench/probe/pool_shapes.h"

#include <cstdint>
#include <mutex>

#include "bench/probe/model.h"
#include "strata/memory.h"

namespace strata::bench {
namespace {

// Made on demand, so that it does not warm the library for other measurements.
const MemoryPool* pool = nullptr;

void MakePool() {
  static std::once_flag once;
  std::call_once(once, [] { pool = new MemoryPool("tensors"); });
}

BENCH_OPAQUE void WithBlock(const Layer& layer) {
  STRATA_ALLOC(*pool, &layer, layer.width, "tensor");
  EmptyBody();
  STRATA_FREE(*pool, &layer);
}

// Gives each of 2^32 blocks a cache line of its own. A constant stride would
// flatter the trace's compression and the ledger's table.
std::uint64_t AddressOf(std::int64_t block) {
  std::uint32_t line = static_cast<std::uint32_t>(block) * 0x9e3779b1U;
  line = (line ^ (line >> 16)) * 0x85ebca6bU;
  return std::uint64_t{line} * 64;
}

}  // namespace

std::int64_t RunAllocations(Model& model, std::int64_t calls) {
  MakePool();
  return RunLeaves<WithBlock>(model, calls);
}

std::int64_t RunRisingPeak(Model& model, std::int64_t calls) {
  MakePool();
  for (std::int64_t block = 0; block < calls + kLiveBlocks; ++block) {
    if (block >= kLiveBlocks) {
      STRATA_FREE(*pool, AddressOf(block - kLiveBlocks));
    }
    if (block < calls) {
      STRATA_ALLOC(*pool, AddressOf(block),
                   kFirstBlockBytes + block / kLiveBlocks,
                   model.layers[block % Model::kLayers].name);
    }
  }
  return calls;
}

}  // namespace strata::bench
