// A decoder as a framework's model holds it: opened from bytes, called on
// tensors. With this, every framework gives the same answers and messages.
#ifndef TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_HOSTING_HOSTED_DECODER_H_
#define TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_HOSTING_HOSTED_DECODER_H_

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "tensorflow_addons_like/core/util/base/bytes.h"
#include "tensorflow_addons_like/core/util/ctc/decoder.h"

namespace tfal::ctc {

// Safe to share between threads.
class HostedDecoder {
 public:
  // Returns the decoder that is already open for these bytes, if there is one,
  // since frameworks copy and reload their models freely. `name` stands for
  // the file in messages. Throws FormatError.
  static std::shared_ptr<const HostedDecoder> Open(const Bytes& file,
                                                   const std::string& name);

  const Bytes& file() const { return file_; }
  const std::shared_ptr<const Decoder>& decoder() const { return decoder_; }

 private:
  HostedDecoder(const Bytes& file, const std::string& name);

  const Bytes file_;
  const std::shared_ptr<const Decoder> decoder_;
};

// Hosts pass hotwords as strings: a phrase, and after a tab its weight or
// nothing. A second tab makes the phrase a written form, and what sounds alike
// follows. Empty strings are padding, and are left out. Throws InvalidArgument.
std::vector<Hotword> ParseHotwords(std::vector<std::string> strings);

// These throw InvalidArgument for the wrong rank, in the NumPy interface's
// words. A negative size is one that is not known yet.
using Shape = std::vector<int64_t>;
void CheckBatchShape(const Shape& shape);
void CheckChunkShape(const Shape& shape);
void CheckLengthsShape(const Shape& shape);
void CheckHotwordsShape(const Shape& shape);
void CheckItemHotwordsShape(const Shape& shape);

}  // namespace tfal::ctc

#endif  // TENSORFLOW_ADDONS_LIKE_CORE_UTIL_CTC_HOSTING_HOSTED_DECODER_H_
