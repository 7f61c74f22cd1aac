// Seeded random programs on several threads, against a plain model that keeps
// every duration.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <numeric>
#include <random>
#include <string>
#include <thread>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "strata/profiler.h"
#include "strata/strata.h"
#include "test/support/test_recording.h"

namespace strata::test {
namespace {

struct Calls {
  std::vector<int64_t> durations;
  int64_t self_ns = 0;
  double flops = 0;
  double ones = 0;
};
using Model = std::map<std::string, Calls>;

thread_local int64_t now_ns = 0;

struct One {
  void Start() {}
  void Stop() {}
  void Report(Measurements& out) { out.Add("ones", 1); }
};

class Program {
 public:
  Program(uint64_t seed, Model& model) : random_(seed), model_(model) {}

  // Returns the duration of one call of a random name, made in a random way.
  int64_t Call(const std::string& parent, int depth) {
    const std::string name(1, static_cast<char>('a' + random_() % 4));
    const std::string path = parent.empty() ? name : parent + "/" + name;
    switch (random_() % 8) {
      case 0: {
        STRATA_SCOPE(name, Op{.flops = 3});
        model_[path].flops += 3;
        return Body(path, depth);
      }
      case 1: {
        STRATA_OP_SCOPE(name, One{});
        ++model_[path].ones;
        return Body(path, depth);
      }
      default: {
        STRATA_SCOPE(name);
        return Body(path, depth);
      }
    }
  }

 private:
  int64_t Body(const std::string& path, int depth) {
    const int64_t start_ns = now_ns;
    int64_t children_ns = 0;
    for (uint64_t left = depth < 4 ? random_() % 4 : 0; left > 0; --left) {
      Work();
      children_ns += Call(path, depth + 1);
    }
    Work();
    model_[path].durations.push_back(now_ns - start_ns);
    model_[path].self_ns += now_ns - start_ns - children_ns;
    return now_ns - start_ns;
  }

  // Up to 17 s, so that the words' ticks wrap.
  void Work() {
    const uint64_t bits = random_() % 16 == 0 ? random_() % 35 : 10;
    now_ns += static_cast<int64_t>(random_() % (uint64_t{1} << bits));
  }

  std::mt19937_64 random_;
  Model& model_;
};

void ExpectMatch(const Figures& figures, Calls calls) {
  std::vector<int64_t>& durations = calls.durations;
  std::ranges::sort(durations);
  const auto count = static_cast<int64_t>(durations.size());
  const int64_t total = std::reduce(durations.begin(), durations.end());
  EXPECT_EQ(figures.count, count);
  EXPECT_EQ(figures.total_ns, total);
  EXPECT_EQ(figures.self_ns, calls.self_ns);
  EXPECT_EQ(figures.min_ns, durations.front());
  EXPECT_EQ(figures.max_ns, durations.back());
  EXPECT_EQ(figures.flops.value_or(0), calls.flops);
  EXPECT_EQ(figures.metrics.empty() ? 0 : figures.metrics[0].sum, calls.ones);

  const double mean = static_cast<double>(total) / count;
  double squares = 0;
  for (const int64_t ns : durations) squares += (ns - mean) * (ns - mean);
  EXPECT_NEAR(*figures.deviation_ns, std::sqrt(squares / count), mean * 1e-9);
  for (const auto& [percent, value] :
       {std::pair(50, figures.p50_ns), std::pair(90, figures.p90_ns),
        std::pair(99, figures.p99_ns)}) {
    const int64_t exact = durations[(count * percent + 99) / 100 - 1];
    EXPECT_NEAR(*value, exact, exact * 0.01) << percent;
  }
}

void ExpectMatch(const Tree& tree, const Model& model) {
  const std::vector<std::string> paths = Paths(tree);
  ASSERT_EQ(paths.size(), model.size());
  for (size_t i = 0; i < paths.size(); ++i) {
    SCOPED_TRACE(paths[i]);
    ExpectMatch(tree.nodes[i + 1].figures, model.at(paths[i]));
  }
}

Model Merged(const std::vector<Model>& models) {
  Model merged;
  for (const Model& model : models) {
    for (const auto& [path, calls] : model) {
      Calls& sum = merged[path];
      sum.durations.insert(sum.durations.end(), calls.durations.begin(),
                           calls.durations.end());
      sum.self_ns += calls.self_ns;
      sum.flops += calls.flops;
      sum.ones += calls.ones;
    }
  }
  return merged;
}

class ReferenceModelTest : public testing::TestWithParam<uint64_t> {};

TEST_P(ReferenceModelTest, EveryFigureMatchesPerThreadAndMerged) {
  const uint64_t seed = GetParam();
  TestRecording recording(
      {.custom_clock = [] { return now_ns; }, .ring_bytes = 64 << 10});
  // A listener to events takes the fold off its quick loop.
  if (seed % 2 == 1) Subscribe<CallingListener>(recording.profiler(), [] {});

  std::vector<Model> models(4);
  std::vector<std::jthread> threads;
  threads.reserve(models.size());
  for (size_t i = 0; i < models.size(); ++i) {
    threads.push_back(recording.Spawn([&, i] {
      SetThreadName(std::to_string(i));
      Program program(seed * 100 + i, models[i]);
      for (int call = 0; call < 2000; ++call) {
        program.Call("", 1);
        if (call % 500 == 0) recording.Snapshot();
      }
    }));
  }
  threads.clear();

  const EventTree tree = recording.Snapshot();
  EXPECT_THAT(Messages(tree), testing::IsEmpty());
  ExpectMatch(tree, Merged(models));
  ASSERT_EQ(tree.threads.size(), models.size());
  for (const ThreadTree& thread : tree.threads) {
    ExpectMatch(thread, models.at(thread.name[0] - '0'));
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, ReferenceModelTest,
                         testing::Range<uint64_t>(0, 6));

}  // namespace
}  // namespace strata::test
