// Emissions made from a fuzzer's choices.
#ifndef TOOLS_FUZZ_FRAMES_H_
#define TOOLS_FUZZ_FRAMES_H_

#include <cstdint>
#include <vector>

#include "tensorflow_addons_like/core/util/ctc/frames/emissions.h"
#include "tools/fuzz/choices.h"

namespace tfal::fuzz {

class Frames {
 public:
  // Uses up `choices`, unless `max_frames` comes first. A few bytes can stand
  // for thousands of frames.
  Frames(Choices& choices, int classes, int blank, int max_frames,
         bool probabilities);

  int size() const { return size_; }
  // Frames [begin, end), in memory that this object owns.
  ctc::Emissions View(int begin, int end) const;
  ctc::Emissions View() const { return View(0, size_); }

  bool probabilities() const { return probabilities_; }
  // Whether no frame holds NaN or +inf, or nothing but -inf.
  bool sound() const { return sound_; }
  // By the definition, from the values as stored.
  double LogPosterior(int frame, int label) const {
    return log_posteriors_[frame * classes_ + label];
  }

 private:
  void Store(const std::vector<double>& values);

  const int classes_;
  const bool probabilities_;
  const ctc::ElementType type_;
  const int stride_;
  int size_ = 0;
  bool sound_ = true;
  // It ends with the last class, and NaN lies between frames, so that a read
  // past a frame shows.
  std::vector<char> bytes_;
  std::vector<double> log_posteriors_;
};

// How many frames keep one search to some milliseconds.
int AffordableFrames(int64_t beam_width, int classes);

}  // namespace tfal::fuzz

#endif  // TOOLS_FUZZ_FRAMES_H_
