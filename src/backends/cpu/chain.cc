#include "backends/cpu/chain.h"

#include "backends/cpu/cache.h"

namespace thimble::cpu {
namespace {

constexpr int kMaxLayers = 8;
// Rings are made this large, if the cache allows.
constexpr size_t kRingBytes = 96 << 10;
// A tensor smaller than this is in the cache anyway.
constexpr size_t kLargeTensorBytes = 128 << 10;
// Fewer pixels than this in a band leave too many tiles half empty.
constexpr int kBandPixels = 120;
// A lone layer is cut into bands of this many pixels, if a Finish is to find them in the cache.
constexpr int kFinishedPixels = 384;
// Threads share out channels rather than rows once the weights are this many times the input.
constexpr uint64_t kWeightShare = 6;
// Threads both compute the rows at their border. This is the most that may cost.
constexpr float kMaxRepeatedWork = 1.06F;

struct Chain {
  const Layer* layers[kMaxLayers] = {};
  const Finish* finishes[kMaxLayers] = {};
  int count = 0;
  const Tensor* output = nullptr;
  std::span<const Node*> nodes;
  int band_rows = 0;
  int ring_rows[kMaxLayers] = {};        // of each layer's output, but for the last
  size_t ring_offsets[kMaxLayers] = {};  // in the scratch; the last is where the layers' own starts
  int parts = 1;
  bool splits_channels = false;

  const Layer& last() const { return *layers[count - 1]; }
};

Range needs(const Layer& layer, Range rows) {
  if (rows.size() <= 0) return {};
  if (layer.needs != nullptr) return layer.needs(layer, rows);
  const Sweep& y = layer.y;
  return {std::clamp(y.position(rows.first), 0, y.input),
          std::clamp(y.position(rows.end - 1) + y.extent(), 0, y.input)};
}

// The output rows of each layer that these of the last one need.
void trace(const Chain& chain, Range rows, Range* needed) {
  needed[chain.count - 1] = rows;
  for (int index = chain.count - 1; index > 0; --index) needed[index - 1] = needs(*chain.layers[index], needed[index]);
}

Rows image_rows(const Tensor& tensor, int image, int height, size_t row_bytes) {
  return {tensor.as<std::byte>() + static_cast<size_t>(image) * height * row_bytes, row_bytes, 0, height};
}

void run_rows(const Chain& chain, int image, Range rows, Range channels, std::byte* scratch) {
  const Layer& head = *chain.layers[0];
  const Layer& last = chain.last();
  Rows images[kMaxLayers + 1];
  int done[kMaxLayers];
  images[0] = image_rows(*head.input, image, head.y.input, head.in_row_bytes);
  for (int index = 0; index < chain.count; ++index) {
    images[index + 1] = {scratch + chain.ring_offsets[index], chain.layers[index]->out_row_bytes, 0,
                         chain.ring_rows[index]};
    done[index] = 0;
  }
  images[chain.count] = image_rows(*chain.output, image, last.y.output, last.out_row_bytes);
  scratch += chain.ring_offsets[chain.count - 1];

  for (int row = rows.first; row < rows.end; row += std::min(chain.band_rows, rows.end - row)) {
    Range needed[kMaxLayers];
    trace(chain, {row, row + std::min(chain.band_rows, rows.end - row)}, needed);
    for (int index = 0; index < chain.count; ++index) {
      const Layer& layer = *chain.layers[index];
      const bool is_last = index == chain.count - 1;
      Rows& output = images[index + 1];
      const Range wanted = needed[index];
      if (wanted.size() <= 0) continue;
      if (!is_last && wanted.first >= done[index]) output.first = wanted.first;
      if (wanted.first - output.first >= output.count) output.first += output.count;
      for (int first = std::max(wanted.first, done[index]); first < wanted.end; first = done[index]) {
        const bool wraps = first - output.first < output.count && wanted.end - output.first > output.count;
        done[index] = wraps ? output.first + output.count : wanted.end;
        const Band band = {images[index],
                           output[first],
                           image,
                           {first, done[index]},
                           is_last ? channels : Range{0, layer.out_channels},
                           scratch};
        layer.compute(layer, band);
        if (const Finish* finish = chain.finishes[index]) finish->apply(*finish, layer, band);
      }
    }
  }
}

Status run_chain(const Step& step, Context& context) {
  const auto& chain = *static_cast<const Chain*>(step.state);
  const Layer& last = chain.last();
  const int height = ceil_div(last.y.output, last.row_granule);
  context.threads.run(chain.parts, [&](int part, int thread) {
    Range rows = {0, last.batch * height};
    Range channels = {0, last.out_channels};
    if (chain.splits_channels) {
      channels = share(channels.end, part, chain.parts, kChannelGranule);
    } else {
      rows = share(rows.end, part, chain.parts);
    }
    for (int image = rows.first / height; image * height < rows.end; ++image) {
      const int top = image * height;
      const Range band = {std::max(rows.first - top, 0) * last.row_granule,
                          std::min(std::min(rows.end - top, height) * last.row_granule, last.y.output)};
      run_rows(chain, image, band, channels, context.thread_scratch(thread));
    }
  });
  return {};
}

float cycles(const Chain& chain, Range rows) {
  Range needed[kMaxLayers];
  trace(chain, rows, needed);
  float total = 0;
  for (int index = 0; index < chain.count; ++index) {
    total += chain.layers[index]->cycles_per_row * static_cast<float>(needed[index].size());
  }
  return total;
}

// Sizes the rings for bands of this height, and gives their bytes.
uint64_t lay_out_rings(Chain& chain, int band_rows) {
  const int height = chain.last().y.output;
  chain.band_rows = band_rows = std::min(band_rows, height);
  std::fill_n(chain.ring_rows, kMaxLayers, 0);
  for (int row = 0; row + band_rows <= height && chain.count > 1; ++row) {
    Range needed[kMaxLayers];
    trace(chain, {row, row + band_rows}, needed);
    for (int index = 0; index < chain.count; ++index) {
      chain.ring_rows[index] = std::max(chain.ring_rows[index], needed[index].size());
    }
  }
  uint64_t bytes = 0;
  for (int index = 0; index < chain.count - 1; ++index) {
    bytes += round_up<uint64_t>(uint64_t{chain.layers[index]->out_row_bytes} * chain.ring_rows[index], os::kAlignment);
    chain.ring_offsets[index + 1] = static_cast<size_t>(bytes);
  }
  return bytes;
}

// Chooses the bands and the threads' shares, and gives the bytes of the rings.
uint64_t settle(Chain& chain, int threads) {
  const Layer& last = chain.last();
  const int height = last.y.output;
  const int rows = last.batch * ceil_div(height, last.row_granule);
  chain.parts = worthwhile_threads(cycles(chain, {0, height}) * static_cast<float>(last.batch), threads);
  // Each thread reads all of what is not split.
  chain.splits_channels = chain.count == 1 && last.splits_channels && last.out_channels >= 2 * kChannelGranule &&
                          (last.weight_bytes > kWeightShare * last.input->bytes() || rows < chain.parts);
  chain.parts = std::min(chain.parts, chain.splits_channels ? last.out_channels / kChannelGranule : rows);

  if (chain.count == 1) {
    const bool is_revisited = chain.finishes[0] != nullptr && last.row_granule == 1;
    return lay_out_rings(chain, is_revisited ? ceil_div(kFinishedPixels, last.x.output) : height);
  }
  int band_rows = ceil_div(kBandPixels, last.x.output);
  uint64_t bytes = lay_out_rings(chain, band_rows);
  while (band_rows < height && 2 * bytes <= kRingBytes)
    bytes = lay_out_rings(chain, band_rows += std::min(band_rows, height - band_rows));
  return bytes;
}

// Whether a chain is better than one without its last layer, followed by that alone.
bool is_worth_joining(Chain& joined, const Chain& before, int threads) {
  const Layer& layer = *joined.layers[before.count];
  const Layer& feeder = before.last();
  if (feeder.batch != layer.batch || feeder.y.output != layer.y.input || before.splits_channels ||
      feeder.row_granule * layer.row_granule > 1) {
    return false;
  }
  uint64_t kept = settle(joined, threads);
  for (int index = 0; index < joined.count; ++index) kept += joined.layers[index]->weight_bytes;
  if (kept > second_level_cache_bytes() / 8 * 5) return false;

  const int height = joined.last().y.output;
  const int parts = ceil_div(joined.parts, layer.batch);
  float longest = 0;
  for (int part = 0; part < parts; ++part) longest = std::max(longest, cycles(joined, share(height, part, parts)));
  const float fair =
      cycles(joined, {0, height}) * static_cast<float>(ceil_div(height, parts)) / static_cast<float>(height);
  if (longest > kMaxRepeatedWork * fair) return false;
  // With threads, joining also saves a wait.
  return layer.input->bytes() >= kLargeTensorBytes ||
         (joined.parts > 1 && layer.weight_bytes <= kWeightShare * layer.input->bytes());
}

// The chain that makes a tensor, if that is read no more than this.
const Chain* feeding_chain(const Planner& planner, const Tensor& input, size_t readings) {
  const Node* maker = planner.producer(input);
  if (maker == nullptr || !planner.has_readings(input, static_cast<int>(readings))) return nullptr;
  const Step* step = planner.step_of(*maker);
  return step != nullptr && step->run == run_chain ? static_cast<const Chain*>(step->state) : nullptr;
}

Status join_names(Planner& planner, const Chain& chain, const char*& name) {
  Text text;
  for (int index = 0; index < chain.count; ++index) {
    text.format(index == 0 ? "{}" : "+{}", {chain.layers[index]->kernel});
    if (chain.finishes[index] != nullptr) text.format("+{}", {chain.finishes[index]->kernel});
  }
  char* kept = nullptr;
  THIMBLE_TRY(planner.memory().make(kept, text.size() + 1));
  copy_bytes(kept, text.c_str(), text.size());
  name = kept;
  return {};
}

// Covers the chain's nodes, and some more, with a step.
Status add_chain(Planner& planner, Chain& chain, std::span<const Node* const> added) {
  const uint64_t ring_bytes = settle(chain, planner.threads());
  for (int index = 0; index < chain.count; ++index)
    planner.need_scratch(ring_bytes + chain.layers[index]->scratch_bytes);
  const std::span<const Node*> earlier = chain.nodes;
  THIMBLE_TRY(planner.memory().make(chain.nodes, earlier.size() + added.size()));
  std::copy(added.begin(), added.end(), std::copy(earlier.begin(), earlier.end(), chain.nodes.begin()));
  const char* name = nullptr;
  THIMBLE_TRY(join_names(planner, chain, name));
  planner.add_step({name, run_chain, &chain}, chain.nodes);
  return {};
}

}  // namespace

void connect(Layer& layer, const Tensor& input, const Tensor& output) {
  layer.input = &input;
  layer.output = &output;
  layer.in_row_bytes = static_cast<size_t>(layer.x.input) * layer.in_channels * element_size(input.type);
  layer.out_row_bytes = static_cast<size_t>(layer.x.output) * layer.out_channels * element_size(output.type);
}

Status add_layer(Planner& planner, const Fused& fused, const Layer& layer, const Layer* then) {
  Chain* chain = nullptr;
  THIMBLE_TRY(planner.memory().make(chain));
  const auto extend = [&](const Chain& start) {
    *chain = start;
    chain->layers[chain->count++] = &layer;
    if (then != nullptr) chain->layers[chain->count++] = then;
    return true;
  };
  const Chain* before = feeding_chain(planner, *layer.input, 1);
  const bool joins = before != nullptr && before->count + 2 <= kMaxLayers && extend(*before) &&
                     is_worth_joining(*chain, *before, planner.threads());
  if (!joins) extend({});
  chain->output = chain->last().output;
  return add_chain(planner, *chain, fused.all());
}

bool can_finish(const Planner& planner, const Fused& fused) {
  const Tensor& input = fused.nodes[0]->input(0);
  const Chain* before = feeding_chain(planner, input, fused.count);
  return before != nullptr && before->finishes[before->count - 1] == nullptr &&
         element_size(input.type) == element_size(fused.all().back()->output().type);
}

Status add_finish(Planner& planner, const Fused& fused, const Finish& finish) {
  Chain* chain = nullptr;
  THIMBLE_TRY(planner.memory().make(chain));
  *chain = *feeding_chain(planner, fused.nodes[0]->input(0), fused.count);
  chain->finishes[chain->count - 1] = &finish;
  chain->output = &fused.all().back()->output();
  return add_chain(planner, *chain, fused.all());
}

}  // namespace thimble::cpu
