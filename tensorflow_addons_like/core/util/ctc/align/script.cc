#include "tensorflow_addons_like/core/util/ctc/align/script.h"

#include <algorithm>

#include "tensorflow_addons_like/core/util/base/errors.h"

namespace tfal::ctc {

constexpr size_t kMaxScriptBytes = 1 << 24;

ScriptLayout::ScriptLayout(const Script& script) {
  const std::string& bytes = script.bytes;
  if (bytes.size() > kMaxScriptBytes) {
    throw InvalidArgument(Concat("the text has ", bytes.size(),
                                 " bytes with its spoken forms, past the limit "
                                 "of ",
                                 kMaxScriptBytes, " for one alignment"));
  }
  const int32_t size = bytes.size();
  next_mark_.resize(size);
  depths_.resize(size + 1);
  std::vector<int32_t> open;  // The latest mark of each choice around `at`.
  int32_t choice = 0;         // Where the outermost one began.
  for (int32_t at = 0; at < size; ++at) {
    int32_t step = open.empty();
    if (bytes[at] == Script::kOpen) {
      if (open.empty()) choice = at;
      open.push_back(at);
      step = 0;
    } else if (bytes[at] == Script::kOr || bytes[at] == Script::kClose) {
      if (open.empty()) throw InvalidArgument("a choice was never opened");
      next_mark_[open.back()] = at;
      open.back() = at;
      if (bytes[at] == Script::kClose) open.pop_back();
      if (open.empty()) {
        step = std::min(next_mark_[choice] - choice, kMaxChoiceDepth);
      }
    }
    depths_[at + 1] = depths_[at] + step;
  }
  if (!open.empty()) throw InvalidArgument("a choice was never closed");

  after_.resize(size + 1, size);
  for (int32_t at = size; at-- > 0;) {
    after_[at] = bytes[at] == Script::kOr      ? after_[next_mark_[at]]
                 : bytes[at] == Script::kClose ? after_[at + 1]
                                               : at;
  }
}

}  // namespace tfal::ctc
