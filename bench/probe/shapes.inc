// The shapes that every subject runs, written once. A scope's literal name has
// to reach its macro as text, so this is a file to include and not a template.
//
// Include it in a namespace of its own, after model.h, with BENCH_STEP(name)
// and BENCH_SCOPE(name) defined. It undefines both, and defines the shapes
// kLeaf, kNested, kWork and kRandom.

BENCH_OPAQUE void Leaf(const Layer& /*layer*/) {
  BENCH_SCOPE("leaf");
  EmptyBody();
}

// A step of 10 layers with 2 leaves each. With `kWorks` each leaf computes.
// With `kShuffles` each layer and each leaf is drawn at random.
template <bool kWorks, bool kShuffles>
class Network {
 public:
  static std::int64_t Run(Model& model, std::int64_t calls) {
    constexpr std::int64_t kScopesPerStep = 31;
    std::int64_t made = 0;
    for (; made < calls; made += kScopesPerStep) Step(model);
    return made;
  }

 private:
  template <auto... kCallees>
  STRATA_INLINE static void CallEach(Model& model) {
    if constexpr (kShuffles) {
      static constexpr void (*kTable[])(Model&) = {kCallees...};
      for (std::size_t i = 0; i < sizeof...(kCallees); ++i) {
        kTable[(model.NextRandom() >> 32) % sizeof...(kCallees)](model);
      }
    } else {
      (kCallees(model), ...);
    }
  }

  STRATA_INLINE static void LeafBody([[maybe_unused]] Model& model) {
    if constexpr (kWorks) model.Work();
  }
  STRATA_INLINE static void LayerBody(Model& model) {
    CallEach<Gemm, Activation>(model);
  }

  // The last statement keeps the baseline from ending in a tail call.
#define BENCH_FUNCTION(function, body)              \
  BENCH_OPAQUE static void function(Model& model) { \
    BENCH_SCOPE(#function);                         \
    body(model);                                    \
    EmptyBody();                                    \
  }
  BENCH_FUNCTION(Gemm, LeafBody)
  BENCH_FUNCTION(Activation, LeafBody)
  BENCH_FUNCTION(Layer0, LayerBody)
  BENCH_FUNCTION(Layer1, LayerBody)
  BENCH_FUNCTION(Layer2, LayerBody)
  BENCH_FUNCTION(Layer3, LayerBody)
  BENCH_FUNCTION(Layer4, LayerBody)
  BENCH_FUNCTION(Layer5, LayerBody)
  BENCH_FUNCTION(Layer6, LayerBody)
  BENCH_FUNCTION(Layer7, LayerBody)
  BENCH_FUNCTION(Layer8, LayerBody)
  BENCH_FUNCTION(Layer9, LayerBody)
#undef BENCH_FUNCTION

  BENCH_OPAQUE static void Step(Model& model) {
    BENCH_STEP("Step");
    CallEach<Layer0, Layer1, Layer2, Layer3, Layer4, Layer5, Layer6, Layer7,
             Layer8, Layer9>(model);
    EmptyBody();
  }
};

[[maybe_unused]] constexpr ShapeFunction kLeaf = RunLeaves<Leaf>;
[[maybe_unused]] constexpr ShapeFunction kNested = Network<false, false>::Run;
[[maybe_unused]] constexpr ShapeFunction kWork = Network<true, false>::Run;
[[maybe_unused]] constexpr ShapeFunction kRandom = Network<false, true>::Run;

#undef BENCH_STEP
#undef BENCH_SCOPE
