#include "bench/probe/model.h"

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <string>

#include "strata/name.h"

namespace strata::bench {

Model::Model() {
  struct Part {
    const char* path;
    const char* type;
  };
  static constexpr Part kParts[] = {{"self_attention.q_proj", "MatMul"},
                                    {"self_attention.softmax", "Softmax"},
                                    {"post_attention_layernorm", "LayerNorm"},
                                    {"mlp.activation_fn", "Gelu"}};
  for (std::size_t i = 0; i < kLayers; ++i) {
    const Part& part = kParts[i % std::size(kParts)];
    const std::string long_name = "model.layers." +
                                  std::to_string(i / std::size(kParts)) + "." +
                                  part.path;
    layers.push_back({.short_name = "conv" + std::to_string(i),
                      .long_name = long_name,
                      .name = Name(long_name),
                      .type = part.type,
                      .width = std::int64_t{64} << (i % 5)});
  }
}

BENCH_OPAQUE void Model::Work() {
  for (std::uint64_t rounds = 16 + random % 256; rounds > 0; --rounds) {
    NextRandom();
  }
}

}  // namespace strata::bench
