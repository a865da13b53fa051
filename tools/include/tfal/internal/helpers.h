// The threads behind ParallelFor of tfal/tf_op.h.
#ifndef TFAL_INTERNAL_HELPERS_H_
#define TFAL_INTERNAL_HELPERS_H_

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <cstdlib>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

namespace tfal::tf::internal {

// What TensorFlow gives its intra-op pool when no size is configured.
inline int DefaultThreads() {
  const char* const setting = std::getenv("TF_NUM_INTRAOP_THREADS");
  if (const int count = setting ? std::atoi(setting) : 0; count > 0) {
    return count;
  }
#ifdef __linux__
  if (cpu_set_t set; sched_getaffinity(0, sizeof set, &set) == 0) {
    return CPU_COUNT(&set);
  }
#endif
  return std::max(1u, std::thread::hardware_concurrency());
}

// Stands in for the intra-op pool, which the C interface does not reach. All
// calls share these threads. One starts when it is wanted, and ends when it has
// been idle for a second.
class Helpers {
 public:
  // Hidden, or libraries with other versions of this class would share it.
  __attribute__((visibility("hidden"))) static Helpers& Get() {
    // Never destroyed, since a thread may still be waiting at exit.
    static Helpers* helpers = [] {
      // A forked child has none of the threads, and perhaps a locked mutex.
      pthread_atfork(nullptr, nullptr, [] { helpers = new Helpers; });
      return new Helpers;
    }();
    return *helpers;
  }

  // Calls `work`, which must not throw, on this thread and on up to `wanted`
  // helpers, of which there may be `limit` in all. It does not wait for a
  // helper to arrive, so short work is done before one does.
  template <typename Work>
  void Run(int wanted, int limit, Work& work) {
    Job job{[](void* work) { (*static_cast<Work*>(work))(); }, &work, wanted,
            limit};
    std::unique_lock lock(mutex_);
    jobs_.push_back(&job);
    StartOneIfShort(job);
    lock.unlock();
    for (int i = 0; i < wanted; ++i) has_job_.notify_one();
    work();
    lock.lock();
    jobs_.erase(std::remove(jobs_.begin(), jobs_.end(), &job), jobs_.end());
    job.is_done.wait(lock, [&] { return job.running == 0; });
  }

 private:
  struct Job {
    void (*call)(void*);
    void* work;
    int wanted;
    int limit;
    int running = 0;
    std::condition_variable is_done = {};
  };

  // Each helper starts the next, so a caller pays for one at most.
  void StartOneIfShort(const Job& job) noexcept {
    if (alive_ - busy_ >= job.wanted || alive_ >= job.limit) return;
    try {
      std::thread([this] { Serve(); }).detach();
      ++alive_;
    } catch (const std::exception&) {
      // The threads that there are do all the work.
    }
  }

  void Serve() {
    // A thread's first exception allocates, and aborts if it cannot.
    std::current_exception();
    std::unique_lock lock(mutex_);
    while (has_job_.wait_for(lock, std::chrono::seconds(1),
                             [this] { return !jobs_.empty(); })) {
      Job& job = *jobs_.front();
      if (--job.wanted == 0) jobs_.erase(jobs_.begin());
      ++job.running, ++busy_;
      StartOneIfShort(job);
      lock.unlock();
      job.call(job.work);
      lock.lock();
      --job.running, --busy_;
      job.is_done.notify_one();
    }
    --alive_;
  }

  std::mutex mutex_;
  std::condition_variable has_job_;
  std::vector<Job*> jobs_;  // Those that want more helpers, oldest first.
  int alive_ = 0;
  int busy_ = 0;
};

}  // namespace tfal::tf::internal

#endif  // TFAL_INTERNAL_HELPERS_H_
