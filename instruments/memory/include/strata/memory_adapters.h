// A memory resource and an allocator that report their blocks to a MemoryPool.
//
//   strata::MemoryPool pool("host");
//   strata::TrackedResource cache(pool, "kv cache");
//   std::pmr::vector<float> keys(4096, &cache);
//
// Threads:  as the resource or allocator underneath.
// Lifetime: the pool must outlive the adapter and its copies.
// Failure:  an allocation that throws is counted as failed, and the exception
//           passes on.

#ifndef STRATA_MEMORY_ADAPTERS_H_
#define STRATA_MEMORY_ADAPTERS_H_

#include <cstddef>
#include <memory>
#include <memory_resource>
#include <type_traits>
#include <utility>

#include "strata/memory.h"
#include "strata/strata.h"

namespace strata {
#ifdef STRATA_DISABLED
inline namespace disabled {
#endif

// What the adapters share: a pool and a tag. Empty blocks are left out, since
// they may share an address.
class BlockReporter {
 public:
  BlockReporter(const MemoryPool& pool, Name tag) noexcept
      : pool_(&pool), tag_(tag) {}

  // Reports and returns the block that `allocate` gives.
  template <typename Allocate>
  auto Take(std::size_t bytes, const Allocate& allocate) const {
    Attempt attempt{*this, bytes};
    const auto block = allocate();
    attempt.address = std::to_address(block);
    return block;
  }

  // Call it before the release, after which another thread may get the address.
  void Give(const volatile void* address, std::size_t bytes) const noexcept {
    if (bytes != 0) STRATA_FREE(*pool_, address);
  }

  bool SharesPool(const BlockReporter& other) const noexcept {
    return pool_ == other.pool_;
  }

 private:
  // Reports from its destructor, so that a throw is seen without a catch.
  struct Attempt {
    ~Attempt() {
      if (bytes != 0) STRATA_ALLOC(*by.pool_, address, bytes, by.tag_);
    }

    const BlockReporter& by;
    std::size_t bytes;
    const volatile void* address = nullptr;
  };

  const MemoryPool* pool_;
  Name tag_;
};

// Passes every request to `upstream`, which must outlive it. It is equal only
// to itself.
class TrackedResource : public std::pmr::memory_resource {
 public:
  TrackedResource(const MemoryPool& pool, Text tag,
                  std::pmr::memory_resource* upstream =
                      std::pmr::get_default_resource()) noexcept
      : reporter_(pool, Name(tag)), upstream_(upstream) {}
  TrackedResource(const TrackedResource&) = delete;
  TrackedResource& operator=(const TrackedResource&) = delete;

  std::pmr::memory_resource* upstream_resource() const noexcept {
    return upstream_;
  }

 private:
  void* do_allocate(std::size_t bytes, std::size_t alignment) override {
    return reporter_.Take(
        bytes, [&] { return upstream_->allocate(bytes, alignment); });
  }
  void do_deallocate(void* block, std::size_t bytes,
                     std::size_t alignment) override {
    reporter_.Give(block, bytes);
    upstream_->deallocate(block, bytes, alignment);
  }
  bool do_is_equal(const memory_resource& other) const noexcept override {
    return this == &other;
  }

  BlockReporter reporter_;
  std::pmr::memory_resource* upstream_;
};

// Passes every request to `Base`. Two are equal if they have the same pool and
// equal bases, whatever their tags. Constructing one looks the tag up; copying
// one does not.
template <typename T, typename Base = std::allocator<T>>
class TrackedAllocator {
  using Traits = std::allocator_traits<Base>;
  static_assert(std::is_same_v<T, typename Traits::value_type>,
                "The base allocator must have the same value type.");

 public:
  using value_type = T;
  using pointer = typename Traits::pointer;
  using const_pointer = typename Traits::const_pointer;
  using void_pointer = typename Traits::void_pointer;
  using const_void_pointer = typename Traits::const_void_pointer;
  using size_type = typename Traits::size_type;
  using difference_type = typename Traits::difference_type;

  // Where the base lets blocks move to another container, their pool follows.
  using propagate_on_container_copy_assignment =
      typename Traits::propagate_on_container_copy_assignment;
  using propagate_on_container_move_assignment = std::bool_constant<
      Traits::propagate_on_container_move_assignment::value ||
      Traits::is_always_equal::value>;
  using propagate_on_container_swap =
      std::bool_constant<Traits::propagate_on_container_swap::value ||
                         Traits::is_always_equal::value>;
  using is_always_equal = std::false_type;

  template <typename U>
  struct rebind {  // NOLINT(readability-identifier-naming)
    using other =
        TrackedAllocator<U, typename Traits::template rebind_alloc<U>>;
  };

  TrackedAllocator(const MemoryPool& pool, Text tag,
                   const Base& base = Base()) noexcept
      : TrackedAllocator(BlockReporter(pool, Name(tag)), base) {}
  template <typename U, typename OtherBase>
  // NOLINTNEXTLINE(google-explicit-constructor): containers convert it.
  TrackedAllocator(const TrackedAllocator<U, OtherBase>& other) noexcept
      : TrackedAllocator(other.reporter_, Base(other.base_)) {}

  // NOLINTBEGIN(readability-identifier-naming): the standard's names.
  [[nodiscard]] pointer allocate(size_type count) {
    return reporter_.Take(Bytes(count),
                          [&] { return Traits::allocate(base_, count); });
  }
  void deallocate(pointer block, size_type count) noexcept {
    reporter_.Give(std::to_address(block), Bytes(count));
    Traits::deallocate(base_, block, count);
  }

  template <typename U, typename... Arguments>
  void construct(U* place, Arguments&&... arguments) {
    Traits::construct(base_, place, std::forward<Arguments>(arguments)...);
  }
  template <typename U>
  void destroy(U* object) {
    Traits::destroy(base_, object);
  }

  size_type max_size() const noexcept { return Traits::max_size(base_); }
  TrackedAllocator select_on_container_copy_construction() const {
    return {reporter_, Traits::select_on_container_copy_construction(base_)};
  }
  // NOLINTEND(readability-identifier-naming)

  const Base& base() const noexcept { return base_; }

  template <typename U, typename OtherBase>
  bool operator==(const TrackedAllocator<U, OtherBase>& other) const noexcept {
    return reporter_.SharesPool(other.reporter_) && base_ == other.base_;
  }

 private:
  template <typename, typename>
  friend class TrackedAllocator;

  TrackedAllocator(const BlockReporter& reporter, const Base& base) noexcept
      : reporter_(reporter), base_(base) {}

  static std::size_t Bytes(size_type count) noexcept {
    return count * sizeof(T);  // NOLINT(bugprone-sizeof-expression)
  }

  BlockReporter reporter_;
  [[no_unique_address]] Base base_;
};

#ifdef STRATA_DISABLED
}  // namespace disabled
#endif
}  // namespace strata

#endif  // STRATA_MEMORY_ADAPTERS_H_
