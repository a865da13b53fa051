// Reads one field of a protocol buffer, for tfal/tf_op.h.
#ifndef TFAL_INTERNAL_PROTO_FIELD_H_
#define TFAL_INTERNAL_PROTO_FIELD_H_

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "tensorflow/c/tf_buffer.h"

namespace tfal::tf::internal {

// A top-level field of a protocol buffer that TensorFlow has just written.
struct ProtoField {
  ProtoField(const TF_Buffer& message, uint64_t number) {
    const char* at = static_cast<const char*>(message.data);
    const char* const end = at + message.length;
    const auto varint = [&] {
      uint64_t value = 0;
      for (int shift = 0; at < end && shift < 64; shift += 7) {
        value |= uint64_t(*at & 0x7F) << shift;
        if (!(*at++ & 0x80)) break;
      }
      return value;
    };
    enum { kVarint = 0, kFixed64 = 1, kFixed32 = 5 };
    while (at < end) {
      const uint64_t tag = varint(), type = tag & 7;
      const uint64_t value =
          type == kFixed64 ? 8 : (type == kFixed32 ? 4 : varint());
      const size_t size =
          type == kVarint ? 0 : std::min<uint64_t>(value, end - at);
      if (tag >> 3 == number) {
        integer = value;
        bytes = {at, size};
      }
      at += size;
    }
  }

  int64_t integer = 0;
  std::string_view bytes;
};

}  // namespace tfal::tf::internal

#endif  // TFAL_INTERNAL_PROTO_FIELD_H_
