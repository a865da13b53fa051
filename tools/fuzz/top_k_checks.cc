#include "tools/fuzz/top_k_checks.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "tensorflow_addons_like/core/util/ctc/stream.h"
#include "tools/fuzz/target.h"

namespace tfal::fuzz {
namespace {

struct TopK {
  int k;
  std::vector<float> values = {};
  std::vector<int32_t> classes = {};

  ctc::Emissions View(int begin, int end) const {
    return {values.data() + begin * k,
            ctc::ElementType::kFloat32,
            end - begin,
            k,
            k,
            ctc::Emissions::kNotInBatch,
            classes.data() + begin * k};
  }
};

// Each frame's classes come in a random order.
TopK Choose(const Frames& frames, const ctc::Labels& labels, int k,
            std::minstd_rand& random) {
  TopK top = {k};
  std::vector<int32_t> order(labels.size());
  for (int frame = 0; frame < frames.size(); ++frame) {
    const auto value = [&](int label) -> float {
      const double wide = frames.LogPosterior(frame, label);
      return wide < -1e38 ? -INFINITY : wide;
    };
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [&](int a, int b) {
      return std::pair(a == labels.blank(), value(a)) >
             std::pair(b == labels.blank(), value(b));
    });
    std::shuffle(order.begin(), order.begin() + k, random);
    for (int i = 0; i < k; ++i) {
      top.values.push_back(value(order[i]));
      top.classes.push_back(order[i]);
    }
  }
  return top;
}

void Damage(TopK& top, const ctc::Labels& labels, std::minstd_rand& random) {
  const size_t at = random() % top.values.size();
  const size_t next = at - at % top.k + (at + 1) % top.k;
  const int kind = random() % 5;
  if (kind == 0) {
    top.values[at] = NAN;
  } else if (kind == 1) {
    top.values[at] = random() % 2 ? INFINITY : 1;
  } else if (kind == 2 && next != at) {
    top.classes[at] = top.classes[next];
  } else {
    top.classes[at] = kind == 3 ? -1 - random() % 3 : labels.size();
  }
}

void CheckSame(const ctc::Hypothesis& a, const ctc::Hypothesis& b) {
  FUZZ_CHECK(a.text == b.text && a.score == b.score, "'", a.text, "' at ",
             a.score, ", '", b.text, "' at ", b.score);
}

}  // namespace

void CheckTopK(const std::shared_ptr<const ctc::Decoder>& decoder,
               const Frames& frames, int seed) {
  const ctc::Labels& labels = decoder->labels();
  const int size = frames.size();
  if (size == 0) return;
  std::minstd_rand random(1 + seed);
  // The blank alone may be impossible, and then the frame is refused.
  const int least = std::min(2, labels.size());
  const int k = seed % 2 ? decoder->CoveringK()
                         : least + random() % (labels.size() - least + 1);
  const TopK top = Choose(frames, labels, k, random);
  const ctc::Hypothesis result = decoder->Decode(top.View(0, size));
  const bool is_short =
      std::string_view(result.warning).find("TopK") != std::string_view::npos;
  FUZZ_CHECK(!is_short || k < decoder->CoveringK());
  // Against all the classes as a TopK, so that both are rounded alike.
  if (!is_short) {
    const TopK all = Choose(frames, labels, labels.size(), random);
    CheckSame(result, decoder->Decode(all.View(0, size)));
  }

  TopK bad = top;
  Damage(bad, labels, random);
  ctc::Stream stream(decoder, nullptr);
  bool refused = false;
  try {
    stream.Feed(bad.View(0, size));
  } catch (const InvalidArgument&) {
    refused = true;
  }
  FUZZ_CHECK(refused);
  const int cut = random() % size;
  stream.Feed(top.View(0, cut));
  stream.Feed(top.View(cut, size));
  CheckSame(stream.Finish(), result);
}

}  // namespace tfal::fuzz
