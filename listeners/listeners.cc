// No lock here is held while writing to a stream, so a slow reader of a report
// never holds up the collector.

#include "strata/listeners.h"

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <ostream>
#include <span>
#include <string_view>

#include "listeners/analysis/event_sequence.h"
#include "listeners/analysis/memory_log.h"
#include "listeners/analysis/name_timings.h"
#include "listeners/report_tables.h"
#include "listeners/table.h"
#include "strata/event.h"
#include "strata/event_tree.h"
#include "strata/report.h"

namespace strata {

TreeListener::TreeListener(const ReportOptions& options) : options_(options) {}

TreeListener::TreeListener(std::ostream& out, const ReportOptions& options)
    : options_(options), out_(&out) {}

std::shared_ptr<const EventTree> TreeListener::tree() const {
  const std::scoped_lock lock(mutex_);
  return tree_;
}

void TreeListener::OnTree(const EventTree& tree) {
  std::shared_ptr<const EventTree> copy = std::make_shared<EventTree>(tree);
  {
    const std::scoped_lock lock(mutex_);
    tree_.swap(copy);
  }
  if (out_ == nullptr) return;
  PrintReport(*out_, tree, options_);
  out_->flush();
}

void TreeListener::Report(std::ostream& out) const {
  PrintReport(out, *tree(), options_);
}

TimingListener::TimingListener(const TimingOptions& options)
    : timings_(std::make_unique<reporting::NameTimings>(options)) {}

TimingListener::~TimingListener() = default;

Timing TimingListener::Get(std::string_view name) const {
  const std::scoped_lock lock(mutex_);
  return timings_->Get(name).steady;
}

Timing TimingListener::GetWarmup(std::string_view name) const {
  const std::scoped_lock lock(mutex_);
  return timings_->Get(name).warmup;
}

void TimingListener::OnEvents(std::span<const Event> events) {
  const std::scoped_lock lock(mutex_);
  for (const Event& event : events) timings_->Add(event);
}

std::optional<std::int64_t> TimingListener::Latest(
    std::string_view name) const {
  const std::scoped_lock lock(mutex_);
  return timings_->Get(name).latest_ns;
}

void TimingListener::Reset(std::string_view name) {
  const std::scoped_lock lock(mutex_);
  timings_->Forget(name);
}

void TimingListener::Report(std::ostream& out) const {
  std::unique_lock lock(mutex_);
  const reporting::Table table = timings_->ToTable();
  lock.unlock();
  reporting::PrintTables(out, {&table, 1}, {});
}

EventSequenceListener::EventSequenceListener(
    const EventSequenceOptions& options)
    : sequence_(std::make_unique<reporting::EventSequence>(options)) {}

EventSequenceListener::~EventSequenceListener() = default;

std::int64_t EventSequenceListener::left_out() const {
  const std::scoped_lock lock(mutex_);
  return sequence_->left_out();
}

void EventSequenceListener::Clear() {
  const std::scoped_lock lock(mutex_);
  sequence_->Clear();
}

void EventSequenceListener::Print(std::ostream& out,
                                  const ReportOptions& options) const {
  std::unique_lock lock(mutex_);
  const reporting::Table table = sequence_->ToTable(options.detailed);
  lock.unlock();
  reporting::PrintTables(out, {&table, 1}, options);
}

void EventSequenceListener::OnEvents(std::span<const Event> events) {
  const std::scoped_lock lock(mutex_);
  for (const Event& event : events) sequence_->Add(event);
}

void EventSequenceListener::Report(std::ostream& out) const { Print(out, {}); }

MemoryLogListener::MemoryLogListener(const MemoryLogOptions& options)
    : log_(std::make_unique<reporting::MemoryLog>(options.max_events)) {}

MemoryLogListener::~MemoryLogListener() = default;

std::int64_t MemoryLogListener::left_out() const {
  const std::scoped_lock lock(mutex_);
  return log_->left_out();
}

void MemoryLogListener::Clear() {
  const std::scoped_lock lock(mutex_);
  log_->Clear();
}

void MemoryLogListener::Print(std::ostream& out,
                              const ReportOptions& options) const {
  std::unique_lock lock(mutex_);
  const reporting::Table table = log_->ToTable();
  lock.unlock();
  reporting::PrintTables(out, {&table, 1}, options);
}

void MemoryLogListener::OnEvents(std::span<const Event> events) {
  const std::scoped_lock lock(mutex_);
  for (const Event& event : events) log_->Add(event);
}

void MemoryLogListener::Report(std::ostream& out) const { Print(out, {}); }

}  // namespace strata
