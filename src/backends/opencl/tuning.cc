#include "backends/opencl/tuning.h"

namespace thimble::opencl {
namespace {

constexpr const char* kFileKind = "tuning";
constexpr size_t kUsualItems = 64;

// For each effort: the work items in the groups that are tried, and how often each is timed.
struct Search {
  size_t fewest;
  size_t most;
  int timings;
};
constexpr Search kSearches[] = {{64, 64, 2}, {32, 128, 3}, {8, 256, 5}};

// The least power of two that covers `count`, up to `limit`.
uint16_t covering(size_t count, size_t limit) {
  size_t size = 1;
  while (size < count && size < limit) size *= 2;
  return static_cast<uint16_t>(size);
}

uint64_t key_of(const Launch& launch) {
  return hash(launch.args, hash(bytes_of(launch.grid), launch.kernel->program->key));
}

}  // namespace

Status Tuner::open(const Device& device, DiskCache& cache, int effort) {
  THIMBLE_REQUIRE(effort >= 0 && effort <= std::ssize(kSearches), "tuning is {}, but must be 0 to {}", effort,
                  std::size(kSearches));
  device_ = &device;
  cache_ = &cache;
  effort_ = effort;
  return read_cache();
}

Status Tuner::read_cache() {
  Buffer storage;
  for (ByteSpan rest = cache_->read(kFileKind, device_->identity, storage); rest.size() >= sizeof(Choice);
       rest = rest.subspan(sizeof(Choice))) {
    Choice choice = {};
    copy_bytes(&choice, rest.data(), sizeof(choice));
    THIMBLE_TRY(remember(choice));
  }
  return {};
}

Status Tuner::remember(const Choice& choice) {
  Entry* entry = entries_.find(choice.launch);
  if (entry == nullptr) {
    THIMBLE_TRY(memory_.make(entry));
    entry->key = choice.launch;
    entries_.add(*entry);
  }
  if (choice.effort > entry->choice.effort) entry->choice = choice;
  return {};
}

Status Tuner::save() {
  if (!std::exchange(has_news_, false)) return {};
  // Another Session may have added to it.
  THIMBLE_TRY(read_cache());
  size_t count = 0;
  entries_.for_each([&](const Entry& /*entry*/) { ++count; });
  Array<Choice> choices;
  THIMBLE_TRY(choices.create(count));
  entries_.for_each([&](const Entry& entry) { choices[--count] = entry.choice; });
  cache_->write(kFileKind, device_->identity, std::as_bytes(choices.span()));
  return {};
}

bool Tuner::fits(const Launch& launch, GroupSize group) const {
  const size_t items = size_t{group.x} * group.y;
  return items != 0 && items <= launch.kernel->max_group && group.x <= device_->max_group[0] &&
         group.y <= device_->max_group[1];
}

GroupSize Tuner::usual_group(const Launch& launch) const {
  const size_t width = launch.grid[0];
  const size_t height = launch.grid[1];
  GroupSize group = {};
  if (device_->tiles.suit_cpu) {
    // A CPU's driver compiles a kernel again for each size, and idle work items cost little there.
    group = height == 1 ? GroupSize{kUsualItems, 1} : GroupSize{2, kUsualItems / 2};
  } else {
    // Neighbours along x read adjacent memory; those along y share weights.
    const uint16_t tallest = covering(height, kUsualItems / covering(width, 8));
    group = {covering(width, kUsualItems / tallest), tallest};
  }
  while (!fits(launch, group) && group.x * group.y > 1) (group.y >= group.x ? group.y : group.x) /= 2;
  return group;
}

Status Tuner::choose_group(Launch& launch, cl_command_queue queue, Counters& counters) {
  if (launch.is_group_fixed) return {};
  const uint64_t key = key_of(launch);
  const Entry* known = entries_.find(key);
  launch.group = known != nullptr && fits(launch, known->choice.group) ? known->choice.group : usual_group(launch);
  if (effort_ <= (known != nullptr ? known->choice.effort : 0)) return {};
  THIMBLE_TRY(search(launch, queue));
  ++counters.tuned;
  has_news_ = true;
  return remember({key, launch.group, effort_});
}

Status Tuner::time(const Launch& launch, cl_command_queue queue, int64_t& nanoseconds) const {
  nanoseconds = INT64_MAX;
  for (int count = kSearches[effort_ - 1].timings; count > 0; --count) {
    const int64_t start = os::now_nanoseconds();
    THIMBLE_TRY(launch.enqueue(device_->cl, queue));
    THIMBLE_TRY(outcome(device_->cl.Finish(queue), "run a kernel"));
    nanoseconds = std::min(nanoseconds, os::now_nanoseconds() - start);
  }
  return {};
}

Status Tuner::search(Launch& launch, cl_command_queue queue) const {
  const Search& range = kSearches[effort_ - 1];
  int64_t best = 0;
  THIMBLE_TRY(time(launch, queue, best));
  Launch trial = launch;
  for (size_t x = 1; x <= covering(launch.grid[0], range.most); x *= 2) {
    for (size_t y = 1; y <= covering(launch.grid[1], range.most / x); y *= 2) {
      trial.group = {static_cast<uint16_t>(x), static_cast<uint16_t>(y)};
      int64_t nanoseconds = 0;
      // A driver may refuse a size that seemed to fit.
      if (x * y < range.fewest || !fits(launch, trial.group) || !time(trial, queue, nanoseconds).ok()) continue;
      if (nanoseconds < best) launch.group = trial.group;
      best = std::min(best, nanoseconds);
    }
  }
  return {};
}

}  // namespace thimble::opencl
