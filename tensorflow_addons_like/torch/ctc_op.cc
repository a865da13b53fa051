// tfal::ctc_decode, on PyTorch's stable ABI. Exported programs hold its schema,
// so it can never change. A new result is a new name among `fields`.

#include <algorithm>
#include <memory>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <vector>

#include "tensorflow_addons_like/torch/ctc_calls.h"
#include "tensorflow_addons_like/torch/ctc_errors.h"
#include "tensorflow_addons_like/torch/ctc_padded.h"
#include "tensorflow_addons_like/torch/open_decoders.h"
#include "torch/csrc/stable/library.h"

namespace tfal::pytorch {
namespace {

// Takes the string over, as PyTorch's own conversion leaks a copy of it. It is
// no str[], which torch.jit.trace cannot record.
std::vector<std::string> TakeNames(StringHandle fields) {
  const std::unique_ptr<StringOpaque, decltype(&torch_delete_string)> owner(
      fields, torch_delete_string);
  const char* joined;
  TORCH_ERROR_CODE_CHECK(torch_string_c_str(fields, &joined));
  std::vector<std::string> names;
  for (const auto name : std::views::split(std::string_view(joined), ',')) {
    names.emplace_back(name.begin(), name.end());
  }
  return names;
}

std::vector<Tensor> Decode(const Tensor& state, const Tensor& emissions,
                           const std::optional<Tensor>& classes,
                           const std::optional<Tensor>& lengths,
                           const std::optional<Tensor>& hotwords,
                           const std::optional<Tensor>& item_hotwords,
                           std::optional<int64_t> nbest, StringHandle fields) {
  return CatchErrors([&] {
    const std::vector<std::string> names = TakeNames(fields);
    const auto decoder = OpenDecoder(state);
    const ctc::BatchHotwords compiled(*decoder, HotwordsOf(hotwords),
                                      ItemHotwordsOf(item_hotwords));
    const bool with_words = std::ranges::any_of(
        names, [](const auto& name) { return name.starts_with("word"); });
    const auto all = DecodeBatch(*decoder, {emissions, classes}, lengths,
                                 compiled, nbest, with_words);
    const Results results = {all, ShapeOf(emissions), nbest};
    std::vector<Tensor> outputs;
    for (const std::string& name : names) {
      outputs.push_back(PaddedField(results, name));
    }
    return outputs;
  });
}

STABLE_TORCH_LIBRARY_FRAGMENT(tfal, library) {
  library.def(
      "ctc_decode(Tensor decoder, Tensor emissions, Tensor? classes, "
      "Tensor? lengths, Tensor? hotwords, Tensor? item_hotwords, int? nbest, "
      "str fields) -> Tensor[]");
}

STABLE_TORCH_LIBRARY_IMPL(tfal, CompositeExplicitAutograd, library) {
  library.impl("ctc_decode", TORCH_BOX(&Decode));
}

}  // namespace
}  // namespace tfal::pytorch
