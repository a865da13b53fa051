// Prints the text that a saved module gives for one input, with no Python.
//
// INPUT is a tensor from torch.save, with no batch axis. With CHUNK_FRAMES it
// goes through the module's stream, and each chunk prints a line: the words
// that are final, a bar, and the rest so far.

#include <charconv>
#include <fstream>
#include <iostream>
#include <iterator>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "examples/torchscript/program.h"
#include "torch/csrc/jit/serialization/import.h"
#include "torch/csrc/jit/serialization/pickle.h"

namespace {

at::Tensor ReadTensor(const std::string& path) {
  std::ifstream file(FromUserFolder(path.c_str()), std::ios::binary);
  if (!file) throw std::runtime_error("cannot open " + path);
  const std::vector<char> bytes(std::istreambuf_iterator<char>(file), {});
  try {
    return torch::jit::pickle_load(bytes).toTensor();
  } catch (const c10::Error&) {
    throw std::runtime_error(path + " is not one tensor from torch.save");
  }
}

std::string Property(const c10::IValue& value, const std::string& name) {
  const torch::jit::Object object(value.toObject());
  return object.get_property(name).getter_func({}).toStringRef();
}

std::string DecodeWhole(torch::jit::Module& module, const at::Tensor& input) {
  const auto output = module.forward({input.unsqueeze(0)}).toTuple();
  c10::IValue text = output->elements()[0];
  // The first item's, and of an n-best list the best.
  while (text.isList()) text = text.toList().get(0);
  return text.toStringRef();
}

std::string DecodeChunks(torch::jit::Module& module, const at::Tensor& input,
                         int64_t frames) {
  torch::jit::Object stream(module.run_method("stream").toObject());
  for (const at::Tensor& chunk : input.split(frames)) {
    const c10::IValue partial = stream.run_method("feed", chunk);
    const std::string stable = Property(partial, "stable");
    std::cout << stable << "|"
              << Property(partial, "text").substr(stable.size()) << "\n";
  }
  return Property(stream.run_method("finish"), "text");
}

bool ParsePositive(std::string_view text, int64_t& value) {
  const char* const end = text.data() + text.size();
  return std::from_chars(text.data(), end, value).ptr == end && value > 0;
}

}  // namespace

int main(int argc, char** argv) {
  int64_t frames = 0;
  if (argc != 3 && (argc != 4 || !ParsePositive(argv[3], frames))) {
    std::cerr << "usage: transcribe MODULE INPUT [CHUNK_FRAMES]\n";
    return 2;
  }
  return RunAndReport("transcribe", argv[1], [&] {
    const c10::InferenceMode inference;
    torch::jit::Module module = torch::jit::load(FromUserFolder(argv[1]));
    const at::Tensor input = ReadTensor(argv[2]);
    std::cout << (frames == 0 ? DecodeWhole(module, input)
                              : DecodeChunks(module, input, frames))
              << "\n";
  });
}
