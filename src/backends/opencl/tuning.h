// Work-group sizes: by a rule, or timed and kept on disk.
#pragma once

#include "backends/opencl/launch.h"

namespace thimble::opencl {

class Tuner {
 public:
  // With an effort of 0 it only reads the cache.
  Status open(const Device& device, DiskCache& cache, int effort);
  bool is_timing() const { return effort_ != 0; }

  // The launch's buffers must exist, and what they hold may be lost.
  Status choose_group(Launch& launch, cl_command_queue queue, Counters& counters);
  // Writes the cache, if there is anything new.
  Status save();

 private:
  // As it is on disk.
  struct Choice {
    uint64_t launch;
    GroupSize group;
    int32_t effort;
  };
  struct Entry {
    uint64_t key;
    Entry* chained;
    Choice choice;
  };

  Status read_cache();
  Status remember(const Choice& choice);
  bool fits(const Launch& launch, GroupSize group) const;
  GroupSize usual_group(const Launch& launch) const;
  Status time(const Launch& launch, cl_command_queue queue, int64_t& nanoseconds) const;
  Status search(Launch& launch, cl_command_queue queue) const;

  const Device* device_ = nullptr;
  DiskCache* cache_ = nullptr;
  int effort_ = 0;
  Pool memory_;
  HashTable<Entry> entries_;
  bool has_news_ = false;
};

}  // namespace thimble::opencl
