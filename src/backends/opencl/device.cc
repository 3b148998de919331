#include "backends/opencl/device.h"

namespace thimble::opencl {
namespace {

constinit std::atomic<os::Monitor*> process_monitor = nullptr;
constinit Device* process_device = nullptr;

// With 32 sums, the float convolution's inner loop just fits the 64 registers that a phone GPU may give a work item.
constexpr Tiles kGpuTiles = {.suit_cpu = false, .lanes = 4, .conv_lanes = 8, .conv_pixels = 4, .team = 64};

Status create_monitor() {
  if (process_monitor != nullptr) return {};
  os::Monitor* made = os::create_monitor();
  if (made == nullptr) return Status::out_of_memory();
  if (os::Monitor* none = nullptr; !process_monitor.compare_exchange_strong(none, made)) os::destroy_monitor(made);
  return {};
}

// What the driver says of one device. A query that fails gives zeros.
struct Facts {
  struct Words {
    char letters[256];
    const char* c_str() const { return letters; }
  };

  template <class T>
  T get(cl_device_info what) const {
    T value = {};
    cl.GetDeviceInfo(id, what, sizeof(value), &value, nullptr);
    return value;
  }
  bool is_gpu() const { return (get<cl_device_type>(CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU) != 0; }
  bool is_usable() const {
    return std::string_view(get<Words>(CL_DEVICE_VERSION).letters) >= "OpenCL 1.2" &&
           get<cl_bool>(CL_DEVICE_AVAILABLE) != 0 && get<cl_bool>(CL_DEVICE_COMPILER_AVAILABLE) != 0 &&
           get<cl_bool>(CL_DEVICE_ENDIAN_LITTLE) != 0;
  }
  void describe(Text& text) const {
    text.format("{} ({}; {}; driver {})", {get<Words>(CL_DEVICE_NAME), is_gpu() ? "GPU" : "not a GPU",
                                           get<Words>(CL_DEVICE_VERSION), get<Words>(CL_DRIVER_VERSION)});
  }

  const Driver& cl;
  cl_device_id id;
};

// The usable devices of all a driver's platforms, with the GPUs first.
struct DeviceList {
  static constexpr cl_uint kMost = 16;

  Status find(Driver& cl) {
    return find_driver(cl, [&] {
      cl_platform_id platforms[kMost];
      cl_uint found = 0;
      if (cl.GetPlatformIDs(kMost, platforms, &found) != CL_SUCCESS) return false;
      for (const bool wants_gpu : {true, false}) {
        for (cl_platform_id platform : std::span(platforms, std::min(found, kMost))) add(cl, platform, wants_gpu);
      }
      return count != 0;
    });
  }

  void add(const Driver& cl, cl_platform_id platform, bool wants_gpu) {
    cl_device_id offered[kMost];
    cl_uint found = 0;
    if (cl.GetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, kMost, offered, &found) != CL_SUCCESS) return;
    for (cl_device_id id : std::span(offered, std::min(found, kMost))) {
      const Facts facts = {cl, id};
      if (count < kMost && facts.is_usable() && facts.is_gpu() == wants_gpu) ids[count++] = id;
    }
  }

  Status choose(cl_device_id& chosen) const {
    const char* asked = os::environment("THIMBLE_OPENCL_DEVICE");
    for (cl_uint index = 0; index < count; ++index) {
      Text number;
      number.format("{}", {index});
      chosen = ids[index];
      if (asked == nullptr || *asked == 0 || std::string_view(asked) == number.c_str()) return {};
    }
    return invalid_argument("THIMBLE_OPENCL_DEVICE is \"{}\", but the devices are 0 to {}", asked, count - 1);
  }

  cl_device_id ids[kMost] = {};
  cl_uint count = 0;
};

Tiles choose_tiles(const Facts& facts) {
  const char* asked = os::environment("THIMBLE_OPENCL_TILES");
  if (!facts.is_gpu() && (asked == nullptr || std::string_view(asked) != "gpu")) {
    const int lanes = facts.get<cl_uint>(CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT) >= 16 ? 16 : 8;
    return {.suit_cpu = true, .lanes = lanes, .conv_lanes = lanes, .conv_pixels = 8, .team = 1};
  }
  Tiles tiles = kGpuTiles;
  if (facts.get<size_t>(CL_DEVICE_MAX_WORK_GROUP_SIZE) < 2 * static_cast<size_t>(tiles.team)) tiles.team = 1;
  return tiles;
}

Status start(Device& device) {
  DeviceList list;
  THIMBLE_TRY(list.find(device.cl));
  THIMBLE_TRY(list.choose(device.id));
  const Facts facts = {device.cl, device.id};
  facts.describe(device.identity);
  device.tiles = choose_tiles(facts);
  // Kernels find bytes with an int.
  device.max_buffer = std::min<uint64_t>(facts.get<cl_ulong>(CL_DEVICE_MAX_MEM_ALLOC_SIZE), INT32_MAX - 4096);
  struct Sizes {
    size_t along[8];
  };
  const auto sizes = facts.get<Sizes>(CL_DEVICE_MAX_WORK_ITEM_SIZES);
  for (const int axis : {0, 1}) device.max_group[axis] = std::max<size_t>(sizes.along[axis], 1);
  const cl_context_properties properties[] = {
      CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(facts.get<cl_platform_id>(CL_DEVICE_PLATFORM)), 0};
  cl_int code = CL_SUCCESS;
  device.context = device.cl.CreateContext(properties, 1, &device.id, nullptr, nullptr, &code);
  return outcome(code, "open the device");
}

}  // namespace

ProcessLock::ProcessLock() { os::lock(process_monitor); }
ProcessLock::~ProcessLock() { os::unlock(process_monitor); }

Status Device::open(Device*& device) {
  THIMBLE_TRY(create_monitor());
  const ProcessLock lock;
  if (process_device == nullptr) {
    Owned<Device> made;
    THIMBLE_TRY(make_owned(made));
    THIMBLE_TRY(start(*made));
    process_device = made.release();
  }
  device = process_device;
  return {};
}

Status Device::describe_all(Text& lines) {
  Driver cl;
  DeviceList list;
  THIMBLE_TRY(list.find(cl));
  for (cl_uint index = 0; index < list.count; ++index) {
    Facts{cl, list.ids[index]}.describe(lines);
    lines.format(", number {}\n", {index});
  }
  return {};
}

Status Device::make_buffer(uint64_t bytes, cl_mem& buffer) const {
  if (bytes + kSpareBytes > max_buffer) {
    return Status::make(THIMBLE_OUT_OF_MEMORY, "a tensor of {} bytes is past the OpenCL device's limit of {}",
                        {bytes, max_buffer - kSpareBytes});
  }
  cl_int code = CL_SUCCESS;
  buffer = cl.CreateBuffer(context, CL_MEM_READ_WRITE, static_cast<size_t>(bytes) + kSpareBytes, nullptr, &code);
  return outcome(code, "allocate a buffer");
}

}  // namespace thimble::opencl
