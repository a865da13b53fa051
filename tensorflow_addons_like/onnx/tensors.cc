#include "tensorflow_addons_like/onnx/tensors.h"

#include <algorithm>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "tensorflow_addons_like/core/util/base/errors.h"

namespace tfal::onnx {
namespace {

using Result = ctc::Hypothesis;

ctc::Shape ShapeOf(Ort::ConstValue tensor) {
  return tensor.GetTensorTypeAndShapeInfo().GetShape();
}

ctc::ElementType ElementTypeOf(Ort::ConstValue emissions) {
  switch (emissions.GetTensorTypeAndShapeInfo().GetElementType()) {
    case ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT:
      return ctc::ElementType::kFloat32;
    case ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT16:
      return ctc::ElementType::kFloat16;
    case ONNX_TENSOR_ELEMENT_DATA_TYPE_BFLOAT16:
      return ctc::ElementType::kBfloat16;
    case ONNX_TENSOR_ELEMENT_DATA_TYPE_DOUBLE:
      return ctc::ElementType::kFloat64;
    default:
      throw InvalidArgument(
          "the batch must be float32, float16, bfloat16 or float64");
  }
}

ctc::BatchHotwords::List PhrasesOf(Ort::ConstValue tensor, int64_t begin,
                                   int64_t count) {
  std::vector<std::string> strings;
  for (int64_t i = begin; i < begin + count; ++i) {
    strings.push_back(tensor.GetStringTensorElement(i));
  }
  return ctc::ParseHotwords(std::move(strings));
}

// Fills an output, one element after another. T is a number or string_view.
template <typename T>
class Output {
 public:
  explicit Output(Ort::UnownedValue tensor) : tensor_(tensor) {
    if constexpr (std::is_arithmetic_v<T>) {
      numbers_ = tensor_.GetTensorMutableData<T>();
    }
  }

  void Append(T value) {
    if constexpr (std::is_arithmetic_v<T>) {
      numbers_[size_++] = value;
    } else {  // FillStringTensor would cut a text at a NUL.
      value.copy(
          tensor_.GetResizedStringTensorElementBuffer(size_++, value.size()),
          value.size());
    }
  }

 private:
  Ort::UnownedValue tensor_;
  T* numbers_ = nullptr;
  size_t size_ = 0;
};

// Writes the node's outputs in their order.
class ResultWriter {
 public:
  ResultWriter(Ort::KernelContext context, const ctc::Shape& shape,
               const std::vector<Result>& results)
      : context_(context), shape_(shape), results_(results) {}

  template <typename T, typename Field>
  void Each(Field field) {
    Output<T> output(context_.GetOutput(written_++, shape_));
    for (const Result& result : results_) output.Append(field(result));
  }

  template <typename T, typename List, typename Member>
  void Padded(List list, Member member, T padding) {
    size_t longest = 0;
    for (const Result& result : results_) {
      longest = std::max(longest, list(result).size());
    }
    ctc::Shape shape = shape_;
    shape.push_back(longest);
    Output<T> output(context_.GetOutput(written_++, shape));
    for (const Result& result : results_) {
      for (const auto& element : list(result)) output.Append(element.*member);
      for (size_t i = list(result).size(); i < longest; ++i) {
        output.Append(padding);
      }
    }
  }

 private:
  Ort::KernelContext context_;
  const ctc::Shape& shape_;
  const std::vector<Result>& results_;
  size_t written_ = 0;
};

}  // namespace

ctc::EmissionsBatch BatchOf(Ort::ConstValue emissions) {
  const ctc::Shape shape = ShapeOf(emissions);
  ctc::CheckBatchShape(shape);
  // The sizes of an empty tensor may be too large to multiply.
  const int64_t item_stride = shape[0] == 0 ? 0 : shape[1] * shape[2];
  return {emissions.GetTensorRawData(),
          ElementTypeOf(emissions),
          shape[0],
          shape[1],
          shape[2],
          item_stride,
          shape[2]};
}

std::optional<std::vector<int64_t>> LengthsOf(Ort::ConstValue lengths) {
  if (!lengths) return std::nullopt;
  const ctc::Shape shape = ShapeOf(lengths);
  ctc::CheckLengthsShape(shape);
  const int64_t* const first = lengths.GetTensorData<int64_t>();
  return std::vector<int64_t>(first, first + shape[0]);
}

ctc::BatchHotwords HotwordsOf(const ctc::Decoder& decoder,
                              Ort::ConstValue shared, Ort::ConstValue by_item) {
  ctc::BatchHotwords::List for_all;
  if (shared) {
    const ctc::Shape shape = ShapeOf(shared);
    ctc::CheckHotwordsShape(shape);
    for_all = PhrasesOf(shared, 0, shape[0]);
  }
  if (!by_item) return ctc::BatchHotwords(decoder, std::move(for_all));
  const ctc::Shape shape = ShapeOf(by_item);
  ctc::CheckItemHotwordsShape(shape);
  std::vector<ctc::BatchHotwords::List> lists(shape[0]);
  for (int64_t item = 0; item < shape[0]; ++item) {
    lists[item] = PhrasesOf(by_item, item * shape[1], shape[1]);
  }
  return ctc::BatchHotwords(decoder, std::move(for_all), std::move(lists));
}

void WriteResults(Ort::KernelContext context, const ctc::Shape& shape,
                  const std::vector<Result>& results) {
  const auto tokens = [](const Result& r) -> auto& { return r.tokens; };
  const auto words = [](const Result& r) -> auto& { return *r.words; };
  ResultWriter writer(context, shape, results);
  writer.Each<std::string_view>(
      [](const Result& r) -> auto& { return r.text; });
  writer.Each<float>([](const Result& r) { return r.score; });
  writer.Padded<int32_t>(tokens, &ctc::Token::label, -1);
  writer.Padded<std::string_view>(words, &ctc::Word::text, "");
  writer.Padded<int32_t>(words, &ctc::Word::start, -1);
  writer.Padded<int32_t>(words, &ctc::Word::end, -1);
  writer.Padded<float>(words, &ctc::Word::confidence, 0);
  writer.Each<int32_t>([&](const Result& r) { return tokens(r).size(); });
  writer.Each<int32_t>([&](const Result& r) { return words(r).size(); });
}

}  // namespace tfal::onnx
