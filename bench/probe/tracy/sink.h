#ifndef STRATA_BENCH_PROBE_TRACY_SINK_H_
#define STRATA_BENCH_PROBE_TRACY_SINK_H_

#include <atomic>
#include <cstdint>
#include <thread>

namespace strata::bench {

// Connects to this process's Tracy client and discards its stream. Without a
// consumer the client's queue grows, and a zone costs nearly twice as much.
//
// Failure: ends the process if the client does not accept it.
class TracySink {
 public:
  TracySink();
  TracySink(const TracySink&) = delete;
  TracySink& operator=(const TracySink&) = delete;
  ~TracySink();

  // Returns once the client has sent nothing for a few of its idle periods.
  void AwaitSilence() const;
  bool connected() const { return connected_; }

 private:
  void Discard();

  int socket_;
  std::atomic<std::int64_t> bytes_ = 0;
  std::atomic<bool> connected_ = true;
  std::thread reader_;
};

}  // namespace strata::bench

#endif  // STRATA_BENCH_PROBE_TRACY_SINK_H_
