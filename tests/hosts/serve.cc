// Runs SavedModels as TensorFlow Serving does: the ops are linked in, the C++
// loader makes a session, and a new version loads before the old one goes.
//
// serve CLASSES FOLDER... reads one item's float32 emissions from standard
// input, and prints each model's text for them.

#include <cstring>
#include <iostream>
#include <iterator>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "tensorflow/cc/saved_model/loader.h"

namespace {

using ::tensorflow::SavedModelBundleLite;
using ::tensorflow::Tensor;

absl::Status PrintText(SavedModelBundleLite& model, const Tensor& emissions) {
  const auto& signature = model.GetSignatures().at("serving_default");
  std::vector<std::pair<std::string, Tensor>> feeds;
  for (const auto& [name, input] : signature.inputs()) {
    Tensor value = emissions;
    if (name == "hotwords") value = Tensor(tensorflow::DT_STRING, {0});
    if (name == "lengths") {
      value = Tensor(tensorflow::DT_INT32, {1});
      value.flat<int32_t>()(0) = emissions.dim_size(1);
    }
    feeds.emplace_back(input.name(), value);
  }
  std::vector<Tensor> outputs;
  TF_RETURN_IF_ERROR(model.GetSession()->Run(
      feeds, {signature.outputs().at("text").name()}, {}, &outputs));
  std::cout << outputs[0].flat<tensorflow::tstring>()(0) << "\n";
  return absl::OkStatus();
}

absl::Status Serve(int64_t classes, const std::vector<std::string>& folders) {
  const std::string bytes(std::istreambuf_iterator<char>(std::cin), {});
  const int64_t frames = bytes.size() / sizeof(float) / classes;
  const Tensor emissions(tensorflow::DT_FLOAT, {1, frames, classes});
  std::memcpy(emissions.data(), bytes.data(), emissions.TotalBytes());
  std::unique_ptr<SavedModelBundleLite> model;
  for (const std::string& folder : folders) {
    auto next = std::make_unique<SavedModelBundleLite>();
    TF_RETURN_IF_ERROR(
        tensorflow::LoadSavedModel({}, {}, folder, {"serve"}, next.get()));
    model = std::move(next);
    TF_RETURN_IF_ERROR(PrintText(*model, emissions));
  }
  return absl::OkStatus();
}

}  // namespace

int main(int argc, char** argv) {
  const absl::Status status =
      argc < 3 ? absl::InvalidArgumentError("usage: serve CLASSES FOLDER...")
               : Serve(std::stoi(argv[1]), {argv + 2, argv + argc});
  if (!status.ok()) std::cerr << status << "\n";
  return status.ok() ? 0 : 1;
}
