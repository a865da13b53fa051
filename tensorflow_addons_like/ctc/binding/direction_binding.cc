// The frames of right-to-left text, for what Python builds on a search.
#include <nanobind/stl/string.h>

#include "tensorflow_addons_like/core/util/ctc/decoder.h"
#include "tensorflow_addons_like/core/util/ctc/right_to_left.h"
#include "tensorflow_addons_like/ctc/binding/decoder_binding.h"

namespace tfal::python {
namespace {

using ctc::RightToLeft;

template <typename Value>
nb::bytes BytesOf(const std::vector<Value>& values) {
  return nb::bytes(values.data(), values.size() * sizeof(Value));
}

// As _direction.py unpacks it.
nb::tuple Arranged(const RightToLeft& input, const ctc::FrameOrder& order,
                   RightToLeft::Keep keep) {
  const ctc::FrameCopy copy = input.Arrange(order, keep);
  nb::list frames, has_label;
  for (const int32_t frame : order.frames()) {
    const ctc::Token* const token = order.Nearest(frame);
    frames.append(frame);
    has_label.append(token && token->start <= frame && frame < token->end);
  }
  return nb::make_tuple(BytesOf(copy.log_probabilities), BytesOf(copy.classes),
                        copy.k, frames, has_label);
}

RightToLeft Open(const ctc::Decoder& decoder, const Matrix& matrix) {
  const ctc::Emissions emissions = ViewOf(matrix);
  const WithoutGil released;
  return decoder.OpenRightToLeft(emissions, InterruptHeartbeat());
}

nb::tuple InBestOrder(const ctc::Decoder& decoder, const Matrix& matrix,
                      const ctc::Hotwords* hotwords) {
  const RightToLeft input = Open(decoder, matrix);
  const RightToLeft::Found found = [&] {
    const WithoutGil released;
    const Heartbeat heartbeat = InterruptHeartbeat();
    return input.Decode([&](const ctc::Emissions& arranged) {
      return decoder.DecodeInOrder(arranged, std::nullopt, hotwords, heartbeat);
    });
  }();
  return nb::make_tuple(Arranged(input, *found.order, RightToLeft::Keep::kAll),
                        Arranged(input, *found.order, found.keep),
                        found.results[0].text);
}

nb::list InLikelyOrders(const ctc::Decoder& decoder, const Matrix& matrix) {
  const RightToLeft input = Open(decoder, matrix);
  nb::list all;
  for (const ctc::FrameOrder& order : input.LikelyOrders()) {
    all.append(Arranged(input, order, RightToLeft::Keep::kAll));
  }
  return all;
}

}  // namespace

void BindDirection(nb::module_& module) {
  module.def("in_best_order", &InBestOrder, nb::arg(), nb::arg(),
             nb::arg().none());
  module.def("in_likely_orders", &InLikelyOrders);
}

}  // namespace tfal::python
