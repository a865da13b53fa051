// Runs SavedModels as TensorFlow Serving does: the ops are linked in, the C++
// loader makes a session, a new version loads before the old one goes, and
// every output is fetched by its name unless the request has a filter.
//
// serve CLASSES SIGNATURE[:OUTPUT] FOLDER... reads one item's float32 emissions
// from standard input. It sends each model a batch of the item, its first half
// and nothing; or for `feed`, the item in chunks. It prints a line an output.

#include <algorithm>
#include <cstring>
#include <iostream>
#include <iterator>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_split.h"
#include "tensorflow/cc/saved_model/loader.h"

namespace {

using ::tensorflow::SavedModelBundleLite;
using ::tensorflow::Tensor;
using Tensors = std::map<std::string, Tensor>;

constexpr int64_t kBatch = 3;
constexpr int64_t kChunkFrames = 5;

struct Request {
  std::string signature;
  std::string filter;
  Tensor item;  // [time, classes]
};

absl::StatusOr<Tensors> Predict(SavedModelBundleLite& model,
                                const Request& request, const Tensors& inputs) {
  const auto& signature = model.GetSignatures().at(request.signature);
  std::vector<std::pair<std::string, Tensor>> feeds;
  for (const auto& [key, input] : signature.inputs()) {
    feeds.emplace_back(input.name(), inputs.at(key));
  }
  std::vector<std::string> keys, fetches;
  for (const auto& [key, output] : signature.outputs()) {
    if (!request.filter.empty() && key != request.filter) continue;
    if (output.name().empty()) {
      return absl::InvalidArgumentError(key + " has no name to fetch");
    }
    keys.push_back(key);
    fetches.push_back(output.name());
  }
  std::vector<Tensor> values;
  TF_RETURN_IF_ERROR(model.GetSession()->Run(feeds, fetches, {}, &values));
  Tensors outputs;
  for (size_t i = 0; i < keys.size(); ++i) outputs[keys[i]] = values[i];
  return outputs;
}

absl::StatusOr<Tensors> SendBatch(SavedModelBundleLite& model,
                                  const Request& request) {
  const Tensor& item = request.item;
  const int32_t frames = item.dim_size(0);
  Tensor emissions(item.dtype(), {kBatch, frames, item.dim_size(1)});
  for (int i = 0; i < kBatch; ++i) {
    std::copy_n(item.flat<float>().data(), item.NumElements(),
                emissions.flat<float>().data() + i * item.NumElements());
  }
  Tensor lengths(tensorflow::DT_INT32, {kBatch});
  lengths.vec<int32_t>().setValues({frames, frames / 2, 0});
  TF_ASSIGN_OR_RETURN(
      const Tensors outputs,
      Predict(model, request,
              {{"emissions", emissions},
               {"lengths", lengths},
               {"hotwords", Tensor(tensorflow::DT_STRING, {0})}}));
  // Serving's batching cuts each output along its first axis.
  for (const auto& [key, value] : outputs) {
    if (value.dims() == 0 || value.dim_size(0) != kBatch) {
      return absl::InternalError(key + " does not start with the batch axis");
    }
  }
  return outputs;
}

absl::StatusOr<Tensors> SendChunks(SavedModelBundleLite& model,
                                   const Request& request) {
  const int64_t frames = request.item.dim_size(0);
  Tensors outputs;
  for (int64_t begin = 0; begin < frames; begin += kChunkFrames) {
    const int64_t end = std::min(begin + kChunkFrames, frames);
    Tensor chunk(tensorflow::DT_FLOAT, {end - begin, request.item.dim_size(1)});
    std::copy_n(&request.item.matrix<float>()(begin, 0), chunk.NumElements(),
                chunk.flat<float>().data());
    TF_ASSIGN_OR_RETURN(outputs, Predict(model, request,
                                         {{"stream_id", Tensor("caller")},
                                          {"chunk", chunk},
                                          {"last", Tensor(end == frames)},
                                          {"offset", Tensor(begin)}}));
  }
  return outputs;
}

Tensor ReadItem(int64_t classes) {
  const std::string bytes(std::istreambuf_iterator<char>(std::cin), {});
  const int64_t frames = bytes.size() / sizeof(float) / classes;
  const Tensor item(tensorflow::DT_FLOAT, {frames, classes});
  std::memcpy(item.data(), bytes.data(), item.TotalBytes());
  return item;
}

absl::Status Serve(const std::vector<std::string>& arguments) {
  if (arguments.size() < 3) {
    return absl::InvalidArgumentError(
        "usage: serve CLASSES SIGNATURE[:OUTPUT] FOLDER...");
  }
  const std::pair<std::string, std::string> names =
      absl::StrSplit(arguments[1], ':');
  const Request request = {names.first, names.second,
                           ReadItem(std::stoi(arguments[0]))};
  const auto send = request.signature == "feed" ? SendChunks : SendBatch;
  std::unique_ptr<SavedModelBundleLite> model;
  for (size_t i = 2; i < arguments.size(); ++i) {
    auto next = std::make_unique<SavedModelBundleLite>();
    TF_RETURN_IF_ERROR(tensorflow::LoadSavedModel({}, {}, arguments[i],
                                                  {"serve"}, next.get()));
    model = std::move(next);
    TF_ASSIGN_OR_RETURN(const Tensors outputs, send(*model, request));
    for (const auto& [key, value] : outputs) {
      std::cout << key << " " << value.shape().DebugString() << " "
                << value.SummarizeValue(value.NumElements()) << "\n";
    }
  }
  return absl::OkStatus();
}

}  // namespace

int main(int argc, char** argv) {
  const absl::Status status = Serve({argv + 1, argv + argc});
  if (!status.ok()) std::cerr << status << "\n";
  return status.ok() ? 0 : 1;
}
