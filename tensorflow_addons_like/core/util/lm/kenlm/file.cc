#include "tensorflow_addons_like/core/util/lm/kenlm/file.h"

#include <cmath>
#include <utility>

#include "tensorflow_addons_like/core/util/base/errors.h"
#include "tensorflow_addons_like/core/util/base/limits.h"
#include "tensorflow_addons_like/core/util/base/little_endian.h"
#include "tensorflow_addons_like/core/util/lm/text.h"

namespace tfal::lm::kenlm {

File::File(Bytes bytes, std::string name)
    : bytes_(std::move(bytes)), name_(std::move(name)) {
  ReadSignature();
  ReadParameters();
  Take(-position_ % 8);
}

void File::ReadSignature() {
  constexpr std::string_view kTitle = "mmap lm http://kheafield.com/code ";
  constexpr std::string_view kVersion = "format version ";
  std::string_view line(Take(56), 56);
  line = line.substr(0, line.find_first_of(std::string_view("\r\n\0", 3)));
  if (line.substr(0, kTitle.size()) != kTitle) {
    FailAsDamaged("its first line is wrong");
  }
  line.remove_prefix(kTitle.size());
  if (line == "incomplete") {
    Fail("KenLM never finished writing this file; run build_binary again");
  }
  if (line != Concat(kVersion, 5)) {
    Fail(Concat("this KenLM file has ", Quote(line), ", and only ", kVersion,
                "5 is read; load the ARPA file that it was built from"));
  }

  // Known numbers, which show how the machine that wrote them lays data out.
  const char* const known = Take(32);
  if (LoadLittleEndian<float>(known) != 0 ||
      LoadLittleEndian<float>(known + 4) != 1 ||
      LoadLittleEndian<float>(known + 8) != -0.5f ||
      LoadLittleEndian<uint32_t>(known + 12) != 1 ||
      LoadLittleEndian<uint32_t>(known + 16) != UINT32_MAX ||
      LoadLittleEndian<uint64_t>(known + 24) != 1) {
    FailAsDamaged(
        "its header's test values are wrong, as after a transfer in text mode "
        "or a build on a big-endian machine");
  }
}

void File::ReadParameters() {
  const char* const fields = Take(20);
  const int order = LoadLittleEndian<uint8_t>(fields);
  const auto type = LoadLittleEndian<uint32_t>(fields + 8);
  const auto version = LoadLittleEndian<uint32_t>(fields + 16);
  if (order < 2) FailAsDamaged(Concat("its order is ", order));
  if (order > kMaxOrder) {
    Fail(Concat("the model's order is past the limit of ", kMaxOrder));
  }
  header_.is_trie = type >= 2;
  header_.has_rest_costs = type == 1;
  header_.is_quantised = type == 3 || type == 5;
  header_.has_compressed_pointers = type >= 4;
  header_.has_words = fields[12] != 0;
  header_.probing_multiplier = LoadLittleEndian<float>(fields + 4);
  if (type > 5 || version != (header_.is_trie ? 1 : 0)) {
    Fail(Concat("this KenLM file has the unknown structure ", type,
                ", version ", version,
                "; load the ARPA file that it was built from"));
  }
  for (int i = 0; i < order; ++i) {
    const auto count = LoadLittleEndian<uint64_t>(Take(8));
    if (count / 8 > bytes_.size()) FailAsCut();
    header_.counts.push_back(count);
  }
  if (header_.counts[0] == 0 || header_.counts[0] > INT32_MAX) {
    FailAsDamaged(Concat("it counts ", header_.counts[0], " words"));
  }
}

const char* File::Take(uint64_t count, size_t size) {
  if (count > rest().size() / size) FailAsCut();
  return bytes_.data() + std::exchange(position_, position_ + count * size);
}

void File::TakeScorerTrailer() {
  if (header_.has_words || rest().substr(0, 4) != "EIRT") return;
  const char* const fields = Take(25);
  if (const auto version = LoadLittleEndian<int32_t>(fields + 4);
      version != 6) {
    Fail(Concat("this scorer has version ", version,
                ", and only version 6 is read; load the KenLM file that it was "
                "made from"));
  }
  const auto alpha = LoadLittleEndian<double>(fields + 9);
  const auto beta = LoadLittleEndian<double>(fields + 17);
  if (!std::isfinite(alpha) || !std::isfinite(beta)) {
    FailAsDamaged("its scorer's alpha or beta is not a number");
  }
  weights_ = {alpha, beta};
  Take(rest().size());
}

void File::Fail(std::string_view cause) const {
  throw FormatError(Concat(name_, ": ", cause));
}

void File::FailAsCut() const {
  Fail(
      Concat("the KenLM file is cut short: its header calls for more than its ",
             bytes_.size(), " bytes; copy it again"));
}

void File::FailAsDamaged(std::string_view sign) const {
  Fail(Concat("the KenLM file is damaged: ", sign, "; copy or build it again"));
}

}  // namespace tfal::lm::kenlm
