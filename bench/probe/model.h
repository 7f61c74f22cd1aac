// What the measured code works on. It is the same for every profiler.

#ifndef STRATA_BENCH_PROBE_MODEL_H_
#define STRATA_BENCH_PROBE_MODEL_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "strata/name.h"

// Keeps a function a real call that its caller knows nothing about, so that an
// empty one is a fair baseline.
#if __has_attribute(noipa)
#define BENCH_OPAQUE __attribute__((noipa))
#else
#define BENCH_OPAQUE __attribute__((noinline))
#endif

namespace strata::bench {

struct Layer {
  std::string short_name;  // 5 to 7 bytes.
  std::string long_name;   // 30 to 40 bytes, with a common prefix.
  Name name;
  std::string type;
  std::int64_t width = 0;
};

struct Model {
  static constexpr std::size_t kLayers = 128;

  Model();

  // One round of xorshift, from the same seed in every run.
  std::uint64_t NextRandom() {
    random ^= random << 13;
    random ^= random >> 7;
    random ^= random << 17;
    return random;
  }

  // Runs 16 to 271 rounds, the number drawn at random.
  void Work();

  std::vector<Layer> layers;
  std::uint64_t random = 0x9e3779b97f4a7c15;
};

// Makes at least `calls` measured calls, and returns how many it made.
using ShapeFunction = std::int64_t (*)(Model& model, std::int64_t calls);

// Stands for a scope's body: no instruction, but it may change any memory.
inline void EmptyBody() { __asm__ volatile("" ::: "memory"); }

// The leaf shape: one site, called for each layer in turn.
template <void (*kLeaf)(const Layer&)>
std::int64_t RunLeaves(Model& model, std::int64_t calls) {
  const Layer* const layers = model.layers.data();
  for (std::int64_t call = 0; call < calls; ++call) {
    const Layer* const layer =
        &layers[static_cast<std::size_t>(call) % Model::kLayers];
    // Clang would not work the address out for a leaf that ignores it.
    __asm__ volatile("" : : "r"(layer));
    kLeaf(*layer);
  }
  return calls;
}

}  // namespace strata::bench

#endif  // STRATA_BENCH_PROBE_MODEL_H_
