#include "strata/memory_adapters.h"

#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <list>
#include <memory>
#include <memory_resource>
#include <new>
#include <random>
#include <utility>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "strata/memory.h"
#include "strata/resident_memory.h"
#include "strata/strata.h"
#include "test/support/test_recording.h"

namespace strata::test {
namespace {

using ::testing::IsEmpty;

template <typename T>
using Vector = std::vector<T, TrackedAllocator<T>>;
template <typename T>
using OverResource = TrackedAllocator<T, std::pmr::polymorphic_allocator<T>>;

// Counts without the profiler.
class CountingResource : public std::pmr::memory_resource {
 public:
  int64_t live = 0;
  int64_t peak = 0;
  std::function<void()> on_release = [] {};

 private:
  void* do_allocate(size_t bytes, size_t alignment) override {
    live += static_cast<int64_t>(bytes);
    peak = std::max(peak, live);
    return std::pmr::new_delete_resource()->allocate(bytes, alignment);
  }
  void do_deallocate(void* block, size_t bytes, size_t alignment) override {
    on_release();
    live -= static_cast<int64_t>(bytes);
    std::pmr::new_delete_resource()->deallocate(block, bytes, alignment);
  }
  bool do_is_equal(const memory_resource& other) const noexcept override {
    return this == &other;
  }
};

class MemoryAdaptersTest : public testing::Test {
 protected:
  PoolProfile Pool() { return recording_.Snapshot().memory.pools.at(0); }

  // Grows and shrinks a vector and a list, which rebinds its allocator.
  template <typename Allocator>
  void ExpectTheCountedPeak(const Allocator& allocator) {
    std::vector<int, Allocator> vector(allocator);
    std::list<int, Allocator> list(allocator);
    std::mt19937 random(1);
    for (int round = 0; round < 200; ++round) {
      vector.resize(random() % 5000);
      vector.shrink_to_fit();
      list.resize(random() % 50);
    }

    EXPECT_GT(counter_.peak, counter_.live);
    EXPECT_EQ(Pool().peak_bytes, counter_.peak);
    EXPECT_EQ(Pool().live_bytes, counter_.live);
    EXPECT_THAT(Messages(recording_.Snapshot()), IsEmpty());
  }

  TestRecording recording_;
  MemoryPool pool_{"host"};
  CountingResource counter_;
};

TEST_F(MemoryAdaptersTest, TheResourcesPeakIsThatOfACountingAllocator) {
  TrackedResource resource(pool_, "tag", &counter_);
  ExpectTheCountedPeak(std::pmr::polymorphic_allocator<int>(&resource));
}

TEST_F(MemoryAdaptersTest, TheAllocatorsPeakIsThatOfACountingAllocator) {
  ExpectTheCountedPeak(OverResource<int>(pool_, "tag", &counter_));
}

TEST_F(MemoryAdaptersTest, ABlockHasItsTagAndScope) {
  {
    STRATA_SCOPE("decode");
    const Vector<float> keys(100, {pool_, "kv cache"});
  }

  const EventTree tree = recording_.Snapshot();
  const MemoryOwner owner = tree.memory.pools.at(0).owners.at(0);
  EXPECT_EQ(owner.tag, "kv cache");
  EXPECT_EQ(tree.nodes[owner.node].label.name, "decode");
  EXPECT_EQ(owner.at_peak, (BlockTotal{1, 400}));
}

TEST_F(MemoryAdaptersTest, AFreeIsReportedBeforeTheRelease) {
  std::vector<int64_t> live_at_release;
  counter_.on_release = [&] { live_at_release.push_back(Pool().live_bytes); };
  TrackedResource resource(pool_, "tag", &counter_);
  OverResource<int> allocator(pool_, "tag", &counter_);

  resource.deallocate(resource.allocate(64), 64);
  allocator.deallocate(allocator.allocate(4), 4);

  EXPECT_THAT(live_at_release, testing::ElementsAre(0, 0));
}

TEST_F(MemoryAdaptersTest, AThrowIsAFailedAllocation) {
  TrackedResource resource(pool_, "tag", std::pmr::null_memory_resource());

  EXPECT_THROW(static_cast<void>(resource.allocate(64)), std::bad_alloc);

  EXPECT_EQ(Pool().failed_allocations, 1);
  EXPECT_EQ(Pool().peak_bytes, 0);
}

TEST_F(MemoryAdaptersTest, AnEmptyBlockIsLeftOut) {
  TrackedResource resource(pool_, "tag");

  resource.deallocate(resource.allocate(0), 0);

  EXPECT_THAT(recording_.Snapshot().memory.pools, IsEmpty());
}

TEST_F(MemoryAdaptersTest, OverAlignedTypesKeepTheirAlignment) {
  struct alignas(4096) Page {
    char bytes[4096];
  };
  TrackedResource resource(pool_, "tag");
  const Vector<Page> first(1, {pool_, "tag"});
  const std::pmr::vector<Page> second(1, &resource);

  EXPECT_EQ(reinterpret_cast<uintptr_t>(first.data()) % 4096, 0U);
  EXPECT_EQ(reinterpret_cast<uintptr_t>(second.data()) % 4096, 0U);
  EXPECT_EQ(Pool().live_bytes, 2 * 4096);
}

TEST_F(MemoryAdaptersTest, AllocatorsAreEqualWithOnePoolAndEqualBases) {
  const MemoryPool other("host");
  const TrackedAllocator<int> allocator(pool_, "a");

  EXPECT_TRUE(allocator == TrackedAllocator<char>(allocator));
  EXPECT_TRUE(allocator == TrackedAllocator<int>(pool_, "b"));
  EXPECT_TRUE(allocator != TrackedAllocator<int>(other, "a"));
  EXPECT_TRUE(OverResource<int>(pool_, "a", &counter_) !=
              OverResource<int>(pool_, "a"));
}

TEST_F(MemoryAdaptersTest, ABlockReturnsToItsPoolAfterASwapOrAMove) {
  const MemoryPool other("other");
  {
    Vector<int> first(10, {pool_, "tag"});
    Vector<int> second(20, {other, "tag"});
    Vector<int> third(30, {pool_, "tag"});
    first.swap(second);
    third = std::move(first);
    second = third;
    EXPECT_TRUE(second.get_allocator() != third.get_allocator());
  }

  const EventTree tree = recording_.Snapshot();
  EXPECT_EQ(tree.memory.overall.live_bytes, 0);
  EXPECT_THAT(Messages(tree), IsEmpty());
}

TEST(ResidentMemoryTest, SeesTouchedPagesAndNotUntouchedOnes) {
  constexpr size_t kTouched = size_t{32} << 20;
  TestRecording recording;
  void* pages = nullptr;
  {
    STRATA_SCOPE("scope", ResidentMemory{});
    pages = mmap(nullptr, 8 * kTouched, PROT_READ | PROT_WRITE,
                 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ASSERT_NE(pages, MAP_FAILED);
    std::memset(pages, 1, kTouched);
  }
  munmap(pages, 8 * kTouched);

  const auto metrics = At(recording.Snapshot(), {"scope"}).metrics;
  ASSERT_EQ(metrics.size(), 2U);
  EXPECT_EQ(metrics[0].name, "resident");
  EXPECT_EQ(metrics[1].name, "resident change");
  EXPECT_EQ(metrics[1].unit, "B");
  EXPECT_GT(metrics[0].sum, metrics[1].sum);
  // The kernel's count lags, and a sanitizer adds its shadow.
  EXPECT_GT(metrics[1].sum, kTouched / 2);
  EXPECT_LT(metrics[1].sum, 7 * kTouched);
}

TEST(ResidentMemoryTest, ReportsNothingAndKeepsErrnoIfItCannotRead) {
  TestRecording recording;
  rlimit files = {};
  ASSERT_EQ(getrlimit(RLIMIT_NOFILE, &files), 0);
  const rlimit no_files = {0, files.rlim_max};
  recording.Run("scope", 1);

  ASSERT_EQ(setrlimit(RLIMIT_NOFILE, &no_files), 0);
  errno = EDOM;
  {
    STRATA_SCOPE("scope", ResidentMemory{});
  }
  const int after = errno;
  ASSERT_EQ(setrlimit(RLIMIT_NOFILE, &files), 0);

  EXPECT_EQ(after, EDOM);
  EXPECT_THAT(At(recording.Snapshot(), {"scope"}).metrics, IsEmpty());
}

}  // namespace
}  // namespace strata::test
