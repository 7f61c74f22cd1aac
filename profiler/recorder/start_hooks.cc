#include "profiler/recorder/start_hooks.h"

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "profiler/base/library_lock.h"
#include "profiler/recorder/channel.h"
#include "profiler/recorder/this_thread.h"
#include "strata/internal/entry_points.h"

namespace strata::internal {
namespace {

struct Hook {
  uint32_t channel;
  std::function<void()> call;
};

// Guarded by LibraryLock, under which no hook is called or destroyed.
constinit std::map<const void*, std::shared_ptr<Hook>>* hooks = nullptr;

}  // namespace

void SetStartHook(const void* owner, std::function<void()> hook) {
  const uint32_t bound = BoundChannel();
  auto entry = std::make_shared<Hook>(
      Hook{bound == kUnbound ? Channel::kGlobalId : bound, std::move(hook)});
  const LibraryLock lock;
  if (hooks == nullptr)
    hooks = new std::map<const void*, std::shared_ptr<Hook>>;
  (*hooks)[owner].swap(entry);
}

void RemoveStartHook(const void* owner) noexcept {
  std::shared_ptr<Hook> removed;
  const LibraryLock lock;
  if (hooks == nullptr) return;
  if (auto entry = hooks->extract(owner)) removed = std::move(entry.mapped());
}

void RunStartHooks(uint32_t channel) {
  std::vector<std::shared_ptr<Hook>> chosen;
  {
    const LibraryLock lock;
    if (hooks == nullptr) return;
    for (const auto& [owner, hook] : *hooks) {
      if (hook->channel == channel) chosen.push_back(hook);
    }
  }
  const uint32_t previous = BindThisThread(channel);
  for (const auto& hook : chosen) {
    try {
      hook->call();
    } catch (...) {
      CountInstrumentFailure();
    }
  }
  BindThisThread(previous);
}

}  // namespace strata::internal
