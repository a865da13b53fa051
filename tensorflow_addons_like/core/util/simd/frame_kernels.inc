// The kernels that run over frames.

constexpr int kFloatsPerLine = 16;

// Adds addresses, not pointers, since past the last frame there is no object.
HWY_INLINE void Prefetch(const float* row, int64_t ahead) {
  const uintptr_t address =
      reinterpret_cast<uintptr_t>(row) + ahead * sizeof(float);
  __builtin_prefetch(reinterpret_cast<const void*>(address), 0, 2);
}

inline void WidenFloat16(const uint16_t* values, int count, float* out) {
  int i = 0;
  for (; i + kLanes <= count; i += kLanes) {
    StoreU(LoadHalves(values + i), kFloats, out + i);
  }
  if (i == count) return;
  uint16_t tail[kLanes] = {};
  std::memcpy(tail, values + i, (count - i) * sizeof *values);
  StoreN(LoadHalves(tail), kFloats, out + i, count - i);
}

inline void WidenBfloat16(const uint16_t* values, int count, float* out) {
  for (int i = 0; i < count; ++i) {
    const uint32_t bits = uint32_t{values[i]} << 16;
    std::memcpy(out + i, &bits, sizeof bits);
  }
}

inline ValueSummary Summarize(const float* values, int count) {
  Floats min = Splat(kInfinity), max = Splat(-kInfinity), sum = Zero(kFloats);
  for (int i = 0; i < count; i += kLanes) {
    const Floats v = LoadFirst(values + i, count - i, values[i]);
    min = Min(v, min);
    max = Max(v, max);
    sum += LoadFirst(values + i, count - i, 0);
  }
  return {ReduceMin(kFloats, min), ReduceSum(kFloats, sum),
          ReduceMax(kFloats, max)};
}

inline void LogAll(const float* values, int count, float* out) {
  for (int i = 0; i < count; i += kLanes) {
    StoreU(Log(LoadFirst(values + i, count - i, 1)), kFloats, out + i);
  }
}

// Collects the non-blank logits that reach a floor.
struct Selector {
  int blank;
  int32_t* labels;
  float* logits;
  int count = 0;

  // `v` holds the logits from class `first` on.
  inline void Offer(Floats v, int first, Floats floor) {
    const Ints classes = Iota(kInts, first);
    const Mask lanes =
        AndNot(RebindMask(kFloats, classes == Set(kInts, blank)), v >= floor);
    StoreChosen(classes, lanes, labels + count);
    StoreChosen(v, lanes, logits + count);
    count += Count(lanes);
  }

  // In a wide frame most stretches hold nothing, so one test skips them. It
  // reads `highs`, if SurveyWide has left them.
  HWY_INLINE void OfferFrame(const float* row, int classes, Floats floor,
                             const float* highs = nullptr) {
    int i = 0;
    for (int high = 0; i <= classes - kStretch; i += kStretch, high += kLanes) {
      const float* at = row + i;
      const Floats best =
          highs != nullptr
              ? LoadU(kFloats, highs + high)
              : Max(Max(LoadU(kFloats, at), LoadU(kFloats, at + kLanes)),
                    Max(LoadU(kFloats, at + 2 * kLanes),
                        LoadU(kFloats, at + 3 * kLanes)));
      if (HWY_LIKELY(AllFalse(kFloats, best >= floor))) continue;
      for (int j = 0; j < kStretch; j += kLanes)
        Offer(LoadU(kFloats, at + j), i + j, floor);
    }
    for (; i < classes; i += kLanes) {
      Offer(LoadFirst(row + i, classes - i, -kInfinity), i, floor);
    }
  }
};

inline int Select(const float* logits, int classes, int blank, float floor,
                  int32_t* labels, float* selected) {
  Selector selector{blank, labels, selected};
  selector.OfferFrame(logits, classes, FiniteFloor(floor));
  return selector.count;
}

// A value that `wanted` + 1 logits reach, one of which may be the blank. Each
// lane of `peaks` is the largest of its own share of the frame.
template <int kVectors>
inline float FloorForBest(const Floats* peaks, int wanted) {
  float values[kVectors * kLanes];
  int32_t higher[kVectors * kLanes];
  std::memcpy(values, peaks, sizeof values);
  CountHigher(values, kVectors * kLanes, higher);
  Floats lowest = Splat(kInfinity);
  for (int u = 0; u < kVectors; ++u) {
    const Mask is_beaten = RebindMask(
        kFloats, LoadU(kInts, higher + u * kLanes) > Set(kInts, wanted));
    lowest = IfThenElse(is_beaten, lowest, Min(peaks[u], lowest));
  }
  return ReduceMin(kFloats, lowest);
}

inline float SelectionFloor(float peak, float margin) {
  return margin < 0 ? kInfinity : peak - margin;
}

template <int kVectors>
HWY_INLINE void LoadNarrow(const float* row, int classes, Floats* v) {
  constexpr int kLast = (kVectors - 1) * kLanes;
  for (int i = 0; i < kVectors - 1; ++i)
    v[i] = LoadU(kFloats, row + i * kLanes);
  v[kVectors - 1] = LoadFirst(row + kLast, classes - kLast, -kInfinity);
}

// Frames of a few vectors stay in registers, and take no branch. Each step
// waits for the last, so short loops let the processor overlap more frames.
template <int kVectors>
inline void ScanNarrow(const ScanRequest request, const ScanResult result) {
  Selector selector{request.blank, result.labels, result.logits};
  Floats v[kVectors];
  for (int frame = 0; frame < request.frames; ++frame) {
    LoadNarrow<kVectors>(request.logits + frame * request.frame_stride,
                         request.classes, v);
    Floats peaks = v[0];
    for (int i = 1; i < kVectors; ++i) peaks = Max(v[i], peaks);
    const float peak = result.peak[frame] = ReduceMax(kFloats, peaks);
    const Floats floor = FiniteFloor(SelectionFloor(peak, request.margin));
#pragma GCC unroll 8
    for (int i = 0; i < kVectors; ++i) selector.Offer(v[i], i * kLanes, floor);
    result.end[frame] = selector.count;
  }
  for (int frame = 0; frame < request.frames; ++frame) {
    const float* row = request.logits + frame * request.frame_stride;
    // The search of this block leaves time to fetch the next.
    for (int i = 0; i < kVectors * kLanes; i += kFloatsPerLine) {
      Prefetch(row, request.frames * request.frame_stride + i);
    }
    LoadNarrow<kVectors>(row, request.classes, v);
    for (Floats& lanes : v) lanes -= Splat(result.peak[frame]);
    Floats sums[kVectors];
    for (Floats& sum : sums) sum = Zero(kFloats);
    AddExps<kVectors>(v, sums);
    for (int i = 1; i < kVectors; ++i) sums[0] += sums[i];
    result.log_sum[frame] = ReduceSum(kFloats, sums[0]);
  }
}

// What one pass leaves of a wide frame.
struct Survey {
  float sum;     // Of Exp<kRatioSeries>(logit - shift).
  Floats peaks;  // Each lane is the largest of its own share of the frame.
};

// `highs` gets each stretch's largest logit in every lane.
HWY_INLINE Survey SurveyWide(const float* row, int classes, float shift,
                             float* highs) {
  constexpr int kFloatsAhead = 2048;
  // A sum that holds the peak rounds faint classes away, so it starts afresh.
  constexpr int kClassesInASum = 128 * kStretch;
  Floats total = Zero(kFloats), peaks = Splat(-kInfinity);
  int i = 0;
  while (i + kStretch <= classes) {
    // Two vectors at a time, since four would not stay in AVX2's registers.
    Floats sums[2] = {Zero(kFloats), Zero(kFloats)};
    const int end = std::min(classes, i + kClassesInASum);
    for (; i + kStretch <= end; i += kStretch, highs += kLanes) {
      for (int line = 0; line < kStretch; line += kFloatsPerLine) {
        Prefetch(row, kFloatsAhead + i + line);
      }
      Floats v[kUnroll];
      for (int u = 0; u < kUnroll; ++u)
        v[u] = LoadU(kFloats, row + i + u * kLanes);
      const Floats high = Max(Max(v[0], v[1]), Max(v[2], v[3]));
      StoreU(high, kFloats, highs);
      peaks = Max(high, peaks);
      for (Floats& lanes : v) lanes -= Splat(shift);
      for (int u = 0; u < kUnroll; u += 2)
        AddExps<2, kRatioSeries>(v + u, sums);
    }
    total += sums[0] + sums[1];
  }
  for (; i < classes; i += kLanes) {
    const Floats v = LoadFirst(row + i, classes - i, -kInfinity);
    peaks = Max(v, peaks);
    total += Exp<kRatioSeries>(v - Splat(shift));
  }
  return {ReduceSum(kFloats, total), peaks};
}

// The exponentials are summed without waiting for the peak, so they are
// relative to a guess at it, and summed again if that was far off. Raw logits
// may lie anywhere, as Parakeet's do around 120, but the blank is near the
// rest.
struct PeakGuess {
  // These keep a sum well within a float's range.
  static constexpr float kMostUnder = 30, kMostOver = 60;

  explicit PeakGuess(float blank_logit)
      : shift(blank_logit > kMostOver / 2 ? blank_logit : 0) {}
  bool IsNear(float peak) const {
    return peak >= shift - kMostUnder && peak <= shift + kMostOver;
  }

  float shift;
};

// As FloorForBest, for more logits than one vector of peaks can bound.
inline float FloorForMany(const float* highs, int stretches, int wanted) {
  Floats peaks[kUnroll];
  for (int u = 0; u < kUnroll; ++u) {
    peaks[u] = Splat(-kInfinity);
    for (int i = u; i < stretches; i += kUnroll) {
      peaks[u] = Max(LoadU(kFloats, highs + i * kLanes), peaks[u]);
    }
  }
  return FloorForBest<kUnroll>(peaks, wanted);
}

// A wide frame is read once, and then only where it has something to select.
// Log-probabilities are summed like any logits. Rounded ones drift by 0.02 in a
// thousand frames, and one frame does not show that the next is normalised.
inline void ScanWide(const ScanRequest request, const ScanResult result) {
  Selector selector{request.blank, result.labels, result.logits};
  const int classes = request.classes;
  float* const highs = result.scratch;
  for (int frame = 0; frame < request.frames; ++frame) {
    const float* row = request.logits + frame * request.frame_stride;
    PeakGuess guess(request.blank < 0 ? 0 : row[request.blank]);
    // Most frames are spared the subtraction.
    Survey survey = guess.shift == 0
                        ? SurveyWide(row, classes, 0, highs)
                        : SurveyWide(row, classes, guess.shift, highs);
    const float peak = result.peak[frame] = ReduceMax(kFloats, survey.peaks);
    if (HWY_UNLIKELY(!guess.IsNear(peak))) {
      survey = SurveyWide(row, classes, guess.shift = peak, highs);
    }
    result.log_sum[frame] =
        survey.sum / GetLane(Exp<kRatioSeries>(Splat(peak - guess.shift)));

    Floats floor = FiniteFloor(SelectionFloor(peak, request.margin));
    const int wanted = request.wanted;
    const int reaching = Count(survey.peaks >= floor);
    if (wanted >= kLanes / 2) {
      if (kUnroll * reaching > wanted + 1) {
        floor =
            Max(floor, Splat(FloorForMany(highs, classes / kStretch, wanted)));
      }
    } else if (wanted > 0 && reaching > wanted + 1) {
      floor = Max(floor, Splat(FloorForBest<1>(&survey.peaks, wanted)));
    }
    selector.OfferFrame(row, classes, floor, highs);
    result.end[frame] = selector.count;
  }
}

inline void Scan(const ScanRequest& request, const ScanResult& result) {
  switch ((request.classes + kLanes - 1) / kLanes) {
    case 1:
      ScanNarrow<1>(request, result);
      break;
    case 2:
      ScanNarrow<2>(request, result);
      break;
    case 3:
      ScanNarrow<3>(request, result);
      break;
    case 4:
      ScanNarrow<4>(request, result);
      break;
    case 5:
      ScanNarrow<5>(request, result);
      break;
    case 6:
      ScanNarrow<6>(request, result);
      break;
    default:
      ScanWide(request, result);
  }
  LogAll(result.log_sum, request.frames, result.log_sum);
}
