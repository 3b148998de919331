// A Model's weights and tables on the device. Each is uploaded once, for all its Sessions.
#pragma once

#include "backends/opencl/programs.h"
#include "runtime/model.h"

namespace thimble::opencl {

class Constants {
 public:
  // What an upload is made with, and counted in.
  struct Uploader {
    cl_command_queue queue;
    Counters& counters;
  };

  static Status acquire(Device& device, const Model& model, Constants*& constants);
  void release();

  Constants(Device& device, const Model& model) : device_(device), model_(model) {}
  ~Constants();

  // A constant as it lies in the Model, or with its floats narrowed to halves.
  Status weights(Uploader uploader, const Tensor& tensor, bool as_halves, const cl_mem*& buffer);
  // Found again by their content.
  Status table(Uploader uploader, ByteSpan bytes, const cl_mem*& buffer);

 private:
  struct Entry {
    uint64_t key;
    Entry* chained;
    ByteSpan bytes;
    bool as_halves;
    cl_mem buffer;
  };

  Status upload(Uploader uploader, ByteSpan bytes, cl_mem& buffer) const;

  Device& device_;
  const Model& model_;
  int users_ = 0;
  Constants* next_ = nullptr;
  Pool memory_;
  HashTable<Entry> weights_;  // by address
  HashTable<Entry> tables_;
};

}  // namespace thimble::opencl
